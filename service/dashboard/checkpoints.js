// Lists, creates and restores checkpoints.

import { change } from "./api.js";
import { ask, byId, element, name, show, showNotice, small, table } from "./dom.js";
import * as format from "./format.js";

const pathOf = (checkpointName) => `v1/checkpoints/${encodeURIComponent(checkpointName)}`;
const takenAt = (checkpoint) => format.moment(Date.parse(checkpoint.created_at));

async function report(work) {
  let failed = false;
  const text = await work().catch((error) => {
    failed = true;
    return error.message;
  });
  byId("checkpoint-result").classList.toggle("bad", failed);
  showNotice("checkpoint-result", text);
}

export async function createCheckpoint() {
  const chosen = await ask({
    title: "Create a checkpoint",
    text: "It holds every model as it is now, and is kept until it is deleted.",
    field: { label: "Name" },
    confirm: "Create",
  });
  if (chosen) await report(async () => `Created ${(await change("PUT", pathOf(chosen))).name}.`);
}

async function restore(checkpoint) {
  const answer = await ask({
    title: `Restore ${checkpoint.name}?`,
    text: `The models go back to ${takenAt(checkpoint)} on every node, and rewards for the decisions ` +
      "made so far will be refused. The present is saved as a checkpoint first.",
    confirm: "Restore",
  });
  if (answer === null) return;
  await report(async () => {
    const { saved_as: undo } = await change("POST", `${pathOf(checkpoint.name)}/restore`);
    return `Restored ${checkpoint.name}. To undo that, restore ${undo}.`;
  });
}

function describe(checkpoint) {
  const lacks = checkpoint.lacks.length > 0 && `taken with ${checkpoint.lacks.join(", ")} away`;
  return [name(checkpoint.name), lacks && element("small", { className: "warn" }, name(lacks))];
}

// A node that follows a coordinator cannot restore by itself.
export function showCheckpoints(checkpoints, canRestore) {
  const columns = [
    { title: "Name", cell: describe },
    { title: "Taken", cell: (checkpoint) => small(takenAt(checkpoint)), className: "desktop" },
    { title: "Rewards", cell: (checkpoint) => format.total(checkpoint.rewards) },
  ];
  const button = (checkpoint) =>
    element("button", { title: `Restore ${checkpoint.name}`, onclick: () => restore(checkpoint) }, "Restore…");
  if (canRestore) columns.push({ title: "", cell: button });
  const ifEmpty = canRestore ? "None yet." : "None here. The coordinator keeps the cluster's.";
  // Newest first, but the named ones on top, where the periodic ones cannot bury them.
  const rows = [...checkpoints].reverse().sort((a, b) => (b.kind === "named") - (a.kind === "named"));
  show("checkpoints", table(columns, rows, ifEmpty));
}
