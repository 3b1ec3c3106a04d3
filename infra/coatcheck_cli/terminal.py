"""Terminal output. Text from a user or a server is never interpreted as markup or escape codes."""

import json
import re
import sys

from rich.console import Console, RenderableType
from rich.text import Text

# This matches control characters, characters that change the text's direction, and lone surrogates.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def print_table(table: RenderableType) -> None:
    """Print the table without trailing spaces, which a pipe would keep and a narrow window would wrap."""
    screen = console()
    for segments in screen.render_lines(table, pad=False):
        line = Text.assemble(*((segment.text, segment.style or "") for segment in segments))
        line.rstrip()
        screen.print(line, soft_wrap=True)


def plain(text: str) -> str:
    return _UNSAFE.sub(" ", text)


def styled(text: str, style: str = "") -> Text:
    return Text(plain(text), style)


def say(message: str) -> None:
    """Print a message to standard error, so that it stays out of piped output."""
    print(*map(plain, message.split("\n")), sep="\n", file=sys.stderr, flush=True)


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2))  # The output is ASCII, so every control character is escaped.
