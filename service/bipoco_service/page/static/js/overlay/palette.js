// Colours drawn over footage, so the same in both themes. Green and white follow the paper's figures 3 and 4.

export const OBSERVED = "#3ddc84";
export const PREDICTED = "#ffffff";
export const ALARM = "#ff3b30";
export const WORST_JOINT = "#ffc400";
export const UNSCORED = "#aab2bd";
export const OUTLINE = "#00000080";

/** Blue for normal through yellow at the threshold to red, which also reads without red-green vision. */
export const SCORE_RAMP = ["#4aa3ff", "#ffd60a", ALARM];

/** Scores are rounded to a few shades, so that thousands of points take a few dozen strokes. */
const SHADES_PER_STEP = 10;
const UNSCORED_SHADE = -1;

/** A whole number that rises with the score. It jumps at the threshold, so any alarm is at least orange. */
export function shadeOf(score, threshold) {
  if (score === null) return UNSCORED_SHADE;
  const step = score > threshold ? 1.5 + (score - threshold) / (1 - threshold) / 2 : (score / threshold) ** 4;
  return Math.round(step * SHADES_PER_STEP);
}

export function shadeColor(shade) {
  if (shade === UNSCORED_SHADE) return UNSCORED;
  const step = shade > SHADES_PER_STEP ? 1 : 0;
  const percent = 100 * (shade / SHADES_PER_STEP - step);
  return `color-mix(in srgb, ${SCORE_RAMP[step + 1]} ${percent.toFixed()}%, ${SCORE_RAMP[step]})`;
}
