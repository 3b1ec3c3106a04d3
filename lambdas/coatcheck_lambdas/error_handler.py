"""Reads the workers' failure queue."""

from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from coatcheck.jobs.upkeep.failures import FailureRecord
from coatcheck_lambdas import records
from coatcheck_lambdas.wiring import lambda_handler, logger
from coatcheck_lambdas.wiring.workers import failures


@lambda_handler
def handler(event: dict[str, Any], context: LambdaContext) -> dict[str, Any]:
    return records.process(event, _handle)


def _handle(message: records.Record) -> None:
    record = FailureRecord.model_validate_json(message["body"])
    logger.append_keys(job_id=record.request_payload.job_id)
    failures().handle(record)
