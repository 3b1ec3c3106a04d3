"""Loads the stage's workloads, and dispatches jobs to them."""

import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from coatcheck import workloads as registry
from coatcheck.jobs.job import Job
from coatcheck.jobs.upkeep.sweeper import Sweeper
from coatcheck.workload import Admission, Workload
from coatcheck_lambdas.wiring import store
from coatcheck_lambdas.wiring.sdk import client

ASSETS_FOLDER = "coatcheck_assets"


@cache
def workloads() -> dict[str, Workload]:
    return registry.load(os.environ["WORKLOADS"].split(","))


def admission(workload: Workload) -> Admission:
    return Admission(assets(workload), is_connected(workload))


def is_connected(workload: Workload) -> bool:
    return workload.name in os.environ.get("CONNECTED_WORKLOADS", "").split(",")


def assets(workload: Workload) -> Path:
    folders = [Path(root, ASSETS_FOLDER, workload.name) for root in sys.path]  # Lambda puts each layer on `sys.path`.
    return next(filter(Path.is_dir, folders), folders[0])


def worker_variable(workload: str) -> str:
    return f"WORKER_{workload.upper().replace('-', '_')}"


def dispatch(job: Job) -> None:
    target = os.environ[worker_variable(job.workload)]
    if ":stateMachine:" not in target:
        client("lambda").invoke(FunctionName=target, InvocationType="Event", Payload=job.event.to_json())
        return
    # The execution is named after the job, so a second dispatch starts nothing.
    with suppress(client("stepfunctions").exceptions.ExecutionAlreadyExists):
        client("stepfunctions").start_execution(
            stateMachineArn=target, name=job.job_id, input=job.event.to_json().decode()
        )


def stop_execution(job: Job) -> None:
    executions = os.environ[worker_variable(job.workload)].replace(":stateMachine:", ":execution:")
    errors = client("stepfunctions").exceptions
    with suppress(errors.ExecutionDoesNotExist, errors.ValidationException):  # The execution has already ended.
        client("stepfunctions").stop_execution(executionArn=f"{executions}:{job.job_id}")


@cache
def sweeper() -> Sweeper:
    return Sweeper(store(), dispatch)
