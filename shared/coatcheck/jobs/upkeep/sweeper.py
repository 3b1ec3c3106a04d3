"""Dispatches overdue jobs again when an event was lost or an attempt died, and fails them at their deadline."""

import logging
from collections.abc import Callable
from dataclasses import dataclass

from coatcheck.jobs import transitions
from coatcheck.jobs.job import Job
from coatcheck.jobs.store import JobStore
from coatcheck.jobs.transitions import Refused
from coatcheck.logs import without_text

log = logging.getLogger(__name__)

_SPARE_SECONDS = 10


@dataclass(frozen=True)
class Sweeper:
    store: JobStore
    dispatch: Callable[[Job], None]

    def sweep(self, seconds_left: Callable[[], float]) -> list[tuple[str, str]]:
        """Return the workload and outcome of each job swept. If time runs out, the next sweep starts with the rest."""
        swept = []
        for job_id, workload in self.store.due(self.store.now()):
            if seconds_left() < _SPARE_SECONDS:
                break
            try:
                outcome = self._sweep_job(job_id)
                log.info("Swept: %s", outcome, extra={"job_id": job_id})
            except Exception as error:
                outcome = "error"
                log.error("The job could not be swept", extra={"job_id": job_id, **without_text(error)})
            swept.append((workload, outcome))
        return swept

    def _sweep_job(self, job_id: str) -> str:
        try:
            job = self.store.existing(job_id)  # The index may lag, so read the job itself.
            job = self.store.change(job, lambda job: transitions.sweep(job, self.store.now()))
        except Refused:
            return "skipped"
        if not job.is_open:
            return "failed"
        self.dispatch(job)
        return "started" if job.terms.delay and job.dispatches == 2 else "dispatched"
