"""The ways out to a client that does not poll: the webhook queue, and the WebSocket API."""

import json
import math
import os
from functools import cache

from coatcheck.access.tickets import Tickets
from coatcheck.jobs.job import Job
from coatcheck.logs import best_effort, without_text
from coatcheck.notifications.live import Live
from coatcheck.notifications.webhooks import WebhookSettings
from coatcheck.storage.table import Item
from coatcheck_lambdas.wiring import logger, setting, store, table
from coatcheck_lambdas.wiring.sdk import client

_LONGEST_DELAY = 900  # SQS's limit


def enqueue_webhook(job: Job, seconds: float = 0) -> None:
    client("sqs").send_message(
        QueueUrl=setting("WEBHOOK_QUEUE"),
        MessageBody=job.job_id,
        DelaySeconds=min(math.ceil(seconds), _LONGEST_DELAY),
        MessageGroupId=job.tenant,  # makes it a fair queue: one tenant's backlog holds up no other's
    )


@cache
def live() -> Live:
    return Live(store(), _send)


def _send(connection: str, message: Item) -> bool:
    """Hangs up on one that cannot be reached, as when it has stopped reading: the whole stream would wait for it."""
    gateway = client("apigatewaymanagementapi", setting("LIVE_URL").replace("ws", "http", 1))
    try:
        gateway.post_to_connection(ConnectionId=connection, Data=json.dumps(message).encode())
    except gateway.exceptions.GoneException:
        return False
    except Exception as error:
        logger.warning("A WebSocket was dropped", extra=without_text(error))
        with best_effort("A dropped WebSocket was left open"):
            gateway.delete_connection(ConnectionId=connection)
        return False
    return True


def tickets() -> Tickets:
    return Tickets(table())


def webhook_settings() -> WebhookSettings:
    return WebhookSettings.model_validate_json(os.environ["WEBHOOKS"])
