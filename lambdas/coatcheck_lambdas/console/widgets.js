// The parts that the pages share.

import { fill, h } from "./dom.js";
import { words } from "./format.js";

export const go = (path) => (location.hash = `#/${path}`);
export const link = (text, path, kind = "") => h(`a.button${kind}`, { href: `#/${path}` }, text);
export const button = (text, onclick, kind = "") => h(`button${kind}`, { type: "button", onclick }, text);
export const actions = (...buttons) => h("div.actions", buttons);
export const badge = (status) => h(`span.badge.${status.toLowerCase()}`, words(status));
export const notes = (texts) => texts.map((text) => h("p.note", text));
export const empty = (title, text, ...buttons) => h("div.card.empty", h("h2", title), h("p", text), actions(buttons));
export const problem = (text, ...buttons) => h("div.problem", { role: "alert" }, h("p", text), actions(buttons));

export function heading(title, lead, ...buttons) {
  return h("header.heading", h("div", h("h1", { tabindex: -1 }, title), h("p", lead)), actions(buttons));
}

export function field(label, control, hint) {
  return h("label.field", h("span", label, hint && h("small", ` ${hint}`)), control);
}

export function facts(pairs, kind = "") {
  const given = pairs.filter(([, value]) => value || value === 0);
  return h(`dl.facts${kind}`, given.map(([name, value]) => h("div", h("dt", name), h("dd", value))));
}

/** Radio buttons in a row. `options` maps values to labels. */
export function choices(legend, name, options, chosen) {
  const radios = Object.entries(options).map(([value, label]) =>
    h("label", h("input", { type: "radio", name, value, checked: value === chosen }), h("span", label)),
  );
  return h("fieldset.choices", h("legend", legend), h("div", radios));
}

/** A button that is disabled while its action runs, and shows its failure in `outlet`. */
export function task(text, work, outlet, kind = "") {
  const element = button(text, () => attempt(element, outlet, work), kind);
  return element;
}

export async function attempt(control, outlet, work) {
  const focused = document.activeElement;
  control.disabled = true;
  fill(outlet);
  try {
    await work();
  } catch (error) {
    if (error.name !== "AbortError") fill(outlet, problem(error.message)).scrollIntoView({ block: "nearest" });
  } finally {
    control.disabled = false;
    if (document.activeElement === document.body) focused.focus({ preventScroll: true });
  }
}

/** A file input that also takes a drop. */
export function dropZone(label, accept, onFile) {
  const input = h("input", { type: "file", accept, "aria-label": label });
  const face = h("div");
  const zone = h("label.drop", input, face);
  input.onchange = () => {
    if (input.files[0]) onFile(input.files[0]);
    input.value = ""; // This lets the same file be chosen again.
  };
  zone.ondragover = (event) => (event.preventDefault(), zone.classList.add("over"));
  zone.ondragleave = () => zone.classList.remove("over");
  zone.ondrop = (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    if (event.dataTransfer.files[0] && !input.matches(":disabled")) onFile(event.dataTransfer.files[0]);
  };
  return { zone, show: (...children) => fill(face, children) };
}

export function progress(...buttons) {
  const text = h("p", { role: "status" });
  const bar = h("progress", { max: 100, "aria-label": "Progress" });
  const update = (message, done) => {
    if (text.textContent !== message) text.textContent = message; // A screen reader would repeat it.
    bar.value = Math.max(done ?? 0, 3);
  };
  return { panel: h("div.card.progress", h("div", text, bar), actions(buttons)), update };
}
