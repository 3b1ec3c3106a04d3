import { post, reach } from "./api.js";
import { fill, h } from "./dom.js";
import { cancel, isOpen, read, resultOf, retry, watch } from "./job.js";
import { keep, recall } from "./memory.js";
import { actions, go, heading, problem, progress, task } from "./widgets.js";
import { yardForm } from "./yard-form.js";
import { yardResult } from "./yard-result.js";

const POLL_SECONDS = 2;
const TIMEOUT_SECONDS = 120;
const STARTING = "Starting analysis...";
const STAGES = { analyzing: "Analyzing your yard...", matching: "Finding perfect plants for your zone..." };
const TOO_LONG = "Analysis is taking longer than expected. Please try again.";

async function yardPage({ id, workloads, signal, show, reload }) {
  const [job, entered] = id ? await Promise.all([read(id, signal), recall(id)]) : [undefined, {}];
  if (job && job.workload !== "yard") return location.replace(`#/jobs/${id}`);
  const showResult = async (done) => show(yardResult(await resultOf(done, signal), entered, signal));
  if (job?.status === "COMPLETED") return showResult(job);

  const [status, outlet] = [h("div"), h("div")];
  const takesPhotos = workloads.get("yard").connected;
  const { form, controls } = yardForm({ entered, takesPhotos, signal, onSubmit: start });
  const lead = `${takesPhotos ? "Show us your yard" : "Describe your yard"}, and get plants that will live there.`;
  show(h("div.narrow.stack", heading("Find plants for your yard", lead), status, outlet, form));

  function busy(onCancel) {
    const { panel, update } = progress(task("Cancel", onCancel, outlet));
    controls.disabled = true;
    fill(status, panel).scrollIntoView({ block: "nearest" });
    update(STARTING);
    return update;
  }

  function idle(...message) {
    controls.disabled = false;
    fill(status, message).scrollIntoView({ block: "nearest" });
  }

  async function start(values) {
    const stop = new AbortController();
    busy(() => stop.abort());
    const uploading = AbortSignal.any([signal, stop.signal]);
    try {
      const { photo, conditions, zipCode, avoidToxic } = values;
      const subject = photo ? { photoKey: await upload(photo, uploading) } : { conditions };
      // This request is never aborted, because we need its job id to cancel the job.
      const started = await post("api/v1/analyses", { ...subject, zipCode, avoidToxic });
      await keep(started.id, values);
      if (stop.signal.aborted) await cancel(started.id);
      if (!signal.aborted) go(`yard/${started.id}`);
    } catch (error) {
      const again = error.mayPass && task("Retry", () => form.requestSubmit(), outlet, ".primary");
      idle(!uploading.aborted && problem(error.message.replace(/^zipCode/, "The ZIP code"), again));
    }
  }

  if (!job) return;
  const retryButton = task("Retry", async () => {
    await cancel(id); // After a timeout the job is still open, or may have completed.
    if ((await read(id, signal)).status === "COMPLETED") reload();
    else go(`yard/${await retry(id)}`);
  }, outlet, ".primary");

  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(), TIMEOUT_SECONDS * 1000);
  try {
    const update = isOpen(job) && busy(() => cancel(id).then(reload));
    const onChange = ({ status: state, stage, progress: done }) => update(state === "PENDING" ? STARTING : (STAGES[stage] ?? STAGES.analyzing), done);
    const ended = await watch(job, { seconds: POLL_SECONDS, signal: AbortSignal.any([signal, timeout.signal]), onChange });
    if (ended.status === "COMPLETED") await showResult(ended);
    else if (ended.error) idle(problem(ended.error.message, retryButton));
    else idle(h("div.card.progress", h("p", { role: "status" }, "The analysis was cancelled."), actions(retryButton)));
  } catch (error) {
    idle(problem(timeout.signal.aborted ? TOO_LONG : error.message, retryButton));
  } finally {
    clearTimeout(timer);
  }
}

async function upload(photo, signal) {
  // Some browsers give a HEIC no type. The worker goes by the content anyway.
  const request = { contentType: photo.type || "image/heic", contentLength: photo.size };
  const offer = await post("api/v1/upload-url", request, signal);
  await reach(offer.uploadUrl, { method: "PUT", headers: offer.headers, body: photo, signal });
  return offer.photoKey;
}

export default { workload: "yard", path: "yard", tab: "Yard", action: "Plan a yard", render: yardPage };
