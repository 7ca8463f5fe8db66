// Building elements. Strings only ever become text nodes or attribute values, never markup.

/**
 * `el("button.quiet", { onclick, title }, "Text", child)`. A function-valued `on…` attribute is a listener;
 * null, undefined and false are left out, among attributes and children alike.
 */
export function el(selector, attributes, ...children) {
  return build("http://www.w3.org/1999/xhtml", selector, attributes, children);
}

export function svg(selector, attributes, ...children) {
  return build("http://www.w3.org/2000/svg", selector, attributes, children);
}

export function rectangle([left, top, right, bottom], attributes) {
  return svg("rect", { x: left, y: top, width: right - left, height: bottom - top, ...attributes });
}

function build(namespace, selector, attributes = {}, children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElementNS(namespace, tag);
  if (classes.length) element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (isPresent(value)) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isPresent));
  return element;
}

/** Call `render` only when the data has changed, so that a poll disturbs neither focus nor an open menu. */
export function whenChanged(render) {
  let shown;
  return (...data) => {
    const wanted = JSON.stringify(data);
    if (wanted !== shown) render(...data);
    shown = wanted;
  };
}

/** Put `children` in order without detaching those already in place, which would cost them the focus. */
export function arrange(parent, children) {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = next.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}

/** Match a canvas to its size on screen and clear it. The context draws in CSS pixels. */
export function freshCanvas(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const [columns, rows] = [width, height].map((length) => Math.round(length * devicePixelRatio));
  if (canvas.width !== columns || canvas.height !== rows) [canvas.width, canvas.height] = [columns, rows];
  const context = canvas.getContext("2d");
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  return { context, width, height };
}

export function canvasFont(size, weight = 400) {
  return `${weight} ${size}px ${getComputedStyle(document.body).fontFamily}`;
}

export function onResize(element, callback, signal) {
  const observer = new ResizeObserver(callback);
  observer.observe(element);
  signal?.addEventListener("abort", () => observer.disconnect());
}

/** A detached video keeps its connection until it is told to load nothing. */
export function releaseVideo(video) {
  video.removeAttribute("src");
  video.load();
}

function isPresent(value) {
  return value !== null && value !== undefined && value !== false;
}
