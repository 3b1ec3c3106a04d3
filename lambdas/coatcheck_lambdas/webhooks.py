"""Reads the queue of webhook deliveries."""

from functools import cache
from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from coatcheck.notifications.webhooks.delivery import WebhookDelivery
from coatcheck.notifications.webhooks.secrets import Secrets
from coatcheck.notifications.webhooks.sender import Sender
from coatcheck.notifications.webhooks.slots import Slots
from coatcheck_lambdas import records
from coatcheck_lambdas.wiring import job_service, lambda_handler, logger, store, table
from coatcheck_lambdas.wiring.notifications import enqueue_webhook, webhook_settings


@lambda_handler
def handler(event: dict[str, Any], context: LambdaContext) -> dict[str, Any]:
    return records.process(event, _deliver)


def _deliver(message: records.Record) -> None:
    logger.append_keys(job_id=message["body"])
    delivery().deliver(message["body"])


@cache
def delivery() -> WebhookDelivery:
    secrets, slots, sender = Secrets(table()), Slots(table(), webhook_settings()), Sender(webhook_settings())
    return WebhookDelivery(store(), job_service().show, secrets, slots, sender, enqueue_webhook)
