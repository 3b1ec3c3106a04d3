import { h, markdown } from "./dom.js";
import { count, day, number, percent, words } from "./format.js";
import { fileOf } from "./job.js";
import { answerLists } from "./survey-answers.js";
import { button, empty, facts, heading, link, notes, task } from "./widgets.js";

const SENTIMENTS = ["negative", "neutral", "positive"];
const DOWNLOADS = [
  ["export.csv", "Download CSV", "topics.csv"],
  ["report.xlsx", "Download workbook", "report.xlsx"],
  ["report.html", "Download report", "report.html"],
];

export function surveyReport(job, result, { title, sets }, signal) {
  const { clusters, totals } = result;
  const isComparison = clusters.some((cluster) => cluster.change);
  const names = result.setNames ?? { baseline: "baseline", comparison: "comparison" };
  const outlet = h("div");
  const longest = Math.max(...clusters.flatMap(({ share, change }) => (change ? [change.baselineShare, change.comparisonShare] : share)));
  const listAnswers = answerLists(job, isComparison && names, signal);
  const topics = clusters.map((cluster, index) => topic(cluster, index, longest, listAnswers, names));
  const mostly = (sentiment) => number(clusters.filter((cluster) => cluster.sentiment === sentiment).length);
  const writer = result.writtenBy === "extractive" ? "Titles and insights use the answers’ own words" : `Titles and insights by ${result.writtenBy}`;

  async function download(name, ending) {
    const href = URL.createObjectURL(await fileOf(job.jobId, name, signal));
    signal.addEventListener("abort", () => URL.revokeObjectURL(href));
    h("a", { href, download: `${title.replace(/\.\w{2,4}$/, "")} ${ending}` }).click();
  }

  // A job from before the reports has only its export.
  const offered = DOWNLOADS.filter(([name]) => name === "export.csv" || job.files?.some((file) => file.name === name));
  const downloads = offered.map(([name, label, ending], place) => task(label, () => download(name, ending), outlet, place === offered.length - 1 ? ".primary" : ""));

  const figures = [
    ["Comments", number(totals.comments)],
    ["Topics", number(clusters.length)],
    isComparison
      ? ["Topics that changed", number(clusters.filter(({ change }) => change.significant || change.sentimentSignificant).length)]
      : ["Negative topics", mostly("negative")],
    ["Comments in no topic", number(result.unassigned.length)],
  ];
  const named = sets ?? result.setNames;
  const compared = named ? `${named.baseline} (baseline) against ${named.comparison} (comparison)` : "What changed";
  const legend = h("ul.legend", SENTIMENTS.map((name) => h("li", h(`i.swatch.${name}`), words(name))));
  return h(
    "div.stack",
    heading(title, `${day(job.completedAt)} · ${writer}`, link("New analysis", "survey"), button("Print", () => print()), ...downloads),
    outlet,
    result.summary?.length > 0 && h("section.card.stack", h("h2", "Summary"), h("ul.findings", result.summary.map((text) => h("li", markdown(text))))),
    notes(result.notes),
    facts(figures, ".card.figures"),
    result.groups.length > 0 && overview(result, topics),
    clusters.length
      ? h("section.card.topics", h("header", h("h2", isComparison ? compared : "What people say"), legend), h("ol", topics.map((each) => h("li", each))))
      : empty("No topics found", "These answers are too few or too different to form a topic. Try again with more."),
    h(
      "p.footnote",
      `Shares are of those who answered${isComparison ? " in each set" : ""}, and a comment can raise several topics. `,
      `Left out: ${count(totals.nonAnswers, "non-answer")} and ${count(totals.oneOffs, "one-off")}.`,
      isComparison && " A change is marked when it is significant at 5% (Fisher’s exact test, corrected for the number of topics). Small sets show only large changes.",
    ),
  );
}

function overview({ groups, clusters }, topics) {
  const jump = (index) => {
    topics[index].open = true;
    topics[index].firstChild.focus();
    topics[index].scrollIntoView({ block: "start" });
  };
  const items = groups.map((group) =>
    h("li", h("h3", group.title, h("small", ` ${count(group.size, "comment")}`)), group.clusters.map((index) => button(clusters[index].title, () => jump(index), ".chip"))),
  );
  return h("details.card.overview", h("summary", h("h2", `Overview in ${count(groups.length, "theme")}`)), h("ul", items));
}

function topic(cluster, index, longest, listAnswers, names) {
  const { change } = cluster;
  const bars = change
    ? ["baseline", "comparison"].map((set) => bar(change[`${set}SentimentCounts`], change[`${set}Share`], longest, names[set]))
    : bar(cluster.sentimentCounts, cluster.share, longest);
  const insights = change ? { Differences: cluster.keyDifferences, Similarities: cluster.keySimilarities } : { Insights: cluster.keyInsights };
  const insightLists = () =>
    Object.entries(insights).map(([name, texts]) => texts.length > 0 && [h("h4", name), h("ul.insights", texts.map((text) => h("li", markdown(text))))]);
  const answers = h("div.screen-only");
  const details = h(
    "details.topic",
    h("summary", h("span.rank", index + 1), h("div.name", h("h3", { dir: "auto" }, cluster.title), change && marks(change, names)), h("div.bars", bars)),
    h("div.inside", h("div", insightLists(), h("p.split", SENTIMENTS.map((name) => h("span", h(`i.swatch.${name}`), `${number(cluster.sentimentCounts[name])} ${name}`)))), answers),
  );
  details.addEventListener("toggle", () => listAnswers(answers, index), { once: true });
  return details;
}

function marks(change, names) {
  const points = (Math.abs(change.comparisonShare - change.baselineShare) * 100).toFixed(1);
  const way = change.comparisonShare > change.baselineShare ? "▲ Up" : "▼ Down";
  return [
    change.significant && h("span.badge.changed", `${way} ${points} points`),
    change.sentimentSignificant && h("span.badge.changed", "◆ Sentiment shifted"),
    change.onlyIn && h("span.badge", `Only in ${names[change.onlyIn]}`),
  ];
}

function bar(counts, share, longest, label) {
  const parts = SENTIMENTS.filter((name) => counts[name]);
  const size = parts.reduce((sum, name) => sum + counts[name], 0);
  const spoken = parts.map((name) => `${counts[name]} ${name}`).join(", ") || "No comments";
  const segments = parts.map((name) => h(`i.${name}`, { style: { flexGrow: counts[name] } }));
  return h(
    "div.bar",
    label && h("small.set", label),
    h("div.track", h("div", { role: "img", "aria-label": spoken, title: spoken, style: { width: `${(100 * share) / longest}%` } }, segments)),
    h("b", percent(share)),
    h("small.size", number(size)),
  );
}
