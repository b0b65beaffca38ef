// Numbers and times, as the reader's locale writes them.

const numbers = (options) => new Intl.NumberFormat(undefined, options).format;

export const count = numbers({ maximumFractionDigits: 0 });
export const percent = numbers({ style: "percent", minimumFractionDigits: 1 });
export const wholePercent = numbers({ style: "percent" });
export const figure = numbers({ minimumSignificantDigits: 3, maximumSignificantDigits: 3 });
export const compact = numbers({ notation: "compact", maximumSignificantDigits: 3 });
// Exact for as long as that is easy to read.
export const total = (value) => (value < 1e7 ? count(value) : compact(value));

// Writes the numbers of an interval with as many decimals as its width calls for.
export function within({ low, high }, signDisplay) {
  const decimals = Math.min(Math.max(2 - Math.round(Math.log10(high - low)), 0), 8);
  return numbers({ minimumFractionDigits: decimals, maximumFractionDigits: decimals, signDisplay });
}

// Writes the ticks of an axis with as many decimals as tell them apart.
export function inStepsOf(step) {
  const decimals = Math.min(Math.max(-Math.floor(Math.log10(step) + 1e-9), 0), 20);
  return numbers({ minimumFractionDigits: decimals, maximumFractionDigits: decimals });
}

const times = (options) => new Intl.DateTimeFormat(undefined, { hourCycle: "h23", ...options }).format;
const day = { month: "short", day: "numeric" };
const minute = { hour: "2-digit", minute: "2-digit" };

export const date = times(day);
export const clock = times(minute);
export const exactClock = times({ ...minute, second: "2-digit" });
export const moment = times({ ...day, ...minute, second: "2-digit" });

export function ago(milliseconds) {
  const seconds = Math.max(milliseconds / 1000, 0);
  const units = [["d", 86400], ["h", 3600], ["min", 60]];
  const [unit, size] = units.find(([, length]) => seconds >= 2 * length) ?? ["s", 1];
  return seconds < 2 ? "just now" : `${Math.floor(seconds / size)} ${unit} ago`;
}
