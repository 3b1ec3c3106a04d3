"""Connects the local stack to what lies outside AWS: Claude if the user has a key, and a simulated export provider."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager

from coatcheck.workloads.audio.tokens import Waits
from coatcheck_infra.deployment import Deployment
from coatcheck_infra.settings import Settings
from coatcheck_infra.workloads.audio import provider


@contextmanager
def outside_services(settings: Settings, deployment: Deployment) -> Iterator[tuple[Settings, provider.Simulation]]:
    """Stores their secrets in the emulator, and gives the settings that name them."""
    secrets, step_functions = deployment.client("secretsmanager"), deployment.client("stepfunctions")
    claude = {}
    if claude_key := os.environ.get("COATCHECK_CLAUDE_KEY"):
        claude = {
            "secret_name": secrets.create_secret(Name="claude-api-key", SecretString=claude_key)["Name"],
            "url": os.environ.get("COATCHECK_CLAUDE_URL") or None,
            "model": os.environ.get("COATCHECK_CLAUDE_MODEL") or settings.claude.model,
        }

    def calls(group: str) -> Iterator[tuple[str, int]]:
        return ((wait.call_id, wait.hour) for wait in Waits(deployment.table, step_functions).for_export(group))

    login = secrets.create_secret(Name="provider", SecretString=json.dumps(provider.CREDENTIALS))
    with provider.serve(simulation := provider.Simulation(calls)) as server:
        audio = {"secret_name": login["Name"], "provider_url": f"http://127.0.0.1:{server.server_port}"}
        changes = {
            "claude": settings.claude.model_copy(update=claude),
            "audio": settings.audio.model_copy(update=audio),
        }
        try:
            yield settings.model_copy(update=changes), simulation
        finally:
            server.shutdown()
