"""The jobs that `coatcheck smoke` can run, and what it asks of their results."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pydantic

from coatcheck.workloads.text.models import TextResult
from coatcheck.workloads.yard.models import YardResult

_ANSWERS = (
    "My refund never came.",
    "Still no refund after a month.",
    "I am still waiting for my refund.",
    "The refund took weeks to arrive.",
    "The driver was very friendly.",
    "What a friendly and helpful driver.",
    "Our driver was kind and polite.",
    "The driver is always so friendly.",
)


@dataclass(frozen=True)
class SmokeJob:
    workload: str
    request: dict[str, Any]
    check: Callable[[object], bool]

    def accepts(self, result: object) -> bool:
        try:
            return self.check(result)
        except pydantic.ValidationError:
            return False


def _clusters_the_answers(result: object) -> bool:
    analysis = TextResult.model_validate(result)
    clustered = {answer for cluster in analysis.clusters for answer in cluster.sentences or ()}
    return bool(clustered) and clustered | set(analysis.unassigned) == set(map(str, range(len(_ANSWERS))))


def _recommends_plants(result: object) -> bool:
    return bool(YardResult.model_validate(result).recommendations)


_BASELINE = [{"id": place, "sentence": answer} for place, answer in enumerate(_ANSWERS)]
SMOKE_JOBS = (
    SmokeJob("text", {"surveyTitle": "Smoke test", "theme": "shopping", "baseline": _BASELINE}, _clusters_the_answers),
    SmokeJob("yard", {"zone": "7b", "conditions": {"sun": "full_sun"}}, _recommends_plants),
)
"""The first whose workload is deployed is run."""
