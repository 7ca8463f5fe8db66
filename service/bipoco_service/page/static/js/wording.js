// The service's messages name its own fields and options. The page shows the labels of its controls instead.

const LABELS = {
  after_s: "Time limit",
  area: "Outline",
  false_alarms_per_hour: "False alarms per hour",
  fps: "Frame rate",
  ignore: "Ignore area",
  kinds: "Watch for",
  notify: "Tell",
  raw_fps: "Frame rate",
  since: "From",
  size: "Picture size",
  timezone: "Time zone",
  url: "Address",
  zones: "Zone",
};
const OPTION = /\b(as|with) (?:--)?(fps|aspect|rotate|size)\b|`(aspect|rotate|[a-z_]+)`/g;

export function inPageWords(message) {
  return message?.replace(OPTION, (whole, lead, option, quoted) => {
    if (option) return `under “${labelOf(option)}”`;
    return Object.hasOwn(LABELS, quoted) || ["aspect", "rotate"].includes(quoted)
      ? `“${labelOf(quoted)}”`
      : whole;
  });
}

/** `sent` is the request's JSON, in which a zone has a name. */
export function describeProblem({ detail, errors }, sent) {
  if (!errors?.length) return inPageWords(detail);
  const sentence = ({ field, message }) => {
    const place = placeOf(field, sent);
    return `${place && `${place}: `}${inPageWords(message).replace(/\.?$/, ".")}`;
  };
  return errors.map(sentence).join(" ");
}

/** "zones.0.hours.1" is "Zone “bed”, Hours". */
function placeOf(field, sent) {
  const [first, index, ...rest] = field.split(".");
  const names = [index, ...rest].filter((part) => /^[a-z]/.test(part ?? ""));
  const isItem = ["zones", "ignore"].includes(first) && index;
  const name = isItem && sent?.[first]?.[index]?.name;
  const item = isItem ? ` ${name ? `“${name}”` : Number(index) + 1}` : "";
  return [labelOf(first) + item, ...names.map(labelOf)].join(", ");
}

export function labelOf(name) {
  if (Object.hasOwn(LABELS, name)) return LABELS[name];
  return name.replaceAll("_", " ").replace(/^./, (letter) => letter.toUpperCase());
}
