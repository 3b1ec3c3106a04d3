"""`coatcheck demo`: a made-up survey."""

from pathlib import Path

import coatcheck_lambdas
from coatcheck_cli import files
from coatcheck_cli.service import Service
from coatcheck_cli.terminal import plain
from coatcheck_infra.local.state import DEFAULT_FOLDER

SURVEY = Path(coatcheck_lambdas.__file__).parent / "console" / "example_survey.json"


def analyze_a_survey(service: Service) -> None:
    from coatcheck_cli.job_report import print_outcome
    from coatcheck_cli.waiting import follow

    job = service.client.submit("text", SURVEY)
    print(f"Submitted a made-up survey: 202, job {plain(job.job_id)}\n", flush=True)
    print_outcome(follow(service, job), as_json=False)
    files.make_folder(DEFAULT_FOLDER)
    for name in ("report.html", "report.xlsx"):
        files.write(DEFAULT_FOLDER / name, service.client.download(job, name))
    print(
        f"\nThe report is in {DEFAULT_FOLDER / 'report.html'}, and as a workbook in {DEFAULT_FOLDER / 'report.xlsx'}."
    )
