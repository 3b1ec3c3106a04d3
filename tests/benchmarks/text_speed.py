"""Times the whole text analysis beside BERTopic, and as the input grows.

usage: python tests/benchmarks/text_speed.py DATA_DIR PEER_PYTHON

DATA_DIR holds cluster_*.jsonl files of `{sentence}`. PEER_PYTHON is the interpreter of an environment with bertopic and
torch. Each figure is the median of runs that take turns.
"""

import compileall
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from types import SimpleNamespace

RUNS = 3


def coatcheck(folder):
    from coatcheck.workloads.text.models import TextRequest
    from coatcheck.workloads.text.runner import run

    job = SimpleNamespace(assets=folder, claude=None, report=lambda *_: None, attach=lambda *_: None)

    def analyze(sentences):
        rows = [{"id": index, "sentence": sentence} for index, sentence in enumerate(sentences)]
        run(TextRequest(survey_title="Feedback", theme="general", baseline=rows), job).to_json()

    return analyze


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


def main(data, peer_python):
    from coatcheck.workloads.text import MODEL
    from coatcheck_infra.bundling import assets

    compileall.compile_dir(Path(assets.__file__).parents[3] / "shared", quiet=1)  # as deployed, and as the peer is
    chance = random.Random(1)
    sets = [
        [json.loads(line)["sentence"] for line in path.open()] for path in sorted(Path(data).glob("cluster_*.jsonl"))
    ]
    mixed = [sentence for sentences in zip(*sets, strict=False) for sentence in sentences]  # each set in equal part
    pool = [sentence for sentences in sets for sentence in sentences]
    # The data has too few sentences, and equal ones are embedded only once, so each gets a number of its own.
    many = [f"{chance.choice(pool)} ({index})" for index in range(50_000)]

    with tempfile.TemporaryDirectory() as folder:
        for name, path in assets.fetch(MODEL).items():
            Path(folder, name).symlink_to(path.resolve())

        def measure(method, *inputs, offline="1"):
            command = [peer_python if method == "bertopic" else sys.executable, __file__, "--child", method, folder]
            environment = os.environ | {"HF_HUB_OFFLINE": offline}
            start = time.perf_counter()
            run = subprocess.run(command, input=json.dumps(inputs), env=environment, capture_output=True, text=True)
            assert run.returncode == 0, run.stderr
            return json.loads(run.stdout.splitlines()[-1]) | {"process": time.perf_counter() - start}

        measure("bertopic", mixed[:100], offline="0")  # downloads its model, and fills its caches
        # Warm follows a run on other sentences of the same number, which compiles all that the peer compiles.
        for label, figure, inputs in (
            ("cold, 700", "process", [mixed[:700]]),
            ("warm, 3,000", "last", [mixed[3000:6000], mixed[:3000]]),
        ):
            runs = [[measure(method, *inputs)[figure] for method in ("coatcheck", "bertopic")] for _ in range(RUNS)]
            ours, theirs = map(median, zip(*runs, strict=True))
            print(f"{label}: {ours:.2f} s, BERTopic {theirs:.2f} s: {theirs / ours:.2f} times as fast", flush=True)

        small, large = (measure("coatcheck", mixed[:100], many[:size]) for size in (5000, 50_000))
        print(f"50,000: {large['last']:.1f} s, {large['last'] / small['last']:.1f} times the time of 5,000")
        print(f"50,000: {large['megabytes']:.0f} MB at the peak")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    child(*sys.argv[2:]) if sys.argv[1] == "--child" else main(*sys.argv[1:])
