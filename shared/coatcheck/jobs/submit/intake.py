"""Accepts jobs. If it returns a job, that job will end; if it raises, no job will run."""

import logging
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from coatcheck import validation
from coatcheck.access.keys import Caller
from coatcheck.access.quotas import Quotas
from coatcheck.errors import Conflict, InternalError, NotFound, RateLimited
from coatcheck.jobs import transitions
from coatcheck.jobs.blobs import Blobs, locate
from coatcheck.jobs.job import Job, Status, Webhook
from coatcheck.jobs.policy import Policy
from coatcheck.jobs.store import JobStore
from coatcheck.jobs.submit import uploads
from coatcheck.jobs.submit.idempotency import Tie, ties_of
from coatcheck.jobs.transitions import Refused
from coatcheck.logs import best_effort, without_text
from coatcheck.model import Model
from coatcheck.storage.bucket import Stored
from coatcheck.storage.table import ConditionFailed, Write
from coatcheck.workload import Admission, Workload

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Wishes:
    """What a client asks of a submit, beside the request itself."""

    idempotency_key: str | None = None
    webhook_url: str | None = None
    fresh: bool = False


@dataclass(frozen=True)
class Draft:
    """A job whose request is in order, and of which nothing is stored yet."""

    job: Job
    content: bytes
    upload: Stored | None
    ties: list[Tie]


@dataclass(frozen=True)
class Intake:
    store: JobStore
    blobs: Blobs
    quotas: Quotas
    policy: Policy
    workloads: Mapping[str, Workload]
    admission: Callable[[Workload], Admission]
    dispatch: Callable[[Job], None]

    def workload(self, name: str) -> Workload:
        if name not in self.workloads:
            raise NotFound(f"No such workload. This service has: {', '.join(self.workloads)}")
        return self.workloads[name]

    def submit(self, caller: Caller, workload: Workload, request: Model, wishes: Wishes) -> Job:
        return self._accept(caller, self.draft(caller, workload, request, wishes))

    def retry(self, caller: Caller, first: Job, wishes: Wishes) -> Job:
        """A new job, with its own copies of the input and the upload. It keeps the webhook unless given another."""
        if first.status not in (Status.FAILED, Status.CANCELLED):
            raise Conflict(f"Only a FAILED or CANCELLED job can be retried; this one is {first.status}")
        workload = self.workload(first.workload)
        request = validation.parse(workload.request, self.blobs.read(first, first.input))
        upload = self.blobs.find_upload(first) if first.upload_key else None
        webhook_url = wishes.webhook_url or (first.webhook.url if first.webhook else None)
        wishes = Wishes(wishes.idempotency_key, webhook_url, wishes.fresh or first.fresh)
        origin = {"upload_key": first.upload_key, "retry_of": first.job_id}
        return self._accept(caller, self._draft(caller, workload, request, wishes, upload, **origin))

    def draft(self, caller: Caller, workload: Workload, request: Model, wishes: Wishes) -> Draft:
        upload = uploads.named_in(request, self.blobs.bucket, workload.uploads, caller.tenant)
        return self._draft(caller, workload, request, wishes, upload, upload_key=upload and upload.key)

    def earlier_job(self, draft: Draft) -> Job | None:
        """The job that one of the draft's ties already names."""
        while job := next(filter(None, (tie.earlier_job() for tie in draft.ties)), None):
            if job.revision > 1:
                return job
            try:
                return self.store.change(job, transitions.promise)
            except Refused:
                continue  # it ended, or was taken back, just now
        return None

    def create(self, draft: Draft) -> Job:
        """Store the draft's job, or return the earlier one that stands for it."""
        job = draft.job
        writes = self.blobs.stage(job, job.input, draft.content)
        if draft.upload:
            self.blobs.keep_upload(job, draft.upload)
        created = False
        try:
            while not (created := self._write(job, *writes, *(tie.take_for(job) for tie in draft.ties))):
                if earlier := self.earlier_job(draft):
                    return earlier
        finally:
            if (job.input.in_bucket or draft.upload) and not created:
                self._erase_input(job)
        return job

    def start(self, job: Job) -> bool:
        """False if no event could be sent. The sweeper will send one, unless the job is taken back."""
        try:
            if not job.terms.delay:  # else the sweeper dispatches it when it is due
                self.dispatch(job)
        except Exception as error:
            log.error("The job was not dispatched", extra={"job_id": job.job_id, **without_text(error)})
            return False
        return True

    def take_back(self, job: Job) -> bool:
        """False if the job stands: a worker or another caller has it, or the table is down and the sweeper will."""
        gone = None
        with best_effort("The job was not taken back"):
            gone = self.store.delete_untouched(job)
        if gone is None:
            with best_effort("The job could not be read"):
                gone = self.store.get(job.job_id) is None
        if gone:
            self._erase_input(job)
        return bool(gone)

    def _draft(
        self, caller: Caller, workload: Workload, request: Model, wishes: Wishes, upload: Stored | None, **origin: Any
    ) -> Draft:
        request = workload.admit(request, self.admission(workload))
        content, now = request.to_json(), self.store.now()
        delay = max(workload.not_before(request) - now, 0)
        terms = self.policy.terms(workload, workload.estimate_seconds(request), delay)
        job = Job(
            job_id=str(uuid.uuid4()),
            tenant=caller.tenant,
            workload=workload.name,
            terms=terms,
            input=locate("input.json", content),
            identity=workload.identity(request) if workload.identity else None,
            fresh=wishes.fresh,
            webhook=Webhook(url=wishes.webhook_url) if wishes.webhook_url else None,
            created_at=now,
            due_at=now + (terms.delay or min(terms.redispatch, terms.deadline)),
            ttl=int(now + terms.keep_open),
            **origin,
        )
        return Draft(job, content, upload, ties_of(self.store, job, content, wishes.idempotency_key))

    def _accept(self, caller: Caller, draft: Draft) -> Job:
        try:
            refund = self.quotas.charge(caller, draft.job.created_at)
        except RateLimited:
            if earlier := self.earlier_job(draft):  # an error would tell the client that its job is not running
                return earlier
            raise
        is_new = False
        try:
            job = self.create(draft)
            if job is draft.job and not self.start(job) and self.take_back(job):
                raise InternalError("The job could not be started. Please submit it again.")
            is_new = job is draft.job
            return job
        finally:
            if not is_new:
                with best_effort("The quota was not refunded"):
                    refund(1)

    def _write(self, job: Job, *writes: Write) -> bool:
        """False if one of its ties is taken."""
        try:
            self.store.create(job, *writes)
        except Exception as error:
            if self.store.get(job.job_id):  # the write went through, and only its reply was lost
                return True
            if isinstance(error, ConditionFailed):
                return False
            raise
        return True

    def _erase_input(self, job: Job) -> None:
        with best_effort("An unused input was left to expire"):
            self.blobs.erase(job.job_id)
