"""Writing to a terminal. What came from a user or a server is shown as text, and never obeyed."""

import html
import json
import re
import sys

from rich.console import Console, RenderableType
from rich.text import Text

# Control characters, those that reverse the direction of what follows, and halves of a pair.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_MARKDOWN = re.compile(r"\\([!-/:-@\[-`{-~])|(\*\*)|(&#?\w+;)|(.)", re.DOTALL)


def console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def print_table(table: RenderableType) -> None:
    """Without the padding after each line, which a pipe would keep and a narrowed window would wrap."""
    screen = console()
    for segments in screen.render_lines(table, pad=False):
        line = Text.assemble(*((segment.text, segment.style or "") for segment in segments))
        line.rstrip()
        screen.print(line, soft_wrap=True)


def plain(text: str) -> str:
    return _UNSAFE.sub(" ", text)


def styled(text: str, style: str = "") -> Text:
    return Text(plain(text), style)


def from_markdown(sentence: str) -> Text:
    """An insight uses only bold and escapes. A whole renderer would also make links."""
    text, bold = Text(), False
    for escaped, stars, entity, other in _MARKDOWN.findall(sentence):
        bold ^= bool(stars)
        text.append(plain(escaped or html.unescape(entity) or other), "bold" if bold else None)
    return text


def say(message: str) -> None:
    """For the person, not for a pipe."""
    print(*map(plain, message.split("\n")), sep="\n", file=sys.stderr, flush=True)


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2))  # in ASCII, so with every control character escaped
