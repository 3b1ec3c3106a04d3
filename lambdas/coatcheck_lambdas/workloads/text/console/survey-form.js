import { post, reach } from "./api.js";
import { h } from "./dom.js";
import { count } from "./format.js";
import { keep } from "./memory.js";
import { fileSource } from "./survey-file.js";
import { actions, attempt, button, choices, field, go, heading, task } from "./widgets.js";

const lines = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);
const answers = (text) => lines(text).map((sentence, index) => ({ id: index + 1, sentence }));

export function surveyForm(signal) {
  const outlet = h("div");
  const pasted = pastedSource(signal);
  const file = fileSource(signal, outlet, (isChosen) => (pasted.element.hidden = isChosen));
  const title = h("input", { maxlength: 200, placeholder: "Spring feedback" });
  const theme = h("input", { maxlength: 200, placeholder: "online grocery shopping" });

  async function open(submitted, about) {
    const { jobId } = await submitted;
    await keep(jobId, about);
    go(`survey/${jobId}`);
  }

  function submit() {
    const options = { surveyTitle: title.value.trim(), theme: theme.value.trim(), granularity: form.elements.granularity.value };
    return open((file.name() ? file : pasted).submit(options), { title: options.surveyTitle || file.name(), sets: file.sets() });
  }

  async function tryExample() {
    const example = await (await reach(new URL("example_survey.json", import.meta.url), { signal })).json();
    await open(post("jobs", example, signal), { title: example.surveyTitle });
  }

  const controls = h(
    "fieldset.card.stack",
    file.element,
    pasted.element,
    h("hr"),
    h("div.pair", field("Name", title, "optional"), field("What the survey asked about", theme, "optional")),
    choices("Topics", "granularity", { coarse: "Fewer", normal: "Balanced", fine: "More" }, "normal"),
    outlet,
    actions(h("button.primary", "Analyze answers")),
  );
  const form = h("form", { onsubmit: (event) => (event.preventDefault(), attempt(controls, outlet, submit)) }, controls);
  const lead = "Turn open answers into ranked topics, with how people feel about each.";
  return h("div.narrow.stack", heading("Analyze a survey", lead, task("Try an example", tryExample, outlet)), form);
}

function pastedSource(signal) {
  const [baseline, comparison] = ["Paste answers", "Answers to compare with"].map(answerBox);
  comparison.element.hidden = true;
  const toggle = button("Compare with a second set", () => {
    const isOff = (comparison.element.hidden = !comparison.element.hidden);
    toggle.textContent = isOff ? "Compare with a second set" : "Remove the second set";
    if (!isOff) comparison.input.focus();
  }, ".text");

  function submit(options) {
    const request = { ...options, split: true, baseline: answers(baseline.input.value) };
    if (!request.baseline.length) throw new Error("Choose a file, or paste at least one answer.");
    if (!comparison.element.hidden) request.comparison = answers(comparison.input.value);
    return post("jobs", request, signal);
  }
  return { element: h("div.stack", h("p.or", "or"), h("div.pair", baseline.element, comparison.element), toggle), submit };
}

function answerBox(label) {
  const input = h("textarea", { rows: 6, placeholder: "Refunds are too slow.\nThe drivers are lovely." });
  const element = field(label, input, "one a line");
  input.oninput = () => (element.querySelector("small").textContent = ` ${count(lines(input.value).length, "answer")}`);
  return { element, input };
}
