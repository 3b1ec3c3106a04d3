"""`coatcheck analyze`."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from coatcheck_cli import files
from coatcheck_cli.options import AsJson, Key, LocalState, Url
from coatcheck_cli.service import connected
from coatcheck_cli.terminal import say
from coatcheck_infra.problem import UsageError


def _reading(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help, rich_help_panel="How to read the file")


def analyze(
    file: Annotated[Path, typer.Argument(help="Answers as CSV, TSV, xlsx, plain text or a JSON request.")],
    compare: Annotated[Path | None, typer.Option(metavar="FILE", help="A second set of answers, in any form.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save a row per answer (.csv) or the clusters (.json).")
    ] = None,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="Your name for the survey.")] = None,
    theme: Annotated[str | None, typer.Option(metavar="TEXT", help="What the survey asked about.")] = None,
    granularity: Annotated[
        Literal["coarse", "normal", "fine"] | None, typer.Option(metavar="LEVEL", help="coarse, normal or fine.")
    ] = None,
    text_column: Annotated[str | None, _reading("NAME", "The column of answers, if several could be it.")] = None,
    id_column: Annotated[str | None, _reading("NAME", "The column of ids.")] = None,
    group_column: Annotated[str | None, _reading("NAME", "Compare two sets of rows, split by this column.")] = None,
    baseline_value: Annotated[str | None, _reading("TEXT", "What that column holds in the first set.")] = None,
    comparison_value: Annotated[str | None, _reading("TEXT", "What it holds in the second.")] = None,
    sheet: Annotated[str | None, _reading("NAME", "The workbook's sheet.")] = None,
    as_json: AsJson = False,
    url: Url = None,
    key: Key = None,
    folder: LocalState = None,
) -> None:
    """Find the topics in a file of survey answers, or compare two."""
    from coatcheck_cli.job_report import print_outcome
    from coatcheck_cli.waiting import follow
    from coatcheck_cli.workloads.text.surveys import compared, read_survey

    if compare and group_column:
        raise UsageError("Give --compare or --group-column, not both.")
    given = {
        "surveyTitle": title,
        "theme": theme,
        "granularity": granularity,
        "textColumn": text_column,
        "idColumn": id_column,
        "groupColumn": group_column,
        "baselineValue": baseline_value,
        "comparisonValue": comparison_value,
        "sheet": sheet,
    }
    options = {name: value for name, value in given.items() if value is not None}
    # Read here, so that a wrong column is known before a stack is started or a byte is sent.
    request = compared(file, compare, options) if compare else read_survey(file, options)
    if out:
        files.check_output(out, [file, compare or file])
    with connected(url, key, folder) as service:
        job = follow(service, service.client.submit("text", request), as_json)
        if out and out.suffix.lower() == ".csv":
            files.write(out, service.client.export(job))
        elif out:
            files.write(out, f"{json.dumps(job.result, indent=2, ensure_ascii=False)}\n".encode())
    print_outcome(job, as_json)
    if out:
        say(f"Saved {out}.")
