// Lists a coordinator's nodes, or a node itself.

import { name, pill, show, small, table } from "./dom.js";
import * as format from "./format.js";

// In the order of the list: what needs attention comes first.
const TONES = new Map([
  ["estranged", "bad"],
  ["refused", "bad"],
  ["offline", "bad"],
  ["connecting", "warn"],
  ["online", "good"],
  ["merging", "good"],
  ["standalone", "good"],
  ["revoked", "quiet"],
]);
const STATES = [...TONES.keys()];

// A node counts its decisions, so its rate comes from two readings.
function ownRow(status, previous = status) {
  const seconds = (Date.parse(status.time) - Date.parse(previous.time)) / 1000;
  const made = Math.max(status.decisions_since_start - previous.decisions_since_start, 0);
  return {
    name: status.name,
    state: status.link?.state ?? "standalone",
    decisions_per_second: seconds > 0 ? made / seconds : 0,
    last_merge_at: status.link?.last_merge_at,
  };
}

function summarise(status) {
  if (status.link) return `this one only; it merges with ${status.link.coordinator}`;
  const counts = STATES.map((state) => [state, status.nodes?.filter((node) => node.state === state).length]);
  return counts.filter(([, count]) => count).map(([state, count]) => `${count} ${state}`).join(", ");
}

export function showNodes(status, previousStatus) {
  const nodes = [...(status.nodes ?? [ownRow(status, previousStatus)])];
  nodes.sort((a, b) =>
    STATES.indexOf(a.state) - STATES.indexOf(b.state) ||
    a.name.localeCompare(b.name, undefined, { numeric: true }));
  const since = (time) => (time ? format.ago(Date.parse(status.time) - Date.parse(time)) : "–");
  const columns = [
    { title: "Node", cell: (node) => name(node.name) },
    { title: "Address", cell: (node) => small(node.address ?? ""), className: "desktop" },
    { title: "State", cell: (node) => pill(node.state, TONES.get(node.state)) },
    { title: "Decisions/s", cell: (node) => format.compact(node.decisions_per_second) },
    { title: "Last merge", cell: (node) => since(node.last_merge_at) },
  ].filter((column) => status.nodes || column.title !== "Address");
  show("nodes-note", summarise(status));
  show("nodes", table(columns, nodes, "None has joined. Start one with --coordinator and the join token."));
}
