// A chart over time in SVG, with its legend and a readout that follows the pointer.

import { shareTicks, timeTicks, valueTicks } from "./axes.js";
import { byId, element, name, show, svg } from "./dom.js";
import * as format from "./format.js";

// They suit both themes, and readers who confuse red with green.
const COLOURS = ["#4477e0", "#e69f00", "#1fa584", "#cc79a7", "#56b4e9", "#d55e00"];
const MUTED = "#9aa3b2";

// In pixels.
const MARGIN = { top: 18, right: 4, bottom: 24 };
const LABEL_GAP = 8;
const DIGIT_WIDTH = 8.5;
const TIME_LABEL_WIDTH = 56;
const TIME_TICK_SPACING = 90;

const linear = (from, to, start, end) => (value) => start + ((end - start) * (value - from)) / (to - from);

// The runs of points between the gaps.
function stretches(points) {
  const runs = [[]];
  for (const point of points) point.y === null ? runs.push([]) : runs.at(-1).push(point);
  return runs.filter((run) => run.length > 0);
}

// Gives each point the height at which it starts, on top of the lines before it.
function stack(lines) {
  const heights = [];
  return lines.map((line) => ({
    ...line,
    data: line.data.map((point, i) => {
      const base = heights[i] ?? 0;
      heights[i] = base + (point.y ?? 0);
      return { ...point, base };
    }),
  }));
}

function drawAxes({ x, y, left, right, bottom }, times, values) {
  const fits = ({ value }) => x(value) + TIME_LABEL_WIDTH / 2 <= right + MARGIN.right;
  return [
    ...values.flatMap(({ value, label }) => [
      svg("line", { class: "gridline", x1: left, x2: right, y1: y(value), y2: y(value) }),
      svg("text", { x: left - LABEL_GAP, y: y(value), dy: "0.35em", "text-anchor": "end" }, label),
    ]),
    ...times.filter(fits).map(({ value, label }) =>
      svg("text", { x: x(value), y: bottom + LABEL_GAP, dy: "1em", "text-anchor": "middle" }, label)),
  ];
}

function drawLine({ x, y }, { data, colour }) {
  // The closing step of no length shows a lone point as a dot.
  const path = (run) => `M${run.map((point) => [x(point.x), y(point.y)]).join("L")}h0`;
  return svg("path", { class: "line", stroke: colour, d: stretches(data).map(path).join("") });
}

function drawBand({ x, y }, { data, colour }) {
  const outline = (run) => [
    ...run.map((point) => [x(point.x), y(point.base + point.y)]),
    ...run.toReversed().map((point) => [x(point.x), y(point.base)]),
  ];
  const d = stretches(data).map((run) => `M${outline(run).join("L")}Z`).join("");
  return svg("path", { class: "band", fill: colour, d });
}

function drawRestores({ x, left, bottom }, times) {
  return times.map(x).flatMap((at, i, all) => {
    const hasRoom = at - (all[i - 1] ?? left) > TIME_LABEL_WIDTH;
    return [
      svg("line", { class: "restore", x1: at, x2: at, y1: 0, y2: bottom }),
      hasRoom && svg("text", { x: at - 4, y: 10, "text-anchor": "end" }, "restored"),
    ];
  });
}

function legendEntry({ label, colour }, ...more) {
  const swatch = element("span", { className: "swatch" });
  swatch.style.background = colour;
  return element("li", {}, swatch, name(label), ...more);
}

export class TimeChart {
  #id;
  #box;
  #formatValue;
  #asShares;
  #lines = [];
  #frame;
  #pointer; // Its distance from the left edge, while it is over the chart.

  // With `asShares`, the lines are drawn as bands, one on top of another, that add up to 1.
  constructor(id, formatValue, { asShares = false } = {}) {
    this.#id = id;
    this.#box = byId(`${id}-chart`);
    this.#formatValue = formatValue;
    this.#asShares = asShares;
    new ResizeObserver(() => this.#render()).observe(this.#box);
    this.#box.onpointermove = (event) => this.#point(event.clientX - this.#box.getBoundingClientRect().left);
    this.#box.onpointerleave = () => this.#point(undefined);
  }

  // Each line is {label, data, muted}, and all have points at the same times. A null y is a gap.
  draw(lines, frame) {
    this.#lines = lines.map((line, i) => ({ ...line, colour: line.muted ? MUTED : COLOURS[i] }));
    this.#frame = frame;
    this.#render();
    show(`${this.#id}-legend`, ...this.#lines.map((line) => legendEntry(line)));
  }

  #point(pointer) {
    this.#pointer = pointer;
    this.#render();
  }

  #render() {
    const { clientWidth: width, clientHeight: height } = this.#box;
    if (!this.#frame || width === 0) return;
    const { from, to, restores } = this.#frame;
    const drawn = this.#lines.flatMap((line) => stretches(line.data).flat());
    const values = this.#asShares ? shareTicks() : valueTicks(drawn.map((point) => point.y));
    const left = LABEL_GAP + DIGIT_WIDTH * Math.max(...values.map((tick) => tick.label.length), 4);
    const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
    const x = linear(from, to, left, right);
    const y = linear(values[0].value, values.at(-1).value, bottom, MARGIN.top);
    const plot = { x, y, left, right, bottom };

    const marks = this.#asShares
      ? stack(this.#lines).map((line) => drawBand(plot, line))
      : this.#lines.toReversed().map((line) => drawLine(plot, line));
    // An inner viewport cuts off what lies before `from`.
    const viewport = { x: left, width: width - left, height, viewBox: `${left} 0 ${width - left} ${height}` };
    const [cursor, readout] = this.#readout(plot, drawn.filter((point) => point.x >= from));
    const picture = svg(
      "svg",
      { width, height },
      ...drawAxes(plot, timeTicks(from, to, width / TIME_TICK_SPACING), values),
      svg("svg", viewport, ...marks, ...drawRestores(plot, restores)),
      cursor,
    );
    show(this.#box.id, picture, readout);
  }

  // The values of the sample that is nearest to the pointer.
  #readout({ x, right, bottom }, points) {
    if (this.#pointer === undefined || points.length === 0) return [];
    const distance = (point) => Math.abs(x(point.x) - this.#pointer);
    const time = points.reduce((best, point) => (distance(point) <= distance(best) ? point : best)).x;
    const entries = this.#lines.map((line) => {
      const value = line.data.findLast((point) => point.x === time)?.y ?? null;
      return value !== null && legendEntry(line, element("b", {}, this.#formatValue(value)));
    });
    const className = `readout ${x(time) > right / 2 ? "at-left" : "at-right"}`;
    return [
      svg("line", { class: "cursor", x1: x(time), x2: x(time), y1: MARGIN.top, y2: bottom }),
      element("ul", { className }, element("li", { className: "quiet" }, format.moment(time)), ...entries),
    ];
  }
}
