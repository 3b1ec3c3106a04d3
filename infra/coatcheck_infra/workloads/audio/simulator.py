"""Runs the simulated provider beside the local stack."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from coatcheck.workloads.audio.tokens import Waits
from coatcheck_infra.deployment import Deployment
from coatcheck_infra.workloads.audio.settings import AudioSettings
from coatcheck_infra.workloads.audio.simulated_provider import CREDENTIALS, Simulation, serve


@contextmanager
def simulate(settings: AudioSettings, deployment: Deployment) -> Iterator[tuple[AudioSettings, Simulation]]:
    step_functions = deployment.client("stepfunctions")

    def calls(group: str) -> Iterator[tuple[str, int]]:
        return ((wait.call_id, wait.hour) for wait in Waits(deployment.table, step_functions).for_export(group))

    login = deployment.client("secretsmanager").create_secret(Name="provider", SecretString=json.dumps(CREDENTIALS))
    with serve(simulation := Simulation(calls)) as server:
        connection = {"secret_name": login["Name"], "provider_url": f"http://127.0.0.1:{server.server_port}"}
        try:
            yield settings.model_copy(update=connection), simulation
        finally:
            server.shutdown()
