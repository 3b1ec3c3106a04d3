"""Turns a valid request into a job that is ready to be stored."""

import re
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from coatcheck import validation
from coatcheck.errors import Conflict, NotFound
from coatcheck.jobs.blobs import Blobs, locate
from coatcheck.jobs.job import MAX_LABEL_LENGTH, Job, Status, Webhook
from coatcheck.jobs.policy import Policy
from coatcheck.jobs.store import JobStore
from coatcheck.jobs.submit import uploads
from coatcheck.jobs.submit.idempotency import IdempotencyRecord, records_for
from coatcheck.model import Model
from coatcheck.storage.bucket import StoredObject
from coatcheck.workload import Admission, Workload


@dataclass(frozen=True)
class SubmitOptions:
    idempotency_key: str | None = None
    webhook_url: str | None = None
    fresh: bool = False
    """Run the job even if the cache has its result."""
    label: str | None = None
    """Stands in place of the one that the workload derives."""


@dataclass(frozen=True)
class Draft:
    """A job that has not been stored yet."""

    job: Job
    content: bytes
    upload: StoredObject | None
    records: list[IdempotencyRecord]


@dataclass(frozen=True)
class Drafts:
    store: JobStore
    blobs: Blobs
    policy: Policy
    workloads: Mapping[str, Workload]
    admission: Callable[[Workload], Admission]

    def workload(self, name: str) -> Workload:
        if name not in self.workloads:
            raise NotFound(f"No such workload. This service has: {', '.join(self.workloads)}")
        return self.workloads[name]

    def new(self, tenant: str, workload: Workload, request: Model, options: SubmitOptions) -> Draft:
        upload = uploads.find_in_request(request, self.blobs.bucket, workload.uploads, tenant)
        return self._draft(tenant, workload, request, options, upload, upload_key=upload and upload.key)

    def retry(self, first: Job, options: SubmitOptions) -> Draft:
        """Draft a new job with copies of `first`'s input and upload. By default it keeps the webhook and the label."""
        if first.status not in (Status.FAILED, Status.CANCELLED):
            raise Conflict(f"Only a FAILED or CANCELLED job can be retried; this one is {first.status}")
        workload = self.workload(first.workload)
        request = validation.parse(workload.request, self.blobs.read(first, first.input))
        upload = self.blobs.find_upload(first) if first.upload_key else None
        webhook_url = options.webhook_url or (first.webhook.url if first.webhook else None)
        label = options.label or first.label
        options = replace(options, webhook_url=webhook_url, fresh=options.fresh or first.fresh, label=label)
        origin = {"upload_key": first.upload_key, "retry_of": first.job_id}
        return self._draft(first.tenant, workload, request, options, upload, **origin)

    def _draft(
        self,
        tenant: str,
        workload: Workload,
        request: Model,
        options: SubmitOptions,
        upload: StoredObject | None,
        **origin: Any,
    ) -> Draft:
        request = workload.admit(request, self.admission(workload))
        content, now = request.to_json(), self.store.now()
        delay = max(workload.not_before(request) - now, 0)
        terms = self.policy.terms(workload, workload.estimate_seconds(request), delay)
        job = Job(
            job_id=str(uuid.uuid4()),
            tenant=tenant,
            workload=workload.name,
            label=_one_line(options.label or workload.label(request) or "") or None,
            terms=terms,
            input=locate("input.json", content),
            identity=workload.identity(request) if workload.identity else None,
            fresh=options.fresh,
            webhook=Webhook(url=options.webhook_url) if options.webhook_url else None,
            created_at=now,
            due_at=now + (terms.delay or min(terms.redispatch, terms.deadline)),
            ttl=int(now + terms.keep_open),
            **origin,
        )
        return Draft(job, content, upload, records_for(self.store, job, content, options.idempotency_key))


def _one_line(label: str) -> str:
    line = " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", label).split())
    return line if len(line) <= MAX_LABEL_LENGTH else f"{line[: MAX_LABEL_LENGTH - 1]}…"
