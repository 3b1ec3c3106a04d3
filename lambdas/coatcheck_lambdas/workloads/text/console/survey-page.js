import { h } from "./dom.js";
import { cancel, isOpen, read, resultOf, retry, watch } from "./job.js";
import { recall } from "./memory.js";
import { surveyForm } from "./survey-form.js";
import { surveyReport } from "./survey-report.js";
import { empty, go, heading, link, problem, progress, task } from "./widgets.js";

const STAGES = {
  reading: "Reading the answers…",
  embedding: "Working out what each answer means…",
  clustering: "Finding the topics…",
  writing: "Writing titles and insights…",
  exporting: "Preparing the report…",
};

async function surveyPage({ id, signal, show, reload }) {
  if (!id) return show(surveyForm(signal));
  let job = await read(id, signal);
  if (job.workload !== "text") return location.replace(`#/jobs/${id}`);
  const { title = job.label ?? "Survey analysis", sets } = await recall(id);
  const outlet = h("div");

  if (isOpen(job)) {
    const { panel, update } = progress(task("Cancel", () => cancel(id).then(reload), outlet));
    show(h("div.narrow.stack", heading(title, "You can leave this page. The result will wait at this address."), panel, outlet));
    const onChange = ({ stage, progress: done }) => update(STAGES[stage] ?? "Waiting for a worker…", done);
    job = await watch(job, { seconds: 1, signal, onChange });
  }
  if (job.status === "COMPLETED") return show(surveyReport(job, await resultOf(job, signal), { title, sets }, signal));

  const buttons = [task("Retry", async () => go(`survey/${await retry(id)}`), outlet, ".primary"), link("New analysis", "survey")];
  const ending = job.error ? problem(job.error.message, buttons) : empty("Cancelled", "The analysis was stopped before it had a result.", buttons);
  show(h("div.narrow.stack", heading(title), ending, outlet));
}

export default { workload: "text", path: "survey", tab: "Survey", action: "Analyze a survey", render: surveyPage };
