"""Connects the local stack to services outside AWS: Claude if the user has a key, and the workloads' simulators."""

import os
import pkgutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from coatcheck.workload import Workload
from coatcheck_infra.deployment import Deployment
from coatcheck_infra.settings import ClaudeSettings, Settings


@contextmanager
def external_services(
    settings: Settings, workloads: Iterable[Workload], deployment: Deployment
) -> Iterator[tuple[Settings, dict[str, Any]]]:
    """Yield settings that point at these services, and each running simulator by its workload's name.

    A simulator takes its workload's settings and the deployment. It yields new settings and a handle for tests.
    """
    changes: dict[str, Any] = {"claude": _with_key(settings.claude, deployment)}
    simulators = {}
    with ExitStack() as running:
        for workload in workloads:
            if workload.simulator:
                simulator = pkgutil.resolve_name(workload.simulator)(settings.of(workload), deployment)
                changes[workload.name], simulators[workload.name] = running.enter_context(simulator)
        yield settings.model_copy(update=changes), simulators


def _with_key(claude: ClaudeSettings, deployment: Deployment) -> ClaudeSettings:
    if not (key := os.environ.get("COATCHECK_CLAUDE_KEY")):
        return claude
    secret = deployment.client("secretsmanager").create_secret(Name="claude-api-key", SecretString=key)
    url, model = os.environ.get("COATCHECK_CLAUDE_URL"), os.environ.get("COATCHECK_CLAUDE_MODEL")
    return claude.model_copy(update={"secret_name": secret["Name"], "url": url or None, "model": model or claude.model})
