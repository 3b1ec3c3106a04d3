"""Scores the text analysis against people's labels. docs/benchmarks.md has the method and the data's sources.

usage: python tests/benchmarks/text_quality.py DATA_DIR [comments] [sentences] [sentiment]

DATA_DIR holds JSON Lines files:
  comments_*.jsonl                              {comment, themes}
  cluster_*.jsonl                               {id, sentence, label}
  cases.jsonl                                   {dataset, size, ids}, samples of the cluster files
  sentiment_*.jsonl, unseen_sentiment.jsonl     {sentence, label}
"""

import sys
from collections import defaultdict
from pathlib import Path
from statistics import mean

from agreement import adjusted_mutual_information, flipped, jaccard, kappa, macro_f1
from analysis import analyze, comments_in, exported, labelled, read_rows

COMMENTS = 800


def comments(data):
    scores = []
    for path in sorted(data.glob("comments_*.jsonl")):
        rows = read_rows(path)[:COMMENTS]
        kept = {number for number in range(len(rows)) if number % 33}
        topics, again = _topics(rows, range(len(rows))), _topics(rows, sorted(kept))
        agreement = mean(_agreement(theme, topics, len(rows)) for theme in labelled(rows).values())
        stability = mean(max(jaccard(topic & kept, other) for other in again) for topic in topics[:10])
        scores.append((agreement, len(topics), stability))
        print("{}: kappa {:.3f}, {} topics, stability {:.3f}".format(path.stem, *scores[-1]), flush=True)
    print("mean: kappa {:.3f}, {:.0f} topics, stability {:.3f}".format(*map(mean, zip(*scores, strict=True))))


def _topics(rows, numbers):
    result, _ = analyze({number: rows[number]["comment"] for number in numbers}, split=True)
    return [comments_in(cluster) for cluster in result.clusters]


def _agreement(theme, topics, count):
    """Up to three topics are matched to the theme on half of the comments, and scored on the other half."""
    matching, scoring = set(range(0, count, 2)), set(range(1, count, 2))
    found = set()
    for _ in range(3):
        wider = max((found | topic for topic in topics), key=lambda union: kappa(theme, union, matching))
        if kappa(theme, wider, matching) > kappa(theme, found, matching):
            found = wider
    return kappa(theme, found, scoring)


def sentences(data):
    by_id = {row["id"]: row for path in data.glob("cluster_*.jsonl") for row in read_rows(path)}
    scores = defaultdict(list)
    for case in read_rows(data / "cases.jsonl"):
        rows = [by_id[id] for id in case["ids"]]
        found = exported([row["sentence"] for row in rows], "cluster")
        scores[case["dataset"], case["size"]].append(adjusted_mutual_information([row["label"] for row in rows], found))
    for (dataset, size), own in scores.items():
        print(f"{dataset} {size}: AMI {mean(own):.3f}")
    print(f"mean: AMI {mean(map(mean, scores.values())):.3f}")


def sentiment(data):
    held_out = [read_rows(path)[::5] for path in sorted(data.glob("sentiment_*.jsonl"))]
    for name, surveys in {"held out": held_out, "other domains": [read_rows(data / "unseen_sentiment.jsonl")]}.items():
        truth = [row["label"] for rows in surveys for row in rows]
        found = [label for rows in surveys for label in exported([row["sentence"] for row in rows], "sentiment")]
        print(f"{name}: macro-F1 {macro_f1(truth, found):.3f}, {flipped(truth, found):.1%} flipped")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    parts = {"comments": comments, "sentences": sentences, "sentiment": sentiment}
    for part in sys.argv[2:] or parts:
        parts[part](Path(sys.argv[1]))
