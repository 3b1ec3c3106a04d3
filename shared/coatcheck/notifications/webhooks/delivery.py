"""Works through the delivery queue. A message only names a job; the job says whether an attempt is due."""

import logging
import random
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

import standardwebhooks

from coatcheck.jobs import transitions
from coatcheck.jobs.job import DAY, Job, Webhook
from coatcheck.jobs.service import Desk
from coatcheck.jobs.transitions import Refused
from coatcheck.logs import best_effort
from coatcheck.notifications.webhooks.secrets import Secrets
from coatcheck.notifications.webhooks.sender import NoAnswer, NotAllowed, Sender
from coatcheck.storage.table import ConditionFailed, Item, Write, key

log = logging.getLogger(__name__)

_LONGEST_PAUSE = 4 * 3600
_GONE = 410


@dataclass(frozen=True)
class Courier:
    desk: Desk
    secrets: Secrets
    sender: Sender
    enqueue: Callable[[Job, float], None]
    """Brings the job back after that many seconds, or sooner."""

    def deliver(self, job_id: str) -> None:
        store = self.desk.store
        job = store.get(job_id)
        if job is None or job.webhook is None or not job.owes_webhook:
            return
        webhook, now = job.webhook, store.now()
        if (webhook.next_at or 0) <= now and (lane := self._take_lane(job.tenant, now)):
            try:
                webhook = self._attempt(job, webhook)
                store.change(job, lambda job: transitions.note_webhook(job, webhook))
            except Refused:
                return  # the job was deleted, or a twin of this message has settled it
            finally:
                with best_effort("A lane was left to lapse"):
                    store.table.delete(lane)
        if webhook.status == "pending":
            # Where no lane was free, the longer it has waited the less often it looks.
            queued = now - (webhook.next_at or job.ended_at or now)
            self.enqueue(job, max((webhook.next_at or 0) - store.now(), 0) or random.uniform(0, 1 + queued / 4))

    def _take_lane(self, tenant: str, now: float) -> Item | None:
        """A tenant has only a few, so that its hanging receiver leaves room for the others' deliveries."""
        settings = self.sender.settings
        lanes, lapses = settings.concurrency // 4, {"ttl": int(now + 2 * settings.timeout_seconds)}
        for number in random.sample(range(lanes), min(lanes, 3)):
            lane = key(f"LANE#{tenant}", str(number))
            with suppress(ConditionFailed):
                self.desk.store.table.put(
                    Write(lane | lapses, "attribute_not_exists(#PK) OR #ttl < :now", {"now": now})
                )
                return lane
        return None

    def _attempt(self, job: Job, webhook: Webhook) -> Webhook:
        body = self.desk.show(job).model_copy(update={"webhook": None}).to_json()
        try:
            status = self.sender.post(webhook.url, self._headers(job, body), body)
            error, is_final = None if 200 <= status < 300 else f"The receiver answered {status}", status == _GONE
        except (NoAnswer, NotAllowed) as failure:
            error, is_final = str(failure), isinstance(failure, NotAllowed)
        attempts, now, last_chance = webhook.attempts + 1, self.desk.store.now(), (job.ended_at or 0) + DAY
        log.info("Webhook attempted", extra={"attempt": attempts, "outcome": error or "delivered"})
        if error is None or is_final or now >= last_chance:
            return Webhook(url=webhook.url, status="failed" if error else "delivered", attempts=attempts, error=error)
        pause = min(self.sender.settings.first_retry_seconds * 4 ** (attempts - 1), _LONGEST_PAUSE)
        next_at = min(now + pause * random.uniform(0.8, 1), last_chance)
        return Webhook(url=webhook.url, attempts=attempts, error=error, next_at=next_at)

    def _headers(self, job: Job, body: bytes) -> dict[str, str]:
        message_id, now = f"msg_{job.job_id}", int(self.desk.store.now())
        signers = map(standardwebhooks.Webhook, self.secrets.signing(job.tenant, now))
        signatures = (signer.sign(message_id, datetime.fromtimestamp(now, UTC), body) for signer in signers)
        return {
            "Content-Type": "application/json",
            "User-Agent": "Coatcheck",
            "webhook-id": message_id,
            "webhook-timestamp": str(now),
            "webhook-signature": " ".join(signatures),
        }
