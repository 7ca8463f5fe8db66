// Colours drawn over footage, so the same in both themes. Green and white follow the paper's figures 3 and 4.

export const OBSERVED = "#3ddc84";
export const PREDICTED = "#ffffff";
export const ALARM = "#ff3b30";
export const WORST_JOINT = "#ffc400";
export const UNSCORED = "#aab2bd";
export const OUTLINE = "#00000080";

/** Blue for normal through yellow at the threshold to red, which also reads without red-green vision. */
export const SCORE_RAMP = ["#4aa3ff", "#ffd60a", ALARM];

export function scoreColor(score, threshold) {
  if (score === null) return UNSCORED;
  const [calm, borderline, alarm] = SCORE_RAMP;
  const isOver = score > threshold;
  const share = isOver ? (score - threshold) / (1 - threshold) : (score / threshold) ** 3;
  const [from, to] = isOver ? [borderline, alarm] : [calm, borderline];
  const channel = (color, index) => parseInt(color.slice(1 + 2 * index, 3 + 2 * index), 16);
  const mixed = [0, 1, 2].map((index) => channel(from, index) * (1 - share) + channel(to, index) * share);
  return `rgb(${mixed.map(Math.round).join(" ")})`;
}
