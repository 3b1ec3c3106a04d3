import { get } from "./api.js";
import { fill, h } from "./dom.js";
import { duration, moment, words } from "./format.js";
import { isOpen, sleep } from "./job.js";
import { recall } from "./memory.js";
import { pages } from "./pages.js";
import { attempt, badge, empty, heading, link, problem, task } from "./widgets.js";

const STATUSES = ["PENDING", "PROCESSING", "COMPLETED", "FAILED", "CANCELLED"];
const PAGE = 25;
const REFRESH_SECONDS = 3;

export async function jobsPage({ query, workloads, signal, show }) {
  const [list, outlet] = [h("div"), h("div")];
  const filter = (name, label, values, text) =>
    h("select", { name, "aria-label": label, onchange }, h("option", { value: "" }, `Any ${name}`), values.map((value) => h("option", { value, selected: value === query.get(name) }, text(value))));
  const more = task("Show more", () => load((wanted += PAGE)), outlet);
  let [wanted, shown, latest] = [PAGE, undefined, 0];

  function onchange({ target }) {
    if (target.value) query.set(target.name, target.value);
    else query.delete(target.name);
    history.replaceState(null, "", `#/jobs?${query}`);
    attempt(more, outlet, () => load((wanted = PAGE)));
  }

  async function load() {
    const turn = ++latest;
    const { jobs, cursor } = await fetchJobs(query, wanted, signal);
    const rows = await Promise.all(jobs.map(row));
    const state = JSON.stringify([jobs, `${query}`]);
    if (turn !== latest || state === shown?.state) return;
    shown = { state, hasOpen: jobs.some(isOpen) };
    more.hidden = !cursor;
    const focused = list.contains(document.activeElement) && document.activeElement.href;
    fill(list, jobs.length ? table(rows) : nothing(query.size > 0));
    if (focused) [...list.querySelectorAll("a")].find(({ href }) => href === focused)?.focus();
  }

  await load();
  const filters = [filter("status", "Status", STATUSES, words), filter("workload", "Workload", [...workloads.keys()], String)];
  show(h("div.stack", heading("Jobs", "Everything you have submitted, newest first.", filters), outlet, list, h("div.actions", more)));
  for (;;) {
    await sleep(REFRESH_SECONDS, signal);
    if (shown.hasOpen && !document.hidden) await load().then(() => fill(outlet), (error) => fill(outlet, problem(error.message)));
  }
}

// A page can be short or empty before the last one.
async function fetchJobs(filters, wanted, signal) {
  const jobs = [];
  let cursor;
  do {
    const query = new URLSearchParams([...filters, ["limit", Math.min(wanted - jobs.length, 100)], ...(cursor ? [["cursor", cursor]] : [])]);
    const page = await get(`jobs?${query}`, signal);
    jobs.push(...page.jobs);
    cursor = page.nextCursor;
  } while (cursor && jobs.length < wanted);
  return { jobs, cursor };
}

function nothing(isFiltered) {
  if (isFiltered) return empty("No jobs match", "Try another status or workload.");
  return empty("No jobs yet", "Jobs from this console, the command line and the API all appear here.", pages[0] && link(pages[0].action, pages[0].path, ".primary"));
}

function table(rows) {
  const names = ["Job", "Status", "Created", "Took"].map((name) => h("th", { scope: "col" }, name));
  return h("div.card.flush", h("table.jobs", h("thead", h("tr", names)), h("tbody", rows)));
}

async function row(job) {
  const detail = job.error?.message ?? (isOpen(job) && job.stage ? `${words(job.stage)}, ${job.progress ?? 0}%` : (await recall(job.jobId)).title || job.label);
  return h(
    "tr",
    h("td", h("a", { href: `#/jobs/${job.jobId}` }, h("b", job.workload), " ", h("code", job.jobId.slice(0, 8))), detail && h("small", detail)),
    h("td", badge(job.status)),
    h("td", h("time", { datetime: job.createdAt }, moment(job.createdAt))),
    h("td", job.duration === undefined ? "" : duration(job.duration)),
  );
}
