// A camera's newest picture, or the reason why there is none.

import { ApiError, cameraAddress, exchange } from "../api.js";
import { el } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { isStreaming } from "./status.js";

/** A canvas, since an image can neither be fetched again at one address nor tell why it was refused. */
export function cameraStill(width, signal) {
  const canvas = el("canvas", { role: "img", "aria-label": "The camera’s picture", hidden: true });
  const reason = el("p");
  const placeholder = el("div.no-picture", { role: "status" }, icon("camera"), reason);
  const element = el("div.still", {}, canvas, placeholder);
  let shownPrivacy;

  function explain(text) {
    if (reason.textContent !== text) reason.textContent = text;
    placeholder.hidden = !text;
  }

  /** True if there is a new picture. */
  async function refresh(camera) {
    const { state, reason } = camera.status;
    // The last picture stays behind the reason, unless the camera has since been made private.
    canvas.hidden ||= camera.privacy !== shownPrivacy;
    shownPrivacy = camera.privacy;
    if (!isStreaming(camera) && state !== "uploads") return explain(reason ?? "Connecting…");
    try {
      const { body } = await exchange(cameraAddress(camera.name, "/still", { width }), { signal });
      const picture = await createImageBitmap(body);
      Object.assign(canvas, { width: picture.width, height: picture.height, hidden: false });
      canvas.getContext("2d").drawImage(picture, 0, 0);
      element.style.setProperty("--shape", picture.width / picture.height);
      picture.close();
      explain("");
      return true;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      explain(error.message);
    }
  }

  return { element, refresh };
}
