"""`coatcheck demo`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

import coatcheck_lambdas
from coatcheck_cli.options import Key, LocalState, Url
from coatcheck_cli.service import connected, remote_url
from coatcheck_cli.terminal import plain
from coatcheck_infra.problem import Problem

SURVEY = Path(coatcheck_lambdas.__file__).parent / "console" / "example_survey.json"


class Example(StrEnum):
    TEXT = "text"
    AUDIO = "audio"


def demo(
    example: Annotated[Example, typer.Argument(help="Which workload to show.")] = Example.TEXT,
    url: Url = None,
    key: Key = None,
    folder: LocalState = None,
) -> None:
    """Analyze a made-up survey, or recover a made-up call. Starts the local stack if none is running."""
    from coatcheck_cli.job_report import print_outcome
    from coatcheck_cli.waiting import follow

    if example is Example.AUDIO and remote_url(url, folder):
        raise Problem("The audio demo needs the local stack's simulated provider; leave out --url and COATCHECK_URL.")
    with connected(url, key, folder) as service:
        if example is Example.AUDIO:
            from coatcheck_cli.workloads.audio.demo import recover_a_call

            recover_a_call(service)
            return
        job = service.client.submit("text", SURVEY)
        print(f"Submitted a made-up survey: 202, job {plain(job.job_id)}\n", flush=True)
        print_outcome(follow(service, job), as_json=False)
