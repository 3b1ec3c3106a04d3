"""Audio reconciliation: recovers a call's missing recording from the provider's export API."""

import time

from coatcheck.errors import ValidationError
from coatcheck.workload import Admission, Workload
from coatcheck.workloads.audio.models import HOUR, ITEM_KIND, MAX_RUN_SECONDS, AudioResult, Call


def _admit(call: Call, stage: Admission) -> Call:
    if call.started_at.timestamp() > time.time() + HOUR:
        raise ValidationError.of("startedAt", "in_the_future", "must not be more than an hour ahead")
    return call


WORKLOAD = Workload(
    name="audio",
    description="Recovers a call's missing recording from the provider's export API.",
    request=Call,
    result=AudioResult,
    runner=None,
    timeout_seconds=MAX_RUN_SECONDS,
    retries=0,
    admit=_admit,
    label=lambda call: call.dialog_group_id,
    identity=lambda call: f"{call.group}/{call.dialog_group_id}",
    not_before=lambda call: call.hour + HOUR,  # An export covers whole hours.
    routes="coatcheck_lambdas.workloads.audio.routes:router",
    construct="coatcheck_infra.workloads.audio.construct:Audio",
    settings="coatcheck_infra.workloads.audio.settings:AudioSettings",
    simulator="coatcheck_infra.workloads.audio.simulator:simulate",
    transient_items=(ITEM_KIND,),
    estimate_seconds=lambda call: 600,
)
