"""`coatcheck yard`."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from coatcheck.errors import ApiError, Details, ValidationError
from coatcheck.validation import parse
from coatcheck_cli import files
from coatcheck_cli.errors import as_sentence
from coatcheck_cli.options import AsJson, Key, LocalState, Url
from coatcheck_cli.service import connected
from coatcheck_infra.problem import Problem, UsageError

_FLAGS = {"zipCode": "--zip", "zone": "--zone"}


def _condition(help: str) -> Any:
    return typer.Option(metavar="WORD", help=help, rich_help_panel="In place of a photo")


def yard(
    photo: Annotated[Path | None, typer.Argument(help="A JPEG, PNG, WebP or HEIC. Needs Claude.")] = None,
    zip_code: Annotated[str | None, typer.Option("--zip", metavar="ZIP", help="The yard's US ZIP code.")] = None,
    zone: Annotated[str | None, typer.Option("--zone", metavar="ZONE", help="Or its zone, such as 7b.")] = None,
    sun: Annotated[
        Literal["full_sun", "partial_shade", "full_shade"] | None, _condition("full_sun, partial_shade or full_shade.")
    ] = None,
    soil: Annotated[
        Literal["clay", "sandy", "loamy", "silty", "rocky"] | None, _condition("clay, sandy, loamy, silty or rocky.")
    ] = None,
    size: Annotated[Literal["small", "medium", "large"] | None, _condition("small, medium or large.")] = None,
    avoid_toxic: Annotated[bool, typer.Option("--avoid-toxic", help="Only plants known not to be toxic.")] = False,
    as_json: AsJson = False,
    url: Url = None,
    key: Key = None,
    folder: LocalState = None,
) -> None:
    """Recommend plants for a yard, from a photo or from its conditions."""
    from coatcheck.workloads.yard import PHOTOS
    from coatcheck.workloads.yard.models import YardRequest
    from coatcheck_cli.job_report import print_outcome
    from coatcheck_cli.waiting import follow

    if photo and (sun or soil or size):
        raise UsageError("Give a photo or --sun, --soil and --size, not both.")
    if not (photo or sun):
        raise UsageError("Give a photo, or --sun full_sun, partial_shade or full_shade.")
    if not (zip_code or zone):
        raise UsageError("Give the yard's --zip, or its --zone.")
    content = files.read(photo) if photo else None
    if content and len(content) > PHOTOS.max_bytes:
        raise Problem(f"{photo} is over {PHOTOS.max_bytes >> 20} MiB; save it smaller.")
    subject = {"photoKey": ""} if photo else {"conditions": {"sun": sun, "soil": soil, "size": size}}
    try:
        request = parse(YardRequest, {"zipCode": zip_code, "zone": zone, "avoidToxic": avoid_toxic, **subject})
    except ValidationError as error:
        raise Problem(as_sentence(error, _FLAGS)) from None

    with connected(url, key, folder) as service:
        if photo and content:
            request = request.model_copy(update={"photo_key": service.client.upload(content)})
        try:
            job = follow(service, service.client.submit("yard", request), as_json)
        except ApiError as error:
            match error.body.details:
                case Details(field="photoKey", issue="not_connected"):
                    here, there = "start the stack with COATCHECK_CLAUDE_KEY", "set the stage's claude.secretName"
                    fix = f"give --sun in its place, or {here if service.local else there}"
                    raise Problem(f"A photo needs Claude, which is not set up: {fix}.") from None
                case Details(field="zipCode", issue="unknown"):
                    raise Problem("No hardiness zone is known for that ZIP code. Check it, or give --zone.") from None
                case Details(field="zipCode"):
                    raise Problem(as_sentence(error, _FLAGS)) from None
            raise
    print_outcome(job, as_json)
    if job.result and not job.result["isValidYardPhoto"]:
        raise typer.Exit(1)
