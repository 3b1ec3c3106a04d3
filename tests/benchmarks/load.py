"""32 clients submit text jobs and poll them, on the local stack with its worker concurrency of 2.

usage: python tests/benchmarks/load.py [JOBS_PER_CLIENT]
"""

import json
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import bench  # noqa: F401
from coatcheck_cli.workloads.text.demo import SURVEY
from live import ENDED, Stack

CLIENTS = 32
PATIENCE = 900


def client(stack, jobs):
    seen, give_up = Counter(), time.monotonic() + PATIENCE
    with stack.client(stack.key) as http:
        for _ in range(jobs):
            reply = http.post("/jobs", json=json.loads(SURVEY.read_text()), headers={"Cache-Control": "no-cache"})
            while reply.is_success and reply.json()["status"] not in ENDED and time.monotonic() < give_up:
                seen[f"HTTP {reply.status_code}"] += 1
                time.sleep(int(reply.headers["Retry-After"]))
                reply = http.get(reply.json()["statusUrl"])
            seen.update([f"HTTP {reply.status_code}", reply.json().get("status", "no status")])
    return seen


if __name__ == "__main__":
    jobs = int(sys.argv[1]) if sys.argv[1:] else 5
    with tempfile.TemporaryDirectory() as state, Stack(state) as stack, ThreadPoolExecutor(CLIENTS) as pool:
        report = sum(pool.map(client, [stack] * CLIENTS, [jobs] * CLIENTS), Counter())
    print(*(f"{name:16}{count:6}" for name, count in sorted(report.items())), sep="\n")
    sys.exit(report["COMPLETED"] != CLIENTS * jobs)
