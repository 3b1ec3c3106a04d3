// A result holds only ids. The answers themselves come from the job's files.

import { fill, h } from "./dom.js";
import { count, words } from "./format.js";
import { exportOf, fileOf } from "./job.js";
import { button, problem } from "./widgets.js";

const FIRST = 8;
const MORE = 200;

/** Gives a function that fills an element with a cluster's answers. The file is fetched once, when first needed. */
export function answerLists({ jobId, files }, setNames, signal) {
  // A job from before mentions.csv has one topic in each row of its export.
  const hasMentions = files.some(({ name }) => name === "mentions.csv");
  let rows;
  return async function list(element, cluster) {
    fill(element, h("p.loading", "Loading the answers…"));
    try {
      rows ??= (hasMentions ? fileOf(jobId, "mentions.csv", signal) : exportOf(jobId, signal)).then(async (blob) => parse(await blob.text()));
      const own = (await rows).filter((row) => row.cluster === String(cluster));
      const items = h("ul.answers", { tabindex: 0, "aria-label": "Answers" });
      const showMore = (many) => {
        items.append(...own.slice(items.children.length, items.children.length + many).map((row) => item(row, setNames)));
        more.hidden = items.children.length === own.length;
        more.textContent = `Show ${Math.min(MORE, own.length - items.children.length)} more`;
      };
      const more = button("", () => (showMore(MORE), items.focus()), ".text");
      showMore(FIRST);
      fill(element, h("h4", count(own.length, hasMentions ? "mention" : "answer")), items, more);
    } catch (error) {
      rows = undefined;
      fill(element, problem(error.message, button("Try again", () => list(element, cluster))));
    }
  };
}

function item({ sentence, passage = sentence, sentiment, set }, setNames) {
  const text = passage.replace(/^'(?=[=+\-@\t\r])/, ""); // the export's guard against formulas
  const mark = h(`i.swatch.${sentiment}`, { role: "img", "aria-label": words(sentiment), title: words(sentiment) });
  return h("li", mark, h("span", { dir: "auto" }, text), setNames && h("small", setNames[set]));
}

function parse(csv) {
  const rows = [[]];
  for (const [, quoted, bare, end] of csv.matchAll(/(?:"([^"]*(?:""[^"]*)*)"|([^,\r\n]*))(,|\r?\n)/g)) {
    rows.at(-1).push(quoted?.replaceAll('""', '"') ?? bare);
    if (end !== ",") rows.push([]);
  }
  const names = rows[0].slice(0, 6); // a file's own columns follow ours
  return rows.slice(1, -1).map((cells) => Object.fromEntries(names.map((name, index) => [name, cells[index]])));
}
