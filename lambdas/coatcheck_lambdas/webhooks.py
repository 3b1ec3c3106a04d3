"""Reads the queue of webhook deliveries."""

from functools import cache
from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from coatcheck.notifications.webhooks.delivery import Courier
from coatcheck.notifications.webhooks.secrets import Secrets
from coatcheck.notifications.webhooks.sender import Sender
from coatcheck_lambdas import records
from coatcheck_lambdas.wiring import desk, lambda_handler, logger, table
from coatcheck_lambdas.wiring.notifications import enqueue_webhook, webhook_settings


@lambda_handler
def handler(event: dict[str, Any], context: LambdaContext) -> dict[str, Any]:
    return records.process(event, _deliver)


def _deliver(message: records.Record) -> None:
    logger.append_keys(job_id=message["body"])
    courier().deliver(message["body"])


@cache
def courier() -> Courier:
    return Courier(desk(), Secrets(table()), Sender(webhook_settings()), enqueue_webhook)
