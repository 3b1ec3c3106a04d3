"""`coatcheck smoke`."""

import time
from typing import Annotated

import typer

from coatcheck_cli.options import Key, LocalState, Url
from coatcheck_cli.service import connected
from coatcheck_infra.problem import Problem


def smoke(
    timeout: Annotated[float, typer.Option(min=0, metavar="SECONDS", help="How long the job may take.")] = 300,
    url: Url = None,
    key: Key = None,
    folder: LocalState = None,
) -> None:
    """Check a deployment: run one small job, check its result and delete it."""
    from coatcheck_cli.commands.smoke_jobs import SMOKE_JOBS
    from coatcheck_cli.waiting import follow

    began = time.monotonic()
    with connected(url, key, folder) as service:
        service.client.check_health()
        deployed = service.client.workloads()
        if (trial := next((trial for trial in SMOKE_JOBS if trial.workload in deployed), None)) is None:
            raise Problem("The API answers, but it has neither the text nor the yard workload, so no job was run.")
        # An earlier result would say nothing about this deployment's worker.
        job = follow(service, service.client.submit(trial.workload, trial.request, fresh=True), timeout=timeout)
        if not trial.accepts(job.result):
            raise Problem(f"Job {job.job_id} completed, but its result is not what {trial.workload} should give.")
        service.client.delete(job)  # one that went wrong stays, to be looked at
    print(f"The service works: a {trial.workload} job was run, checked and deleted in {time.monotonic() - began:.1f}s.")
