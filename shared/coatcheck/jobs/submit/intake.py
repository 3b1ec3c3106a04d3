"""Stores and dispatches new jobs. A job that is returned will end, and an exception means that no job will run."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from coatcheck.access.caller import Caller
from coatcheck.access.quotas import Quotas
from coatcheck.errors import InternalError, RateLimited
from coatcheck.jobs import transitions
from coatcheck.jobs.blobs import Blobs
from coatcheck.jobs.job import Job
from coatcheck.jobs.store import JobStore
from coatcheck.jobs.submit.drafts import Draft
from coatcheck.jobs.transitions import Refused
from coatcheck.logs import best_effort, without_text
from coatcheck.storage.table import ConditionFailed, Write
from coatcheck.threads import in_parallel

log = logging.getLogger(__name__)


class RollbackFailed(Exception):
    """Accepting failed with `error`, but some of the jobs could not be removed and may run."""

    def __init__(self, error: Exception) -> None:
        super().__init__()
        self.error = error


@dataclass(frozen=True)
class Intake:
    store: JobStore
    blobs: Blobs
    quotas: Quotas
    dispatch: Callable[[Job], None]

    def submit(self, caller: Caller, draft: Draft) -> Job:
        not_started = InternalError("The job could not be started. Please submit it again.")

        def start(jobs: list[Job]) -> None:
            if jobs[0] is draft.job and not self.start(draft.job):
                raise not_started

        try:
            return self.accept(caller, [draft], start)[0]
        except RollbackFailed as failure:
            if failure.error is not_started:
                return draft.job  # A worker has the job after all, or the sweeper will dispatch it.
            raise failure.error from None

    def accept(self, caller: Caller, drafts: Sequence[Draft], confirm: Callable[[list[Job]], None]) -> list[Job]:
        """Store a job for each draft and call `confirm` with them. If anything fails, roll the new jobs back.

        A draft that repeats an earlier submit gets that submit's job, and costs no quota.
        """
        now, missing = self.store.now(), [draft for draft in drafts if not draft.refusal]
        jobs: dict[str, Job] = {}
        for draft in drafts:
            if draft.refusal:
                if (repeated := self._earlier_job(draft)) is None:
                    raise draft.refusal
                jobs[draft.job.job_id] = repeated
        try:
            refund = self.quotas.charge(caller, now, len(missing))
        except RateLimited:
            # A client that repeats a submit must not be told that its job was refused.
            earlier = zip(missing, in_parallel(self._earlier_job, missing), strict=True)
            if not (jobs := jobs | {draft.job.job_id: job for draft, job in earlier if job}):
                raise
            missing = [draft for draft in drafts if draft.job.job_id not in jobs]
            refund = self.quotas.charge(caller, now, len(missing))

        stored = 0
        try:
            jobs |= zip((draft.job.job_id for draft in missing), in_parallel(self._create, missing), strict=True)
            confirm(accepted := [jobs[draft.job.job_id] for draft in drafts])
            stored = sum(jobs[draft.job.job_id] is draft.job for draft in missing)
            return accepted
        except Exception as error:
            if stored := in_parallel(self._roll_back, [draft.job for draft in missing]).count(False):
                raise RollbackFailed(error) from None
            raise
        finally:
            with best_effort("The quota was not refunded"):
                refund(len(missing) - stored)

    def start(self, job: Job) -> bool:
        """Dispatch the job. Return False if that failed: the sweeper then dispatches it, unless it is rolled back."""
        try:
            if not job.terms.delay:  # The sweeper dispatches a delayed job when it is due.
                self.dispatch(job)
        except Exception as error:
            log.error("The job was not dispatched", extra={"job_id": job.job_id, **without_text(error)})
            return False
        return True

    def _earlier_job(self, draft: Draft) -> Job | None:
        """The job that one of the draft's idempotency records already points at."""
        while job := next(filter(None, (record.earlier_job() for record in draft.records)), None):
            if job.revision > 1:
                return job
            try:
                return self.store.change(job, transitions.touch)
            except Refused:
                continue  # It has just ended or been rolled back, so look again.
        return None

    def _create(self, draft: Draft) -> Job:
        """Store the draft's job, or return the earlier job that it repeats."""
        job = draft.job
        writes = self.blobs.stage(job, job.input, draft.content)
        if draft.upload:
            self.blobs.keep_upload(job, draft.upload)
        created = False
        try:
            while not (created := self._write(job, *writes, *(record.write_for(job) for record in draft.records))):
                if earlier := self._earlier_job(draft):
                    return earlier
        finally:
            if (job.input.in_bucket or draft.upload) and not created:
                self._erase_input(job)
        return job

    def _write(self, job: Job, *writes: Write) -> bool:
        """Store the job. Return False if one of its idempotency records already exists."""
        try:
            self.store.create(job, *writes)
        except Exception as error:
            if self.store.get(job.job_id):  # The write went through, and only its reply was lost.
                return True
            if isinstance(error, ConditionFailed):
                return False
            raise
        return True

    def _roll_back(self, job: Job) -> bool:
        """Delete a new job. Return False if a worker or another caller already has it, or if the table is down."""
        gone = None
        with best_effort("The job was not rolled back"):
            gone = self.store.delete_untouched(job)
        if gone is None:
            with best_effort("The job could not be read"):
                gone = self.store.get(job.job_id) is None
        if gone:
            self._erase_input(job)
        return bool(gone)

    def _erase_input(self, job: Job) -> None:
        with best_effort("An unused input was left to expire"):
            self.blobs.erase(job.job_id)
