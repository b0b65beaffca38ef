// Shows what one model has learnt.

import { byId, element, name, pill, show, small, table } from "./dom.js";
import * as format from "./format.js";
import * as series from "./series.js";
import { TimeChart } from "./time-chart.js";

const rewardChart = new TimeChart("reward", format.figure);
const weightsChart = new TimeChart("weights", format.percent, { asShares: true });

function tile(title, value, note) {
  return element("div", {}, element("dt", {}, title), element("dd", {}, value, small(note)));
}

function share(fraction) {
  const filled = element("span", {});
  filled.style.width = `${100 * fraction}%`;
  return [
    element("span", { className: "bar" }, filled),
    element("span", { className: "share" }, format.percent(fraction)),
  ];
}

// A number that cannot be trusted is not shown: the reason takes its place.
function estimate(interval, signDisplay = "auto", tone = "") {
  if (!interval) return ["–", ""];
  if (interval.reliability !== "sound") return ["–", interval.reliability];
  const write = format.within(interval, signDisplay);
  const value = element("span", { className: tone }, write(interval.value));
  return [value, `${write(interval.low)} to ${write(interval.high)}`];
}

// Coloured only if the whole interval is on one side.
function lift(interval) {
  return estimate(interval, "exceptZero", interval?.low > 0 ? "good" : interval?.high < 0 ? "bad" : "");
}

function showTiles(model, samples) {
  const received = model.rewards + model.late_rewards;
  const rate = format.compact(series.decisionsPerSecond(samples));
  const range = model.reward_range.map(format.compact).join(" to ");
  show(
    "tiles",
    tile("Decisions", format.total(model.decisions), `${rate} a second`),
    tile("Mean reward", model.decisions > 0 ? format.figure(model.mean_reward) : "–", `on a scale of ${range}`),
    tile("Rewards", format.total(model.rewards), "reported and learnt"),
    tile("Rewards in time", received > 0 ? format.percent(model.rewards / received) : "–",
      `${format.total(model.late_rewards)} came too late`),
    model.baseline && tile(`Lift over ${model.baseline}`, ...lift(model.lift)),
  );
}

function showCharts(model, samples) {
  const to = samples.at(-1).time;
  // The wait for the first decision is not worth any room.
  const firstBusy = samples.findIndex((sample) => sample.decisions > 0);
  const start = samples[Math.max(firstBusy - 1, 0)].time;
  const from = Math.min(Math.max(start, to - 1000 * Number(byId("span").value)), to - 1000);
  const shown = series.since(samples, from);
  const frame = { from, to, restores: series.restoreTimes(shown) };
  rewardChart.draw(series.rewardLines(samples, from, model.reward_range), frame);
  weightsChart.draw(series.weightLines(shown), frame);
}

function showActions(model) {
  const others = model.other_actions > 0 ? [{ decisions: model.other_actions }] : [];
  const columns = [
    { title: "Action", cell: (action) => (action.id ? name(action.id) : small("all others")) },
    { title: "Share", cell: (action) => share(action.decisions / model.decisions) },
  ];
  show("actions", table(columns, [...model.actions, ...others], "None has been chosen yet."));
}

function showExperts(model) {
  const cell = ([value, note]) => [value, small(note)];
  const isBaseline = (expert) => expert.name === model.baseline;
  const columns = [
    { title: "Expert", cell: (expert) => name(expert.name) },
    { title: "Weight", cell: (expert) => share(expert.weight) },
    { title: "Would earn", cell: (expert) => cell(estimate(expert.estimate)) },
  ];
  if (model.baseline) {
    const liftOf = (expert) => (isBaseline(expert) ? small("baseline") : cell(lift(expert.lift)));
    columns.push({ title: "Lift", cell: liftOf });
  }
  const experts = [...model.experts].sort((a, b) => b.weight - a.weight);
  const some = `${experts.length} of ${format.count(model.expert_count)}, `;
  show("experts-note", experts.length < model.expert_count && some, "heaviest first, with 95% intervals");
  show("experts", table(columns, experts, "None has advised yet."));
}

export function showModel(model, history, now) {
  const samples = series.readHistory(history, now);
  // A model that was restored to nothing still has a past to show.
  const used = model.decisions > 0 || samples.some((sample) => sample.decisions > 0);
  show("mode", model.mode !== "live" && pill(model.mode, "warn"));
  show("decide-route", `POST /v1/models/${model.name}/decide`);
  byId("no-decisions").hidden = used;
  byId("learning").hidden = !used;
  showTiles(model, samples);
  if (samples.length > 0) showCharts(model, samples);
  showActions(model);
  showExperts(model);
}
