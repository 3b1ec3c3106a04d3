"""Makes one request of two files, which the API cannot do: it reads one file a job."""

from pathlib import Path

from pydantic.alias_generators import to_camel

from coatcheck.bodies import GZIP_MARK, JSON_OBJECT, unpacked
from coatcheck.errors import ApiError, PayloadTooLarge, ValidationError
from coatcheck.validation import parse
from coatcheck.workloads.text.models import FileOptions, Sentence, TextRequest
from coatcheck.workloads.text.reading import files as answer_files
from coatcheck_cli import files
from coatcheck_cli.errors import as_sentence
from coatcheck_infra.problem import Problem

_FLAGS = {to_camel(name): f"--{name.replace('_', '-')}" for name in FileOptions.model_fields} | {
    "surveyTitle": "--title"
}
_OVERRULING = {"survey_title", "theme", "granularity"}


def read_survey(file: Path, options: dict[str, str]) -> TextRequest:
    """As the API would read it, except that the options overrule a JSON request's own."""
    content = _content(file)
    try:
        chosen = parse(FileOptions, options)
        if not JSON_OBJECT.match(content) and file.suffix.lower() != ".json":
            return answer_files.read(content, chosen)
        overruled = chosen.model_dump(include=_OVERRULING, exclude_unset=True, by_alias=False)
        return parse(TextRequest, content).model_copy(update=overruled)
    except ApiError as error:
        raise Problem(f"{file}: {as_sentence(error, _FLAGS)}") from None


def compared(baseline: Path, comparison: Path, options: dict[str, str]) -> TextRequest:
    first, second = read_survey(baseline, options), read_survey(comparison, options)
    for file, survey in ((baseline, first), (comparison, second)):
        if survey.comparison:
            raise Problem(f"{file} holds two sets already, so it cannot be used with --compare.")
    columns = list(dict.fromkeys([*(first.file_columns or ()), *(second.file_columns or ())]))
    sets = {"baseline": _under(columns, first), "comparison": _under(columns, second)}
    return first.model_copy(update=sets | {"file_columns": columns or None})


def _under(columns: list[str], survey: TextRequest) -> list[Sentence]:
    """The export has the other columns of both files, blank where a file lacks one."""
    places = {name: place for place, name in enumerate(survey.file_columns or ())}

    def cells(own: list[str]) -> list[str] | None:
        return [own[places[name]] if name in places else "" for name in columns] or None

    return [item.model_copy(update={"file_cells": cells(item.file_cells or [])}) for item in survey.baseline]


def _content(file: Path) -> bytes:
    content = files.read(file)
    try:
        return unpacked(content) if content.startswith(GZIP_MARK) else content
    except ValidationError:
        raise Problem(f"{file} is not a whole gzip file.") from None
    except PayloadTooLarge:
        raise Problem(f"{file} unpacks to more than 32 MiB.") from None
