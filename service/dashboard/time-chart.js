// A line chart over time, with its legend. Chart is the global that chart.min.js defines.

import { byId, element, name, show } from "./dom.js";
import * as format from "./format.js";

// They suit both themes, and readers who confuse red with green.
const COLOURS = ["#4477e0", "#e69f00", "#1fa584", "#cc79a7", "#56b4e9", "#d55e00"];
const MUTED = "#9aa3b2";
const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];
const TICK_STEPS = [
  ...[1, 2, 5, 10, 15, 30].flatMap((n) => [n * SECOND, n * MINUTE]),
  ...[1, 2, 3, 6, 12].map((n) => n * HOUR),
  ...[1, 2, 7, 14, 30, 90, 365].map((n) => n * DAY),
].sort((a, b) => a - b);
const PIXELS_PER_TICK = 90;

const themed = (variable) => () => getComputedStyle(document.body).getPropertyValue(variable);

// At round local times.
function placeTicks(axis) {
  const shortest = ((axis.max - axis.min) * PIXELS_PER_TICK) / axis.chart.width;
  const step = TICK_STEPS.find((length) => length >= shortest) ?? TICK_STEPS.at(-1);
  const offset = new Date().getTimezoneOffset() * MINUTE;
  axis.ticks = [];
  for (let n = Math.ceil((axis.min - offset) / step); n * step + offset <= axis.max; n++) {
    axis.ticks.push({ value: n * step + offset, step });
  }
}

function labelTick(time, index, ticks) {
  const { step } = ticks[index];
  if (step >= DAY) return format.date(time);
  return step >= MINUTE ? format.clock(time) : format.exactClock(time);
}

function drawRestores({ ctx, chartArea, scales }, times) {
  ctx.save();
  ctx.strokeStyle = ctx.fillStyle = themed("--quiet")();
  ctx.textAlign = "right";
  ctx.setLineDash([3, 3]);
  let labelledUpTo = 0;
  for (const x of times.map((time) => scales.x.getPixelForValue(time))) {
    ctx.beginPath();
    ctx.moveTo(x, 0);
    ctx.lineTo(x, chartArea.bottom);
    ctx.stroke();
    if (x - ctx.measureText("restored ").width > labelledUpTo) ctx.fillText("restored ", x, 10);
    labelledUpTo = x;
  }
  ctx.restore();
}

function optionsFor(yAxis, formatValue) {
  const ticks = { color: themed("--quiet"), maxRotation: 0 };
  const tooltip = {
    filter: (item) => item.raw.y !== null,
    callbacks: {
      title: ([item]) => (item ? format.moment(item.raw.x) : ""),
      label: (item) => `${item.dataset.label.slice(0, 40)}: ${formatValue(item.raw.y)}`,
    },
  };
  return {
    animation: false,
    maintainAspectRatio: false,
    layout: { padding: { top: 14 } },
    interaction: { mode: "index", intersect: false },
    elements: { point: { radius: 0 } },
    plugins: { legend: { display: false }, tooltip },
    scales: {
      x: {
        type: "linear",
        afterBuildTicks: placeTicks,
        grid: { display: false, drawBorder: false },
        ticks: { ...ticks, callback: labelTick },
      },
      y: {
        ...yAxis,
        grid: { color: themed("--line"), drawBorder: false },
        ticks: { ...ticks, maxTicksLimit: 6, ...yAxis.ticks },
      },
    },
  };
}

function legendEntry({ label, borderColor }) {
  const swatch = element("span", { className: "swatch" });
  swatch.style.background = borderColor;
  return element("li", {}, swatch, name(label));
}

export class TimeChart {
  #id;
  #chart;
  #restores = [];

  // With `yAxis.stacked`, the lines are drawn as bands, one on top of another.
  constructor(id, yAxis, formatValue) {
    this.#id = id;
    this.#chart = new Chart(byId(`${id}-chart`), {
      type: "line",
      options: optionsFor(yAxis, formatValue),
      plugins: [{ id: "restores", afterDatasetsDraw: (chart) => drawRestores(chart, this.#restores) }],
    });
  }

  // Each line is {label, data, muted}.
  draw(lines, { from, to, restores }) {
    const { x, y } = this.#chart.options.scales;
    const datasets = lines.map(({ label, data, muted }, i) => {
      const colour = muted ? MUTED : COLOURS[i];
      const look = y.stacked ? { fill: i === 0 ? "origin" : "-1", borderWidth: 0 } : { borderWidth: 2 };
      return { label, data, borderColor: colour, backgroundColor: `${colour}d9`, ...look };
    });
    Object.assign(x, { min: from, max: to });
    this.#restores = restores;
    this.#chart.data.datasets = datasets;
    this.#chart.update();
    show(`${this.#id}-legend`, ...datasets.map(legendEntry));
  }
}
