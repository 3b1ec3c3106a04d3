"""How a report was made, for a reader who did not run it."""

from collections.abc import Iterator

from coatcheck.workloads.text.models.breakdowns import SMALL_GROUP
from coatcheck.workloads.text.reports.outline import Outline
from coatcheck.workloads.text.writing.insights import plural

ACCURACY = (
    "The model was tested on coded examples that it had not learned from. Precision is how often it is right when it "
    "gives a theme. Recall is how many of a theme's comments it finds. A theme with few examples cannot be measured."
)


def method(outline: Outline) -> Iterator[tuple[str, str]]:
    """Headings, each with a paragraph of plain text."""
    yield "Data", _data(outline)
    if not outline.clusters:
        return
    yield "Topics", _topics(outline)
    yield "Tone", "A model judged the tone of what each comment says on each topic. It gets some wrong."
    yield "Wording", _wording(outline)
    if outline.impacts():
        yield "Impact", _impact(outline)
    if tests := _tests(outline):
        yield "Significance", tests


def _data(outline: Outline) -> str:
    source, responses = outline.result.source, outline.result.totals.comments
    read = f"This covers {plural(responses, 'response')}"
    if source and source.text_column:
        read += f" in the column “{source.text_column}”" + (f" of the sheet “{source.sheet}”" if source.sheet else "")
    if outline.answered == responses:
        return f"{read}."
    return (
        f"{read}. Blanks and non-answers such as “n/a” make up {responses - outline.answered:,} of them. "
        "The rest are the comments, and every share is a part of those."
    )


def _topics(outline: Outline) -> str:
    found = "A language model grouped the comments by meaning."
    if codebook := outline.result.codebook:
        found = (
            f"A language model matched each comment to the themes of the codebook “{codebook.name}”, version "
            f"{codebook.version}. What fitted none of them was searched for new topics."
        )
        if not outline.accuracy():
            found += " The codebook has too few coded examples to measure how often the model is right."
    return (
        f"{found} It misplaces some. A comment can raise several topics, so shares need not add up to 100%. "
        f"In no topic: {plural(outline.in_no_topic, 'comment')}."
    )


def _wording(outline: Outline) -> str:
    writer = outline.result.written_by
    what = "Insights and the titles of new topics" if outline.result.codebook else "Titles and insights"
    how = "made by rules from the comments' own words" if writer == "extractive" else f"written by the model {writer}"
    return f"{what} were {how}. Quotes are real, with personal details masked where they were recognized."


def _impact(outline: Outline) -> str:
    held = outline.score and outline.score.adjusted
    return (
        "A topic's effect is the gap in score between those who raise it and the rest"
        f"{', other topics being equal' if held else ''}. Its weight is that effect times its "
        "share. Both show what goes together, and neither proves a cause. The 95% interval is not corrected for the "
        "number of topics, so it may leave out zero where the link is not clear."
    )


def _tests(outline: Outline) -> str | None:
    used = {
        "Fisher's exact test for groups": outline.segments or outline.sets,
        "the Cochran-Armitage test for trends": outline.trend,
        "a regression for impact": outline.score,
    }
    names = [name for name, applies in used.items() if applies]
    if not names:
        return None
    small = f" A group of fewer than {SMALL_GROUP} is marked †, as its figures are rough."
    return (
        "A finding is called clear only if chance is unlikely to explain it: p is below 0.05, after a correction for "
        f"the number of tests ({'; '.join(names)}). Where none is clear, there may still be one too small to show."
        + (small if outline.result.breakdowns else "")
    )
