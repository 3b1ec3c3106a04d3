"""Makes one request of two files, which the API cannot do: it reads one file a job."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from pydantic.alias_generators import to_camel

from coatcheck.bodies import GZIP_MARK, JSON_OBJECT, unpacked
from coatcheck.errors import ApiError, PayloadTooLarge, ValidationError
from coatcheck.jobs.job import MAX_LABEL_LENGTH
from coatcheck.validation import parse
from coatcheck.workloads.text.models import MAX_NAME_LENGTH, FileOptions, Sentence, SetNames, TextRequest
from coatcheck.workloads.text.reading import files as answer_files
from coatcheck_cli import files
from coatcheck_cli.errors import as_sentence
from coatcheck_infra.problem import Problem

_FLAGS = {to_camel(name): f"--{name.replace('_', '-')}" for name in FileOptions.model_fields} | {
    "surveyTitle": "--title"
}
_OVERRULING = {"survey_title", "theme", "granularity", "question", "split", "codebook"}


def read_survey(file: Path, options: Mapping[str, object]) -> TextRequest:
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


def compared(baseline: Path, comparison: Path, options: Mapping[str, object]) -> TextRequest:
    first, second = read_survey(baseline, options), read_survey(comparison, options)
    read = (baseline, first), (comparison, second)
    for file, survey in read:
        if survey.comparison:
            raise Problem(f"{file} holds two sets already, so it cannot be used with --compare.")
    columns = list(dict.fromkeys([*(first.file_columns or ()), *(second.file_columns or ())]))
    sets = {"baseline": _under(columns, first), "comparison": _under(columns, second)}
    names = SetNames(baseline=baseline.stem[:MAX_NAME_LENGTH], comparison=comparison.stem[:MAX_NAME_LENGTH])
    notes = [f"{file.name}: {note}" for file, survey in read for note in survey.reading_notes or ()]
    left_out = sum((Counter(survey.source.rows_left_out) for _, survey in read if survey.source), Counter())
    about = {
        "file_columns": columns or None,
        "set_names": names if names.baseline != names.comparison else None,
        "reading_notes": notes or None,
        "source": first.source and first.source.model_copy(update={"rows_left_out": dict(left_out)}),
        "split": first.split or second.split,
    }
    return first.model_copy(update=sets | about)


def label_of(request: TextRequest, file: Path, is_one_of_several: bool) -> str:
    column = request.source.text_column if is_one_of_several and request.source else None
    return ": ".join(filter(None, [request.survey_title or file.name, column]))[:MAX_LABEL_LENGTH]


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
