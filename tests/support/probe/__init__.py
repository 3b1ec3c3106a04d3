"""A workload for tests only. It does as it is told, and misbehaves on request."""

import operator
from typing import Literal

from pydantic import Field

from coatcheck.model import Model
from coatcheck.workload import Workload


class ProbeRequest(Model):
    action: Literal[
        "echo", "crash", "crash_once", "hang", "raise", "refuse", "second_best", "look_around", "trespass"
    ] = "echo"
    text: str = ""
    repeat: int = 1
    numbers: tuple[float, ...] = ()
    seconds: float = 0
    files: tuple[tuple[str, str], ...] = Field((), exclude_if=operator.not_)
    """To attach, as names and Latin-1 text."""


class ProbeResult(Model):
    text: str
    numbers: tuple[float, ...]
    run: str
    """Differs on every run, which shows whose result was kept."""


WORKLOAD = Workload(
    name="probe",
    description="Does as it is told.",
    request=ProbeRequest,
    result=ProbeResult,
    runner="probe.runner:run",
    memory_mb=128,
    timeout_seconds=6,
)
