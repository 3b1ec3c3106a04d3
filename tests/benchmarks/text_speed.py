"""Times the whole text analysis, with splitting, beside BERTopic on the same passages, and as the input grows.

usage: python tests/benchmarks/text_speed.py SURVEY_CSV PEER_PYTHON

SURVEY_CSV is pxtextmining's NHS survey, with the comments in COLUMN. PEER_PYTHON is the interpreter of an environment
with bertopic and torch. Each figure is the median of runs that take turns.
"""

import compileall
import csv
import json
import os
import random
import re
import resource
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

RUNS = 3
COLUMN = "FFT answer"


def coatcheck(folder):
    from analysis import analyze

    return lambda comments: analyze(dict(enumerate(comments)), folder, split=True)[0].to_json()


def bertopic(folder):
    from bertopic import BERTopic
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    return lambda sentences: BERTopic(embedding_model=model).fit_transform(sentences)


def child(method, folder):
    """Analyze each list of sentences on standard input, and report on the last."""
    analyze = {"coatcheck": coatcheck, "bertopic": bertopic}[method](Path(folder))
    for sentences in json.load(sys.stdin):
        start = time.perf_counter()
        analyze(sentences)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024  # Linux counts in KiB
    print(json.dumps({"last": time.perf_counter() - start, "megabytes": peak}))


def passages_of(comments):
    """What Coatcheck makes of the comments, which the peer is given ready."""
    from coatcheck.workloads.text.reading.passages import read_passages
    from coatcheck.workloads.text.reading.rows import Comment, Row

    rows = [Row(Comment("baseline", str(id)), text, {}) for id, text in enumerate(comments)]
    return [found.text for passage in read_passages(rows, split=True).passages for found in passage.occurrences]


def main(survey, peer_python):
    from analysis import model_folder

    compileall.compile_dir(Path(__file__).parents[2] / "shared", quiet=1)  # The deployed code and the peer are too.
    chance = random.Random(1)
    with Path(survey).open(encoding="utf-8-sig", newline="") as file:
        comments = [row[COLUMN] for row in csv.DictReader(file) if passages_of([row[COLUMN]])]
    chance.shuffle(comments)

    def measure(method, *inputs, offline="1"):
        is_peer = method == "bertopic"
        command = [peer_python if is_peer else sys.executable, __file__, "--child", method, model_folder()]
        given = json.dumps(list(map(passages_of, inputs)) if is_peer else inputs)
        start = time.perf_counter()
        run = subprocess.run(
            command, input=given, env=os.environ | {"HF_HUB_OFFLINE": offline}, capture_output=True, text=True
        )
        assert run.returncode == 0, run.stderr
        return json.loads(run.stdout.splitlines()[-1]) | {"process": time.perf_counter() - start}

    measure("bertopic", comments[:100], offline="0")  # This downloads its model, and fills its caches.
    # A warm run follows one of the same size, so that the peer has compiled all that it compiles.
    for label, figure, inputs in (
        ("cold, 700", "process", [comments[:700]]),
        ("warm, 3,000", "last", [comments[-3000:], comments[:3000]]),
    ):
        runs = [[measure(method, *inputs)[figure] for method in ("coatcheck", "bertopic")] for _ in range(RUNS)]
        ours, theirs = map(median, zip(*runs, strict=True))
        print(f"{label}: {ours:.2f} s, BERTopic {theirs:.2f} s: {theirs / ours:.2f} times as fast", flush=True)

    # Equal passages are encoded only once, so a number ends each. They pass the limit of passages.
    pairs = (" ".join(chance.choices(comments, k=2)) for _ in range(50_000))
    many = [re.sub(r"\b(?=[.,!]|$)", f" {index}", text) for index, text in enumerate(pairs)]
    small, large = (measure("coatcheck", comments[:100], many[:size]) for size in (5000, 50_000))
    print(f"50,000: {large['last']:.1f} s, {large['last'] / small['last']:.1f} times the time of 5,000")
    print(f"50,000: {large['megabytes']:.0f} MB at the peak")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    child(*sys.argv[2:]) if sys.argv[1] == "--child" else main(*sys.argv[1:])
