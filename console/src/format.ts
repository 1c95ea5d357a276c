const NONE = "–";
const SIZES = ["B", "KiB", "MiB", "GiB", "TiB"];

export function count(value: number | undefined): string {
  return value === undefined ? NONE : Math.round(value).toLocaleString("en");
}

export function compact(value: number): string {
  return value.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 });
}

export function plural(amount: number, noun: string): string {
  return `${count(amount)} ${noun}${amount === 1 ? "" : "s"}`;
}

export function bytes(value: number | undefined): string {
  if (value === undefined) return NONE;
  const power = Math.min(Math.floor(Math.log2(Math.max(1, value)) / 10), SIZES.length - 1);
  return `${(value / 1024 ** power).toFixed(power ? 1 : 0)} ${SIZES[power]}`;
}

export function duration(seconds: number | undefined): string {
  if (seconds === undefined) return NONE;
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 120) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** In the browser's time zone. */
export function time(instant: string | undefined): string {
  return instant ? new Date(instant).toLocaleString("sv") : NONE;
}

/** Control characters, as in binary values, are escaped since a browser does not draw them. */
export function cellText(value: unknown): string {
  const text = typeof value === "object" && value !== null ? JSON.stringify(value) : String(value ?? "NULL");
  return text.replace(/(?![\n\t])\p{Cc}/gu, (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, "0")}`);
}
