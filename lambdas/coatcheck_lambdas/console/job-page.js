import { fill, h } from "./dom.js";
import { duration, moment, words } from "./format.js";
import { cancel, erase, isOpen, read, resultOf, retry, watch } from "./job.js";
import { pages } from "./pages.js";
import { badge, facts, go, heading, link, problem, task } from "./widgets.js";

const MAX_SHOWN_CHARACTERS = 100_000;

export async function jobPage({ id, signal, show, reload }) {
  const [summary, outlet] = [h("div"), h("div")];
  let job = await read(id, signal);

  async function remove() {
    if (!confirm("Delete this job, with its input and its result? This cannot be undone.")) return;
    await erase(id);
    go("jobs");
  }

  const draw = (...below) => {
    const report = job.status === "COMPLETED" && pages.find(({ workload }) => workload === job.workload)?.path;
    const buttons = [
      task("Delete", remove, outlet, ".danger"),
      isOpen(job) && task("Cancel", () => cancel(id).then(reload), outlet),
      ["FAILED", "CANCELLED"].includes(job.status) && task("Retry", async () => go(`jobs/${await retry(id)}`), outlet, ".primary"),
      report && link("Open the report", `${report}/${id}`, ".primary"),
    ];
    const back = h("a.back", { href: "#/jobs" }, "← All jobs");
    show(h("div.stack", back, heading(`${words(job.workload)} job`, h("code", id), buttons), outlet, fill(summary, times(job)), below));
  };

  if (isOpen(job)) {
    draw();
    job = await watch(job, { seconds: 2, signal, onChange: (latest) => fill(summary, times(latest)) });
  }
  if (job.status !== "COMPLETED") return draw(job.error && problem([h("b", job.error.type), " ", job.error.message]));
  const json = JSON.stringify(await resultOf(job, signal), null, 2);
  const text = json.length > MAX_SHOWN_CHARACTERS ? `${json.slice(0, MAX_SHOWN_CHARACTERS)}\n… The API gives the rest.` : json;
  draw(h("section.card.stack", h("h2", "Result"), h("pre", { tabindex: 0 }, text)));
}

function times(job) {
  const at = (time) => time && moment(time);
  return facts([
    ["Status", badge(job.status)],
    ["Stage", isOpen(job) && job.stage && `${words(job.stage)}, ${job.progress ?? 0}%`],
    ["Attempts", job.attempts],
    ["Took", job.duration !== undefined && duration(job.duration)],
    ["Retry of", job.retryOf && h("a", { href: `#/jobs/${job.retryOf}` }, h("code", job.retryOf.slice(0, 8)))],
    ["Created", at(job.createdAt)],
    ["Started", at(job.startedAt)],
    ["Ended", at(job.completedAt ?? job.failedAt ?? job.cancelledAt)],
    ["Kept until", at(job.expiresAt)],
  ], ".card.times");
}
