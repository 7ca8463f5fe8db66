// Mouse, wheel and touch on the timeline.

const ZOOM_PER_WHEEL_PX = 0.004;
const PINCH_WHEEL_BOOST = 3;

export function shareAcross(element, clientX) {
  const { left, width } = element.getBoundingClientRect();
  return (clientX - left) / width;
}

/** One pointer calls `onDrag(clientX)`; two call `onPinch(factor, clientX of their middle)`. */
export function listenForDrags(element, onDrag, onPinch) {
  const pointers = new Map();
  let isPinching = false;
  const spread = () => {
    const [first, second] = pointers.values();
    return { distance: Math.max(Math.abs(first - second), 1), middle: (first + second) / 2 };
  };

  element.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    element.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event.clientX);
    isPinching = pointers.size > 1;
    // A finger that has only just landed may be about to scroll the page or pinch.
    if (event.pointerType !== "touch") onDrag(event.clientX);
  });
  element.addEventListener("pointermove", (event) => {
    if (!pointers.has(event.pointerId)) return;
    const before = pointers.size === 2 && spread();
    pointers.set(event.pointerId, event.clientX);
    if (before) onPinch?.(spread().distance / before.distance, spread().middle);
    else if (!isPinching) onDrag(event.clientX);
  });
  element.addEventListener("pointerup", (event) => {
    if (pointers.delete(event.pointerId) && event.pointerType === "touch" && !isPinching)
      onDrag(event.clientX);
  });
  element.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
}

/** The wheel works anywhere over `area`; distances are those of `plot`. */
export function listenForWheel(area, plot, timeWindow) {
  function onWheel(event) {
    const sideways = event.shiftKey ? event.deltaX || event.deltaY : event.deltaX;
    const isPan = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
    // With nothing left to zoom out of, the wheel scrolls the page as it does elsewhere.
    if (timeWindow.isWhole && !event.ctrlKey && (isPan || event.deltaY > 0)) return;
    event.preventDefault();
    if (isPan) return timeWindow.moveTo(timeWindow.placeAt(sideways / plot.clientWidth));
    // Browsers report a trackpad pinch as a slow wheel with Ctrl held.
    const speed = ZOOM_PER_WHEEL_PX * (event.ctrlKey ? PINCH_WHEEL_BOOST : 1);
    timeWindow.zoom(Math.exp(-event.deltaY * speed), timeWindow.placeAt(shareAcross(plot, event.clientX)));
  }
  area.addEventListener("wheel", onWheel, { passive: false });
}
