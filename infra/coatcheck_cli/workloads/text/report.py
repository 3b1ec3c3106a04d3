"""Shows a text analysis on a terminal."""

from rich import box
from rich.console import Group
from rich.table import Column, Table
from rich.text import Text

from coatcheck.workloads.text.models import UNNAMED_SETS, Change, Cluster, TextResult
from coatcheck_cli.terminal import console, from_markdown, print_table, styled

_COLOURS = {"positive": "green", "negative": "red", "neutral": "yellow"}
_IN_DETAIL = 15


def print_clusters(result: TextResult) -> None:
    compares = any(cluster.change for cluster in result.clusters)
    share = Column("Change" if compares else "Share", justify="right", no_wrap=True)
    columns = Column("Answers", justify="right"), share, "Sentiment", Column("Topic", overflow="fold")
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for place, cluster in enumerate(result.clusters):
        detailed = place < _IN_DETAIL or (cluster.change and cluster.change.significant)
        title = styled(cluster.title, "bold")
        table.add_row(
            f"{cluster.size:,}",
            _change(cluster.change) if cluster.change else _percent(cluster.share),
            Text(cluster.sentiment, _COLOURS[cluster.sentiment]),
            Group(title, _insights(cluster), "") if detailed else title,
        )
    screen = console()
    if result.question:
        screen.print(styled(result.question, "bold underline"), "", sep="\n")
    if result.clusters:
        print_table(table)
    counts = f"{len(result.unassigned):,} of {result.totals.comments:,}"
    screen.print(f"{len(result.clusters)} cluster{'s' * (len(result.clusters) != 1)}; {counts} answers belong to none.")
    if result.totals.answered not in (None, 0, result.totals.comments):
        screen.print(f"Shares are of the {result.totals.answered:,} who answered.")
    if compares:
        names = result.set_names or UNNAMED_SETS
        screen.print(styled(f"Shares run from {names.baseline} to {names.comparison}; * marks a significant change."))
    if len(result.clusters) > _IN_DETAIL:
        screen.print("--json has the insights of the smaller clusters too.")
    for note in result.notes:
        screen.print(styled(note, "yellow"))


def _insights(cluster: Cluster) -> Table:
    bullets = Table.grid(Column(), Column(overflow="fold"), padding=(0, 1))
    for insight in cluster.key_insights or (*(cluster.key_differences or ()), *(cluster.key_similarities or ())):
        bullets.add_row("•", from_markdown(insight))
    return bullets


def _change(change: Change) -> Text:
    shares = f"{_percent(change.baseline_share)} → {_percent(change.comparison_share)}"
    return Text(f"* {shares}", "bold magenta") if change.significant else Text(shares)


def _percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"
