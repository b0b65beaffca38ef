// Builds the page's parts. A string only ever becomes a text node, so it is never read as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

export function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  node.append(...children.filter(Boolean));
  return node;
}

export const small = (text, className = "") => element("small", { className }, text);
export const pill = (text, tone) => element("span", { className: `pill ${tone}` }, text);
// Cut short where it does not fit, and shown whole on hover.
export const name = (text) => element("span", { className: "name", title: text }, text);

// Each column is {title, cell(row), className}. A cell is a string, a node, or an array of them.
export function table(columns, rows, ifEmpty) {
  if (rows.length === 0) return element("p", { className: "quiet" }, ifEmpty);
  const line = (tag, content) => {
    const cells = columns.map((column) =>
      element(tag, { className: column.className ?? "" }, ...[content(column)].flat()));
    return element("tr", {}, ...cells);
  };
  const head = element("thead", {}, line("th", (column) => column.title));
  const body = element("tbody", {}, ...rows.map((row) => line("td", (column) => column.cell(row))));
  return element("table", {}, head, body);
}

// Leaves alone what has not changed, so that a selection or the focus survives a refresh.
export function show(id, ...content) {
  const target = byId(id);
  const wanted = element("div", {}, ...content).childNodes;
  const unchanged = wanted.length === target.childNodes.length &&
    [...wanted].every((node, i) => node.isEqualNode(target.childNodes[i]));
  if (!unchanged) target.replaceChildren(...wanted);
}

export function showNotice(id, text) {
  show(id, text);
  byId(id).hidden = !text;
}

// Asks in a dialog. Gives null if it is cancelled, and otherwise the text of its field, if any.
export async function ask({ title, text, confirm, field }) {
  const dialog = byId("dialog");
  const closed = () => new Promise((done) => dialog.addEventListener("close", done, { once: true }));
  while (dialog.open) await closed();

  show("dialog-title", title);
  show("dialog-text", text);
  show("dialog-confirm", confirm);
  show("dialog-label", field?.label);
  byId("dialog-field").hidden = !field;
  byId("dialog-cancel").onclick = () => dialog.close();
  const input = Object.assign(byId("dialog-input"), { type: field?.type ?? "text", disabled: !field });
  dialog.returnValue = "";
  dialog.showModal();
  await closed();

  const answer = input.value.trim();
  input.value = "";
  return dialog.returnValue === "confirmed" ? answer : null;
}
