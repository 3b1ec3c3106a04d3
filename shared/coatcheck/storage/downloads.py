"""How a job's file is described to whoever downloads it."""

import mimetypes
from urllib.parse import quote

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def media_type(name: str) -> str:
    if name.endswith(".xlsx"):  # Python knows this one only from system files, which Lambda lacks.
        return XLSX
    return mimetypes.guess_type(name)[0] or "application/octet-stream"


def content_type(name: str) -> str:
    kind = media_type(name)
    return f"{kind}; charset=utf-8" if kind.startswith("text/") else kind


def attachment(name: str) -> str:
    """A Content-Disposition that makes a browser save the file, and never render it."""
    encoded = quote(name, safe="")
    return f'attachment; filename="{name}"' if encoded == name else f"attachment; filename*=UTF-8''{encoded}"
