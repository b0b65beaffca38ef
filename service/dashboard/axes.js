// Where a chart's ticks go: at round local times, and at round values.

import * as format from "./format.js";

const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];
const TIME_STEPS = [
  ...[1, 2, 5, 10, 15, 30].flatMap((n) => [n * SECOND, n * MINUTE]),
  ...[1, 2, 3, 6, 12].map((n) => n * HOUR),
  ...[1, 2, 7, 14, 30, 90, 365].map((n) => n * DAY),
].sort((a, b) => a - b);
const MOST_VALUE_STEPS = 5;

const range = (first, last) => Array.from({ length: last - first + 1 }, (_, i) => first + i);

// Each tick is {value, label}.
export function timeTicks(from, to, most) {
  const step = TIME_STEPS.find((length) => length >= (to - from) / most) ?? TIME_STEPS.at(-1);
  const offset = new Date().getTimezoneOffset() * MINUTE;
  const write = step >= DAY ? format.date : step >= MINUTE ? format.clock : format.exactClock;
  return range(Math.ceil((from - offset) / step), Math.floor((to - offset) / step))
    .map((n) => n * step + offset)
    .map((value) => ({ value, label: write(value) }));
}

// The first and the last enclose the values.
export function valueTicks(values) {
  let [low, high] = values.length > 0 ? [Math.min(...values), Math.max(...values)] : [0, 1];
  // A flat line goes in the middle, even if rounding has left a ripple on it.
  const margin = 0.05 * Math.abs(high) || 1;
  if (high - low < margin * 1e-4) [low, high] = [low - margin, high + margin];
  const shortest = (high - low) / MOST_VALUE_STEPS;
  const power = 10 ** Math.floor(Math.log10(shortest));
  const step = power * [1, 2, 5, 10].find((n) => n * power >= shortest);
  const write = format.inStepsOf(step);
  return range(Math.floor(low / step), Math.ceil(high / step))
    .map((n) => ({ value: n * step, label: write(n * step) }));
}

export const shareTicks = () => range(0, 5).map((n) => ({ value: n / 5, label: format.wholePercent(n / 5) }));
