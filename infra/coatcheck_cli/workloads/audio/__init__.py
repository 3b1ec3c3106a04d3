"""The audio workload on the command line."""

from coatcheck_cli.plugin import Demo, Plugin
from coatcheck_cli.service import Service


def _recover_a_call(service: Service) -> None:
    # It imports botocore, which would slow down `--help`.
    from coatcheck_cli.workloads.audio.demo import recover_a_call

    recover_a_call(service)


PLUGIN = Plugin(demo=Demo(_recover_a_call, needs_simulator=True))
