"""What a reader should know before trusting a result, in plain text."""

from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches

from coatcheck.workloads.text.english.language import mostly_not_english
from coatcheck.workloads.text.models import FileOptions, TextRequest
from coatcheck.workloads.text.statistics.comparison import SIGNIFICANCE, fisher
from coatcheck.workloads.text.statistics.findings import Findings


def notes_on(findings: Findings, is_default_model: bool) -> Iterator[str]:
    yield from map(_ignored, findings.request.ignored_options or ())
    yield from findings.request.reading_notes or ()
    if not findings.answered:
        yield 'Every sentence is blank or a non-answer such as "n/a", so there is nothing to cluster.'
    elif findings.request.comparison:
        yield from _answer_rates(findings)
    if mostly_not_english([member.passage for member in findings.members]):
        yield (
            "Most answers do not seem to be in English. The default model and the rules for titles know only English, "
            "so clusters, titles and sentiment may be unreliable."
            if is_default_model
            else "Most answers do not seem to be in English, the only language that the rules for titles know."
        )
    if not is_default_model:
        yield "This stage does not use the default model, so sentiment is only a rough guide."


def _ignored(name: str) -> str:
    in_query, in_json = (list(model.model_json_schema()["properties"]) for model in (FileOptions, TextRequest))
    if name in in_query + in_json:
        applies = "is read only from the query string of a file" if name not in in_json else "belongs in a JSON body"
        return f'The option "{name}" was ignored: it {applies}.'
    meant = get_close_matches(name, in_query + in_json, n=1)
    return f'The option "{name}" is unknown, and was ignored.' + (f' Did you mean "{meant[0]}"?' if meant else "")


def _answer_rates(findings: Findings) -> Iterator[str]:
    asked = Counter(comment.set for comment in findings.comments)
    answered, names = findings.set_sizes, findings.set_names.to_dict()
    fewer, more = sorted(asked, key=lambda name: answered[name] / asked[name])
    rate = {name: f"{answered[name]:,} of {asked[name]:,} ({answered[name] / asked[name]:.0%})" for name in asked}
    if not answered[fewer]:
        yield f'Nobody answered in "{names[fewer]}", so the sets cannot be compared.'
    elif fisher(answered[fewer], asked[fewer], answered[more], asked[more]) < SIGNIFICANCE:
        yield (
            f'Fewer answered in "{names[fewer]}": {rate[fewer]}, against {rate[more]} in "{names[more]}". '
            "Shares and tests count only those who answered, who may differ from those who did not."
        )
