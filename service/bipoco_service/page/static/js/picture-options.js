// The shape and the turn of a picture whose file or camera doesn't say, for uploads and cameras alike.

import { choice, field } from "./ui/widgets.js";

const ASPECTS = [["", "Auto"], ...["16:9", "4:3", "3:2", "1:1", "9:16"].map((shape) => [shape, shape])];
const TURNS = [
  ["", "None"],
  [90, "90° right"],
  [180, "180°"],
  [270, "90° left"],
];

export function pictureOptions(initial = {}) {
  const [aspect, rotate] = [choice(ASPECTS, initial.aspect), choice(TURNS, initial.rotate || "")];
  return {
    fields: [field("Aspect", aspect, "If squeezed."), field("Rotate", rotate, "If sideways.")],
    read: () => ({ aspect: aspect.value || null, rotate: Number(rotate.value) }),
  };
}
