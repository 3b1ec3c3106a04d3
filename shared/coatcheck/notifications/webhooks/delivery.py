"""Delivers queued webhooks. A message holds only a job id, and the job says whether an attempt is due."""

import logging
import random
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

import standardwebhooks

from coatcheck.jobs import transitions
from coatcheck.jobs.job import DAY, Job, Webhook
from coatcheck.jobs.store import JobStore
from coatcheck.jobs.transitions import Refused
from coatcheck.jobs.view import JobView
from coatcheck.notifications.webhooks.secrets import Secrets
from coatcheck.notifications.webhooks.sender import NoAnswer, NotAllowed, Sender
from coatcheck.notifications.webhooks.slots import Slots

log = logging.getLogger(__name__)

_LONGEST_PAUSE = 4 * 3600
_GONE = 410


@dataclass(frozen=True)
class WebhookDelivery:
    store: JobStore
    show: Callable[[Job], JobView]
    secrets: Secrets
    slots: Slots
    sender: Sender
    enqueue: Callable[[Job, float], None]
    """Queues the job again, to come back after at most that many seconds."""

    def deliver(self, job_id: str) -> None:
        job = self.store.get(job_id)
        if job is None or job.webhook is None or not job.owes_webhook:
            return
        webhook, now = job.webhook, self.store.now()
        if (webhook.next_at or 0) <= now:
            try:
                with self.slots.hold(job.tenant, now) as has_slot:
                    if has_slot:
                        webhook = self._attempt(job, webhook)
                        self.store.change(job, lambda job: transitions.record_webhook(job, webhook))
            except Refused:
                return  # The job was deleted, or a duplicate of this message has settled its webhook.
        if webhook.status == "pending":
            # If no slot was free, the pause grows with the time that the webhook has already waited.
            waited = now - (webhook.next_at or job.ended_at or now)
            self.enqueue(job, max((webhook.next_at or 0) - self.store.now(), 0) or random.uniform(0, 1 + waited / 4))

    def _attempt(self, job: Job, webhook: Webhook) -> Webhook:
        body = self.show(job).model_copy(update={"webhook": None}).to_json()
        try:
            status = self.sender.post(webhook.url, self._headers(job, body), body)
            error, is_final = None if 200 <= status < 300 else f"The receiver answered {status}", status == _GONE
        except (NoAnswer, NotAllowed) as failure:
            error, is_final = str(failure), isinstance(failure, NotAllowed)
        attempts, now, last_chance = webhook.attempts + 1, self.store.now(), (job.ended_at or 0) + DAY
        log.info("Webhook attempted", extra={"attempt": attempts, "outcome": error or "delivered"})
        if error is None or is_final or now >= last_chance:
            return Webhook(url=webhook.url, status="failed" if error else "delivered", attempts=attempts, error=error)
        pause = min(self.sender.settings.first_retry_seconds * 4 ** (attempts - 1), _LONGEST_PAUSE)
        next_at = min(now + pause * random.uniform(0.8, 1), last_chance)
        return Webhook(url=webhook.url, attempts=attempts, error=error, next_at=next_at)

    def _headers(self, job: Job, body: bytes) -> dict[str, str]:
        message_id, now = f"msg_{job.job_id}", int(self.store.now())
        signers = map(standardwebhooks.Webhook, self.secrets.signing(job.tenant, now))
        signatures = (signer.sign(message_id, datetime.fromtimestamp(now, UTC), body) for signer in signers)
        return {
            "Content-Type": "application/json",
            "User-Agent": "Coatcheck",
            "webhook-id": message_id,
            "webhook-timestamp": str(now),
            "webhook-signature": " ".join(signatures),
        }
