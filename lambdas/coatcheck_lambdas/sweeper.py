"""Runs the sweeper, once a minute."""

from collections import Counter

from aws_lambda_powertools.utilities.typing import LambdaContext

from coatcheck_lambdas.metrics import Metric
from coatcheck_lambdas.wiring import count, lambda_handler, logger, store
from coatcheck_lambdas.wiring.workloads import sweeper, workloads


@lambda_handler
def handler(event: object, context: LambdaContext) -> dict[str, int]:
    swept = sweeper().sweep(lambda: context.get_remaining_time_in_millis() / 1000)
    outcomes = dict(Counter(outcome for _, outcome in swept))
    logger.info("Sweep finished", outcomes=outcomes)
    overdue = Counter(workload for workload, outcome in swept if outcome not in ("started", "skipped"))
    open_jobs = store().count_open()
    for name in workloads():
        count(name, {Metric.OPEN: open_jobs[name], Metric.OVERDUE: overdue[name]})
    if "error" in outcomes:
        # The other jobs were swept. Raising makes the errors count toward the alarm.
        raise RuntimeError(f"{outcomes['error']} jobs could not be swept")
    return outcomes
