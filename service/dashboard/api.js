// Calls the server that served the page. A token is kept only until the tab is closed.

import { ask, byId } from "./dom.js";

const TOKEN = "fedbandit-token";
const READ_TIMEOUT_MS = 10_000;

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }

  // Whether a token, or another one, would cure it.
  get needsToken() {
    return this.status === 401 || this.status === 403;
  }
}

async function request(method, path, signal) {
  const token = sessionStorage.getItem(TOKEN);
  byId("forget-token").hidden = !token;
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const response = await fetch(path, { method, headers, signal, cache: "no-store" });
  const body = await response.json();
  if (!response.ok) throw new Refusal(response.status, body.error.message);
  return body;
}

async function askForToken(title, text) {
  const field = { label: "Token", type: "password" };
  const token = await ask({ title, text, field, confirm: "Continue" });
  // Anything but printable ASCII is no token, and could not be sent in a header.
  if (token) sessionStorage.setItem(TOKEN, token.replace(/[^ -~]/g, "?"));
  return Boolean(token);
}

export const get = (path) => request("GET", path, AbortSignal.timeout(READ_TIMEOUT_MS));

// Returns whether a token was given.
export function signIn() {
  const title = sessionStorage.getItem(TOKEN) ? "That token was refused" : "This server needs a token";
  return askForToken(title, "Paste the client-token or admin-token from its data directory.");
}

export function forgetToken() {
  sessionStorage.removeItem(TOKEN);
  location.reload();
}

// Asks for the admin token if that is what is missing. A wrong one is not kept.
export async function change(method, path) {
  const readingToken = sessionStorage.getItem(TOKEN);
  try {
    return await request(method, path);
  } catch (error) {
    const text = "Paste the admin-token from the server's data directory.";
    if (!error.needsToken || !(await askForToken("This needs the admin token", text))) throw error;
  }
  try {
    return await request(method, path);
  } catch (error) {
    if (error.needsToken) sessionStorage.setItem(TOKEN, readingToken ?? "");
    throw error;
  }
}
