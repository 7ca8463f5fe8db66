// Numbers and times as people read them.

/** 75.25 -> "1:15.2" with one decimal; hours appear when there are any. */
export function clock(seconds, decimals = 0) {
  const scale = 10 ** decimals;
  const total = Math.floor(seconds * scale + 1e-3) / scale;
  const [hours, minutes] = [Math.floor(total / 3600), Math.floor(total / 60) % 60];
  const rest = (total % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  return hours ? `${hours}:${String(minutes).padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}

export function duration(seconds) {
  if (seconds < 9.95) return `${Number(seconds.toFixed(seconds < 0.1 ? 2 : 1))} s`;
  if (seconds < 89.5) return `${Math.round(seconds)} s`;
  const minutes = Math.round(seconds / 60);
  if (minutes < 60) return `${minutes} min`;
  return `${Math.floor(minutes / 60)} h${minutes % 60 ? ` ${minutes % 60} min` : ""}`;
}

export function progress(fraction, secondsLeft) {
  const left = Number.isFinite(secondsLeft) && `${duration(Math.max(1, Math.ceil(secondsLeft)))} left`;
  return dotted(`${Math.floor(fraction * 100)}%`, left);
}

export function bytes(count) {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(count, 1)) / 3));
  return `${Number((count / 1000 ** power).toPrecision(3))} ${["bytes", "kB", "MB", "GB"][power]}`;
}

export function score(value) {
  return value.toFixed(2);
}

export function counted(count, noun, plural = `${noun}s`) {
  return `${count.toLocaleString()} ${count === 1 ? noun : plural}`;
}

export function moment(isoTime) {
  const date = new Date(isoTime);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString([], { dateStyle: isToday ? undefined : "medium", timeStyle: "short" });
}

export function timeOfDay(isoTime) {
  return new Date(isoTime).toLocaleTimeString([], { timeStyle: "medium" });
}

export function day(isoTime) {
  const [date, today, yesterday] = [new Date(isoTime), new Date(), new Date()];
  yesterday.setDate(today.getDate() - 1);
  if (date.toDateString() === today.toDateString()) return "Today";
  if (date.toDateString() === yesterday.toDateString()) return "Yesterday";
  return date.toLocaleDateString([], { dateStyle: "full" });
}

/** As a datetime-local input takes it. */
export function onLocalClock(time) {
  const date = new Date(time);
  return new Date(date - date.getTimezoneOffset() * 60_000).toJSON()?.slice(0, 16);
}

export function timeZone() {
  return Intl.DateTimeFormat().resolvedOptions().timeZone;
}

export function dotted(...parts) {
  return parts.filter(Boolean).join(" · ");
}

export function clamp(value, lowest, highest) {
  return Math.max(Math.min(value, highest), lowest);
}
