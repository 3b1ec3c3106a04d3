// Builds elements. A string is always a text node, so nothing that a user wrote can become markup.

/** h("a.button.primary", {href, onclick}, "text", child). False, null and undefined are left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value); // The CSP forbids the style attribute.
    else if (isGiven(value)) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isGiven));
  return element;
}

const isGiven = (value) => value !== false && value !== null && value !== undefined;

/** Renders the Markdown of an insight: bold, backslash escapes and three entities. */
export function markdown(text) {
  const entities = { "&lt;": "<", "&gt;": ">", "&amp;": "&" };
  const runs = [""];
  for (const [token, escaped] of text.matchAll(/\\([!-/:-@[-`{-~])|\*\*|&(?:lt|gt|amp);|[^]/g)) {
    if (token === "**") runs.push("");
    else runs[runs.length - 1] += escaped ?? entities[token] ?? token;
  }
  return runs.map((run, index) => (index % 2 ? h("strong", run) : run));
}
