"""What a workload declares, and what its runner may ask of the job that it runs."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal, Protocol

from coatcheck.claude import Claude
from coatcheck.model import Model, Options

Source = Literal["built-in", "imported"]
"""Of reference rows: those that each deploy loads, and those that an operator does."""


class PermanentError(Exception):
    """Ends the job as FAILED at once. Clients see the message; any other exception is retried and stays hidden."""

    def __init__(self, type: str, message: str, *, retriable: bool = False) -> None:
        super().__init__(message)
        self.type = type
        self.message = message
        self.retriable = retriable


class RunningJob(Protocol):
    @property
    def assets(self) -> Path:
        """The folder that holds the files which the workload declared as `assets`."""

    @property
    def claude(self) -> Claude | None:
        """None unless the stage has set Claude up, and for this workload."""

    def report(self, stage: str, progress: int | None = None) -> None:
        """Show progress, from 0 to 100. Cheap to call often. Raises if the job was stopped: let that pass."""

    def upload(self) -> bytes | None:
        """The file that the request named, or None if it cannot be had."""

    def reference(self, source: Source) -> list[dict[str, Any]]:
        """The workload's reference rows, from the table."""

    def attach(self, name: str, content: bytes) -> None:
        """Keep a file beside the result."""

    def do_not_cache(self) -> None:
        """For a result that is second best, so that an equal request runs again."""

    def seconds_left(self) -> float:
        """The time until this attempt is killed."""


@dataclass(frozen=True)
class Download:
    url: str
    sha256: str


@dataclass(frozen=True)
class Assets:
    """Files that are fetched at build time and shipped with the worker."""

    files: dict[str, Download]
    folder_variable: str
    """An environment variable that may name a folder to take the files from instead."""
    for_admission: bool = False
    """Ship them with the proxy too."""
    without: str | None = None
    """What follows if they cannot be had. With this, the build warns and goes on."""


@dataclass(frozen=True)
class Admission:
    """What a workload may know when it decides on a request."""

    assets: Path
    is_connected: bool
    """Whether the stage has set up the outside service that the workload calls, such as Claude."""


@dataclass(frozen=True)
class Uploads:
    """Lets a client put a file in the bucket, and name it in a request."""

    prefix: str
    field: str
    """The request's attribute that holds the upload's key."""
    extensions: Mapping[str, str]
    """By each media type that is allowed."""
    max_bytes: int


@dataclass(frozen=True)
class Files:
    """Lets a client send a file in place of the JSON request."""

    media_types: tuple[str, ...]
    options: type[Model]
    """Read from the query string."""
    reader: str
    """`module:function`, which makes the request from the bytes and the options. It runs in the proxy."""


class WorkloadSettings(Options):
    """The base of a workload's own stage settings. Every field needs a default."""

    LOCAL: ClassVar[Mapping[str, Any]] = {}
    """The values that the local stage starts from."""

    @property
    def missing(self) -> str | None:
        """The settings that the workload cannot run without. A stage that lacks them leaves the workload out."""
        return None

    @property
    def is_connected(self) -> bool:
        """Whether these settings connect the workload to an outside service."""
        return False


@dataclass(frozen=True, kw_only=True)
class Workload:
    name: str
    description: str
    request: type[Model]
    result: type[Model]
    runner: str | None
    """`module:function`, called with the request and a RunningJob. A string, so that only the worker imports it.
    None if a state machine runs the jobs."""
    memory_mb: int = 512
    timeout_seconds: int = 60
    retries: int = 2
    max_event_age_seconds: int = 3600
    """How long Lambda keeps an event that has not succeeded. The job's deadline follows from it."""
    cacheable: bool = False
    """An equal request of the same tenant gets a copy of the result, until the code or the settings change."""
    keep_days: int | None = None
    """Caps the stage's retention."""
    requirements: Path | None = None
    """A file that pins every package which the worker needs beyond the shared layer."""
    omit: tuple[str, ...] = ()
    """Patterns for files of those packages that are never used, to stay within Lambda's size limit."""
    assets: Assets | None = None
    files: Files | None = None
    uploads: Uploads | None = None
    admit: Callable[[Any, Admission], Model] = lambda request, stage: request
    """Runs at the submit, so it must be quick. Returns the request to store, or raises an ApiError."""
    label: Callable[[Any], str | None] = lambda request: None
    """Says what a job is about, in lists of jobs. A client's Job-Label header outranks it."""
    note_ignored: Callable[[Any, list[str]], Model] = lambda request, names: request
    """Given the query parameters that had no effect, returns a request whose result will say so."""
    identity: Callable[[Any], str] | None = None
    """Names what a request is about. Each such thing has at most one open or completed job."""
    not_before: Callable[[Any], float] = lambda request: 0
    """The job stays PENDING until this time, which must be within hours."""
    reference: Callable[[], Mapping[str, Model]] | None = None
    """Rows, by name, that each deploy loads into the table."""
    estimate_seconds: Callable[[Any], float] = lambda request: 5.0

    # Like `runner`, these point at code by name, so that only the process which needs it imports it.
    routes: str | None = None
    """`module:name` of a `Router` with routes of its own."""
    console: str | None = None
    """`package:path` of the JavaScript module that is its page in the console. The files beside it are served too."""
    construct: str | None = None
    """`module:class` of the CDK construct that runs its jobs and has its alarms, in place of a plain worker."""
    settings: str | None = None
    """`module:class` of its `WorkloadSettings`. A stage gives them under the workload's name."""
    simulator: str | None = None
    """`module:function`, a context manager that stands in for its outside service on the local stack."""
    report: str | None = None
    """`module:function`, which prints its result on a terminal."""
    transient_items: tuple[str, ...] = ()
    """Kinds of table item that belong to its running executions, and that the local stack does not save."""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9-]{0,31}", self.name):
            raise ValueError(f"workload name {self.name!r} must be 1 to 32 lower-case letters, digits or hyphens")
        if self.cacheable and (self.uploads or self.reference or not self.runner):
            raise ValueError(f"workload {self.name}: to be cacheable, it needs a runner that reads only the request")
        lambda_limits = {
            "memory_mb": (128, 10_240),
            "timeout_seconds": (1, 900 if self.runner else 21_600),
            "retries": (0, 2),
            "max_event_age_seconds": (60, 21_600),
        }
        for field, (low, high) in lambda_limits.items():
            if not low <= getattr(self, field) <= high:
                raise ValueError(f"workload {self.name}: Lambda needs {field} between {low} and {high}")
