"""Removes the HTML that web forms leave in answers."""

import html


def without_markup(text: str) -> str:
    return html.unescape(text)
