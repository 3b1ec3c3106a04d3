"""What accepts jobs."""

import os
from functools import cache

from coatcheck.access.anonymous import AnonymousLimits
from coatcheck.access.quotas import Limits, Quotas
from coatcheck.jobs.policy import Policy
from coatcheck.jobs.submit.intake import Intake
from coatcheck_lambdas.wiring import blobs, store, table
from coatcheck_lambdas.wiring.workloads import admission, dispatch, workloads


@cache
def quotas() -> Quotas:
    return Quotas(table(), Limits.model_validate_json(os.environ["QUOTAS"]))


def anonymous() -> AnonymousLimits | None:
    return AnonymousLimits.model_validate_json(os.environ["ANONYMOUS"]) if "ANONYMOUS" in os.environ else None


@cache
def intake() -> Intake:
    policy = Policy.model_validate_json(os.environ["POLICY"])
    return Intake(store(), blobs(), quotas(), policy, workloads(), admission, dispatch)
