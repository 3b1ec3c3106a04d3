"""Handles a batch record by record, and reports the ones that failed.

Powertools' BatchProcessor would log exceptions' messages, which may quote a record.
"""

from collections.abc import Callable
from typing import Any

from coatcheck.jobs.job import Job
from coatcheck.logs import without_text
from coatcheck.storage.table import decode
from coatcheck_lambdas.wiring import logger

Record = dict[str, Any]


def process(event: dict[str, Any], handle: Callable[[Record], None]) -> dict[str, Any]:
    failed = []
    for record in event["Records"]:
        identifier = record.get("messageId") or record["dynamodb"]["SequenceNumber"]
        logger.remove_keys(["job_id", "dialog_group_id", "export_id"])
        try:
            handle(record)
        except Exception as error:
            logger.error("The record was not handled", record=identifier, extra=without_text(error))
            failed.append({"itemIdentifier": identifier})
    return {"batchItemFailures": failed}


def job_of(record: Record) -> Job:
    """The job of a stream record: as it is now, or as it was when removed."""
    return Job.model_validate(decode(record["dynamodb"].get("NewImage") or record["dynamodb"]["OldImage"]))
