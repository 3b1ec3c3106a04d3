// Signs in, and shows the page that the address's fragment names.

import { get, key } from "./api.js";
import { fill, h } from "./dom.js";
import { jobPage } from "./job-page.js";
import { jobsPage } from "./jobs-page.js";
import { forgetAll } from "./memory.js";
import { pages } from "./pages.js";
import { button, field, heading, link, problem } from "./widgets.js";

const LOADING_AFTER_MS = 300;
const TABS = [...pages, { path: "jobs", tab: "Jobs", render: (page) => (page.id ? jobPage(page) : jobsPage(page)) }];
const [main, nav, signOut] = ["main", "nav", "#sign-out"].map((selector) => document.querySelector(selector));
let leaving = new AbortController();
let workloads;

async function render(refusal) {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const show = (...children) => signal.aborted || present(children);
  takeKeyFromAddress();
  nav.hidden = signOut.hidden = !key.get();
  if (!key.get()) return show(signInForm(refusal));

  // The old page stays for a moment, so that a quick change does not flash.
  main.inert = true;
  setTimeout(() => signal.aborted || (main.inert && present(h("p.loading", { role: "status" }, "Loading…"))), LOADING_AFTER_MS);
  try {
    workloads ??= new Map((await get("workloads", signal)).workloads.map((workload) => [workload.name, workload]));
    const [, wanted, id, query] = location.hash.match(/^#\/(\w+)(?:\/([\w-]+))?(?:\?(.*))?$/) ?? [];
    await openTab(wanted).render({ id, query: new URLSearchParams(query), workloads, signal, show, reload });
  } catch (error) {
    if (error.status === 404) show(heading("Job not found", "It was deleted, has expired or is another tenant’s."), link("See all jobs", "jobs"));
    else show(heading("Something went wrong"), problem(error.message, button("Try again", reload)));
  }
}

const reload = () => render();

function present(children) {
  main.inert = false;
  const title = fill(main, children).querySelector("h1");
  if (!title) return;
  document.title = `${title.textContent} · Coatcheck`;
  title.focus({ preventScroll: true }); // This tells a screen reader that the page has changed.
  scrollTo(0, 0);
}

function openTab(path) {
  const current = TABS.find((tab) => tab.path === path) ?? TABS[0];
  for (const link of nav.children) link.ariaCurrent = link.hash === `#/${current.path}` ? "page" : null;
  return current;
}

function takeKeyFromAddress() {
  const given = new URLSearchParams(location.hash.slice(1)).get("key");
  if (given === null) return;
  history.replaceState(null, "", location.pathname);
  if (/^[!-~]+$/.test(given)) key.set(given);
  workloads = undefined;
}

function signInForm(refusal) {
  const input = h("input", { type: "password", required: true, pattern: "\\s*[!-~]+\\s*", autocomplete: "off", placeholder: "cc_…" });
  const onsubmit = (event) => {
    event.preventDefault();
    key.set(input.value.trim());
    render();
  };
  return h(
    "form.card.stack.sign-in",
    { onsubmit },
    heading("Sign in", ["Paste your API key, or open the link that ", h("code", "coatcheck up"), " prints."]),
    field("API key", input),
    refusal && problem(refusal),
    h("button.primary", "Sign in"),
    h("small", "The key stays in this browser until you sign out."),
  );
}

function leave(refusal) {
  key.forget();
  workloads = undefined;
  render(refusal);
}

fill(nav, TABS.map(({ path, tab }) => h("a", { href: `#/${path}` }, tab)));
signOut.onclick = () => forgetAll().then(() => leave());
addEventListener("keyrefused", () => leave("That key is wrong or was revoked."));
addEventListener("hashchange", reload);
render();
