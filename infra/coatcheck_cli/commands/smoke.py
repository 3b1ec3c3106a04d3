"""`coatcheck smoke`."""

import time
from typing import Annotated

import typer

from coatcheck_cli.options import Key, LocalState, Url
from coatcheck_cli.service import connected
from coatcheck_cli.workloads import PLUGINS
from coatcheck_infra.problem import Problem

_JOBS = {name: plugin.smoke_job for name, plugin in PLUGINS.items() if plugin.smoke_job}


def smoke(
    timeout: Annotated[float, typer.Option(min=0, metavar="SECONDS", help="How long the job may take.")] = 300,
    url: Url = None,
    key: Key = None,
    folder: LocalState = None,
) -> None:
    """Check a deployment: run one small job, check its result and delete it."""
    from coatcheck_cli.waiting import follow

    began = time.monotonic()
    with connected(url, key, folder) as service:
        service.client.check_health()
        deployed = service.client.workloads()
        if (workload := next((name for name in _JOBS if name in deployed), None)) is None:
            raise Problem(f"The API answers, but it has no {' or '.join(_JOBS)} workload, so no job was run.")
        # A cached result would say nothing about this deployment's worker.
        job = follow(service, service.client.submit(workload, _JOBS[workload].request, fresh=True), timeout=timeout)
        if not _JOBS[workload].accepts(job.result):
            raise Problem(f"Job {job.job_id} completed, but its result is not what {workload} should give.")
        service.client.delete(job)  # A job that went wrong is kept, so that it can be looked at.
    print(f"The service works: a {workload} job was run, checked and deleted in {time.monotonic() - began:.1f}s.")
