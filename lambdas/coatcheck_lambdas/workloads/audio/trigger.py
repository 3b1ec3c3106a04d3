"""Makes a job of each call on the trigger queue."""

from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from coatcheck.access.caller import Caller
from coatcheck.jobs.submit.drafts import SubmitOptions
from coatcheck.validation import parse
from coatcheck.workloads.audio import WORKLOAD
from coatcheck.workloads.audio.models import Call
from coatcheck_lambdas import records
from coatcheck_lambdas.wiring import lambda_handler, logger, setting
from coatcheck_lambdas.wiring.submits import drafts, intake

_NO_LIMIT = 10**12  # the queue is the operator's own, and a quota would only send calls to its dead letters


@lambda_handler
def handler(event: dict[str, Any], context: LambdaContext) -> dict[str, Any]:
    return records.process(event, _submit)


def _submit(message: records.Record) -> None:
    caller = Caller(tenant=setting("TENANT"), key_id="", created_at=0, per_minute=_NO_LIMIT, per_day=_NO_LIMIT)
    call = parse(Call, message["body"].encode())
    # With the message's id as its key, a second delivery finds the job even if that has failed since.
    options = SubmitOptions(idempotency_key=message["messageId"])
    job = intake().submit(caller, drafts().new(caller.tenant, WORKLOAD, call, options))
    logger.info("Call accepted", job_id=job.job_id, dialog_group_id=call.dialog_group_id)
