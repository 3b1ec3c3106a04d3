"""A CloudFormation custom resource that loads the workloads' built-in reference rows."""

import json
import urllib.request
from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from coatcheck.logs import without_text
from coatcheck.storage.reference import Reference
from coatcheck_lambdas.wiring import lambda_handler, logger, table
from coatcheck_lambdas.wiring.workloads import workloads


@lambda_handler
def handler(event: dict[str, Any], context: LambdaContext) -> None:
    outcome = {"Status": "SUCCESS"}
    try:
        if event["RequestType"] != "Delete":  # The table is retained when the stack is deleted, so keep its rows.
            _load()
    except Exception as error:
        logger.error("The rows were not loaded", extra=without_text(error))
        outcome = {"Status": "FAILED", "Reason": f"{type(error).__name__}; see the log of {context.function_name}"}
    request = {name: event[name] for name in ("StackId", "RequestId", "LogicalResourceId")}
    body = json.dumps(request | outcome | {"PhysicalResourceId": "reference-rows"}).encode()
    # The address is signed for an empty content type.
    answer = urllib.request.Request(event["ResponseURL"], body, {"Content-Type": ""}, method="PUT")
    urllib.request.urlopen(answer, timeout=20).close()


def _load() -> None:
    for workload in workloads().values():
        if workload.reference:
            written = Reference(table(), workload.name).replace("built-in", workload.reference())
            logger.info("Reference rows loaded", workload=workload.name, written=written)
