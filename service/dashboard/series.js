// Turns a model's history into lines. Samples hold running totals, which compare only within an
// era: a restore starts the next.

const FEWEST_RECENT_OUTCOMES = 200;
const RECENT_SHARE_OF_CHART = 1 / 60;
const NAMED_EXPERTS = 6;
const RATE_WINDOW_MS = 10_000;
const NEXT_SAMPLE_DUE_MS = 2000;

// The server adds no sample while nothing changes, so the latest one holds until now.
export function readHistory(history, now) {
  const samples = history.samples.map(({ at, era, figures }) => ({ time: Date.parse(at), era, ...figures }));
  const latest = samples.at(-1);
  return latest && now - latest.time > NEXT_SAMPLE_DUE_MS
    ? [...samples, { ...latest, time: now }]
    : samples;
}

// Includes the last sample before `from`, so that lines reach the chart's edge.
export function since(samples, from) {
  return samples.slice(Math.max(samples.findLastIndex((sample) => sample.time <= from), 0));
}

const startsEra = (samples, i) => i > 0 && samples[i].era !== samples[i - 1].era;

export const restoreTimes = (samples) =>
  samples.filter((_, i) => startsEra(samples, i)).map((sample) => sample.time);

// Broken between eras.
function line(samples, valueOf) {
  return samples.flatMap((sample, i) => {
    const point = { x: sample.time, y: valueOf(sample) };
    return startsEra(samples, i) ? [{ x: sample.time, y: null }, point] : [point];
  });
}

// The latest sample of the same era that is far enough back, or else the era's first.
function earlier(samples, sample, isFarEnough) {
  const era = samples.filter((other) => other.era === sample.era);
  return era.findLast(isFarEnough) ?? era[0];
}

export function decisionsPerSecond(samples) {
  const last = samples.at(-1);
  if (!last) return 0;
  const first = earlier(samples, last, (other) => last.time - other.time >= RATE_WINDOW_MS);
  return last === first ? 0 : (1000 * (last.decisions - first.decisions)) / (last.time - first.time);
}

export function rewardLines(samples, from, [least, most]) {
  const shortest = (samples.at(-1).time - from) * RECENT_SHARE_OF_CHART;
  const earned = (sample) => sample.mean_reward * sample.outcomes;
  const overall = (sample) => (sample.outcomes > 0 ? sample.mean_reward : null);
  const recent = (last) => {
    const first = earlier(samples, last, (other) =>
      last.outcomes - other.outcomes >= FEWEST_RECENT_OUTCOMES && last.time - other.time >= shortest);
    if (last.outcomes <= first.outcomes) return overall(last);
    // Rewards count when they arrive, so a burst of slow ones can exceed the range.
    const mean = (earned(last) - earned(first)) / (last.outcomes - first.outcomes);
    return Math.min(Math.max(mean, least), most);
  };
  const shown = since(samples, from);
  return [
    { label: "recent", data: line(shown, recent) },
    { label: "since the start", data: line(shown, overall), muted: true },
  ];
}

// The experts that weigh most now or once did, and the rest as one.
export function weightLines(samples) {
  const peaks = new Map();
  const used = samples.filter((sample) => sample.decisions > 0);
  for (const { name, weight } of used.flatMap((sample) => sample.experts)) {
    peaks.set(name, Math.max(peaks.get(name) ?? 0, weight));
  }
  const weightOf = (sample, name) => sample.experts.find((expert) => expert.name === name)?.weight ?? 0;
  const rank = (name) => peaks.get(name) + 10 * weightOf(samples.at(-1), name);
  const names = [...peaks.keys()].sort((a, b) => rank(b) - rank(a)).slice(0, NAMED_EXPERTS).sort();

  const lineOf = (valueOf) => line(samples, (sample) => (sample.decisions > 0 ? valueOf(sample) : null));
  const lines = names.map((name) => ({ label: name, data: lineOf((sample) => weightOf(sample, name)) }));
  if (peaks.size === names.length) return lines;
  const rest = (sample) => Math.max(names.reduce((left, name) => left - weightOf(sample, name), 1), 0);
  return [...lines, { label: "others", data: lineOf(rest), muted: true }];
}
