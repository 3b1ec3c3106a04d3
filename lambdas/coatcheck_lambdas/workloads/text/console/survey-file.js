// A file of answers, and the choice of its sheet, columns and groups.

import { post } from "./api.js";
import { fill, h } from "./dom.js";
import { bytes } from "./format.js";
import { attempt, button, dropZone, field } from "./widgets.js";

// Only the server can read every form of file. Asked for a name that no file has, it lists those that this one has.
const NO_SUCH_NAME = "coatcheck0no0such0name";
const QUESTIONS = {
  sheet: ["Sheet", "Choose…"],
  textColumn: ["Column of answers", "Detect automatically"],
  groupColumn: ["Compare groups by", "No comparison"],
  baselineValue: ["Baseline group", "Choose…"],
  comparisonValue: ["Comparison group", "Choose…"],
};

export function fileSource(signal, outlet, onChange) {
  let file;
  const selects = Object.fromEntries(Object.keys(QUESTIONS).map((name) => [name, h("select", { name })]));
  const questions = h("fieldset.pair", Object.entries(QUESTIONS).map(([name, [label]]) => field(label, selects[name])));
  const { zone, show } = dropZone("File of answers", ".csv,.tsv,.txt,.xlsx,.json,.gz", choose);
  const remove = button("Remove the file", () => choose(undefined), ".text");

  function offer(name, values, chosen = "") {
    const options = values.map((value) => h("option", { value, selected: value === chosen }, value));
    fill(selects[name], h("option", { value: "" }, QUESTIONS[name][1]), options).parentElement.hidden = !values.length;
    questions.hidden = Object.values(selects).every((select) => select.parentElement.hidden);
  }

  function send(options) {
    const chosen = Object.fromEntries(Object.entries(selects).map(([name, select]) => [name, select.value]));
    const query = new URLSearchParams(Object.entries({ ...chosen, ...options }).filter(([, value]) => value));
    return post(`jobs?${query}`, file.name.endsWith(".gz") ? new Blob([file], { type: "application/gzip" }) : file, signal);
  }

  const ask = (options, onAnswer) =>
    attempt(questions, outlet, async () => {
      const asked = file;
      const refusal = await send(options).catch((error) => error);
      if (asked !== file) return;
      if (!refusal.details?.candidates) throw refusal;
      onAnswer(refusal.details);
    });

  async function findColumns() {
    for (const name of Object.keys(QUESTIONS).slice(1)) offer(name, []);
    await ask({ textColumn: NO_SUCH_NAME }, ({ field: name, candidates }) => {
      if (name === "sheet") offer(name, candidates);
      else if (candidates.length > 1) for (const each of ["textColumn", "groupColumn"]) offer(each, candidates);
    });
  }

  function findGroups() {
    const offerGroups = (values) => ["baselineValue", "comparisonValue"].forEach((name, at) => offer(name, values, values[at]));
    offerGroups([]);
    const column = selects.groupColumn.value;
    if (column) ask({ textColumn: column, baselineValue: NO_SUCH_NAME }, ({ candidates }) => offerGroups(inTimeOrder(candidates)));
  }

  async function choose(chosen) {
    file = chosen;
    fill(outlet);
    remove.hidden = !file;
    for (const name in QUESTIONS) offer(name, []);
    onChange(Boolean(file));
    if (!file) return show(h("strong", "Drop a file here, or ", h("u", "browse")), h("small", "CSV, TSV, Excel or plain text, with up to 50,000 answers"));
    show(h("strong", file.name), h("small", bytes(file.size)));
    // A JSON request ignores the query, so asking about one would start a job.
    const mayBeJson = file.name.endsWith(".gz") || /^\s*\{/.test(await file.slice(0, 1024).text());
    if (!mayBeJson && !chosen.name.endsWith(".txt") && chosen === file) await findColumns();
  }

  async function submit(options) {
    try {
      return await send(options);
    } catch (error) {
      const { field: name, candidates } = error.details ?? {};
      if (!candidates || !(name in selects)) throw error;
      if (selects[name].parentElement.hidden) offer(name, candidates);
      setTimeout(() => selects[name].focus()); // once the form is enabled again
      throw new Error(`${error.message.split(". Set ")[0]}. Choose the ${QUESTIONS[name][0].toLowerCase()} above.`);
    }
  }

  function sets() {
    const [baseline, comparison] = [selects.baselineValue.value, selects.comparisonValue.value];
    return baseline && comparison ? { baseline, comparison } : undefined;
  }

  selects.sheet.onchange = findColumns;
  selects.groupColumn.onchange = findGroups;
  choose(undefined);
  return { element: h("div.stack", zone, questions, remove), name: () => file?.name, sets, submit };
}

/** Q1 comes before Q2 whichever the file has first. Names such as "before" and "after" keep the file's order. */
function inTimeOrder(groups) {
  return groups.every((name) => /\d/.test(name)) ? groups.toSorted((a, b) => a.localeCompare(b, "en", { numeric: true })) : groups;
}
