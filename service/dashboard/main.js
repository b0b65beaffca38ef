// Keeps the page up to date for as long as it is in view.

import { forgetToken, get, Refusal, signIn } from "./api.js";
import { createCheckpoint, showCheckpoints } from "./checkpoints.js";
import { byId, element, pill, show, showNotice } from "./dom.js";
import { showModel } from "./model.js";
import { showNodes } from "./nodes.js";

const REFRESH_MS = 1500;
const LISTED_EXPERTS = 50;

const main = document.querySelector("main");
let previousStatus;
let wake = () => {};

function showHealth(text, tone, problem) {
  show("health", pill(text, tone));
  showNotice("problem", problem);
}

// The address names the model, so that a link or a reload keeps it.
function chooseModel(names) {
  const chosen = [location.hash.slice(1), "default", names[0]].find((name) => names.includes(name));
  show("model-name", ...names.map((name) => element("option", {}, name)));
  if (byId("model-name").value !== chosen) byId("model-name").value = chosen;
  byId("no-models").hidden = Boolean(chosen);
  byId("model").hidden = !chosen;
  return chosen;
}

async function refresh() {
  const status = await get("v1/status");
  const modelName = chooseModel(status.models);
  const [{ checkpoints }, model, history] = await Promise.all([
    get("v1/checkpoints"),
    modelName && get(`v1/models/${modelName}?experts=${LISTED_EXPERTS}`),
    modelName && get(`v1/models/${modelName}/history`),
  ]);

  const server = status.name ? `node ${status.name}` : status.role;
  document.title = `fedbandit · ${server}`;
  show("server", `${server} · ${status.version}`);
  const problem = status.problem ?? status.link?.problem;
  if (!status.ready) showHealth("not ready", "bad", problem);
  else if (problem) showHealth("going on alone", "warn", problem);
  else showHealth("live", "good");

  main.hidden = false;
  main.classList.remove("stale");
  if (model) showModel(model, history, Date.parse(status.time));
  showNodes(status, previousStatus);
  showCheckpoints(checkpoints, !status.link);
  previousStatus = status;
}

function showFailure(error) {
  main.classList.add("stale");
  const cause = error instanceof Refusal ? error.message : `The server does not answer (${error.message}).`;
  showHealth("out of date", "bad", cause);
}

async function keepRefreshing() {
  for (;;) {
    const woken = new Promise((resolve) => (wake = resolve));
    try {
      if (!document.hidden) await refresh();
    } catch (error) {
      if (!error.needsToken) showFailure(error);
      else if (await signIn()) continue;
      else return showHealth("no token", "bad", "This server needs a token. Reload the page to give it.");
    }
    setTimeout(wake, REFRESH_MS);
    await woken;
  }
}

byId("model-name").onchange = (event) => (location.hash = event.target.value);
byId("span").onchange = window.onhashchange = document.onvisibilitychange = () => wake();
byId("create").onclick = createCheckpoint;
byId("forget-token").onclick = forgetToken;
keepRefreshing();
