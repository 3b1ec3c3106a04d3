"""The yard workload on the command line."""

import typer

from coatcheck_cli.plugin import Plugin, SmokeJob
from coatcheck_cli.workloads.yard import plants, recommend

commands = typer.Typer()
commands.command()(recommend.yard)
commands.add_typer(plants.app, name="plants")


def _recommends_plants(result: object) -> bool:
    from coatcheck.workloads.yard.models import YardResult

    return bool(YardResult.model_validate(result).recommendations)


PLUGIN = Plugin(commands, smoke_job=SmokeJob({"zone": "7b", "conditions": {"sun": "full_sun"}}, _recommends_plants))
