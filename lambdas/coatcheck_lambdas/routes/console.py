"""Serves the web console. Its files are read at the first request for one, so other routes pay nothing for them."""

import base64
import hashlib
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

from coatcheck.errors import NotFound
from coatcheck_lambdas import wiring
from coatcheck_lambdas.http.replies import Reply
from coatcheck_lambdas.http.request import Call
from coatcheck_lambdas.http.route import route

# Text only: the gateway passes no binary reply.
_MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml", ".json": "application/json"}
_FOLDER = Path(__file__).parents[1] / "console"
# From /prod, unlike /prod/, a relative address starts above the stage. Only the browser is sure which it asked for.
_ADD_SLASH = 'location.pathname.endsWith("/") || location.replace(location.href.replace(/(?=[?#]|$)/, "/"))'


@route("GET", "/", {200: "text/html"}, public=True)
def console(call: Call) -> Reply:
    """The web console."""
    page = _files()["index.html"].format(folder=f"console/{_version()}", add_slash=_ADD_SLASH)
    headers = {"Content-Security-Policy": _policy(), "Referrer-Policy": "no-referrer"}
    return Reply(200, "text/html; charset=utf-8", page, headers)


@route("GET", "/console/{version}/{name}", {200: "*/*"}, errors=(NotFound,), public=True)
def console_file(call: Call, version: str, name: str) -> Reply:
    """One of the web console's files."""
    media_type = _MEDIA_TYPES.get(Path(name).suffix)
    if media_type is None or name not in _files():
        raise NotFound("The console has no such file")
    # A page from before a deployment still gets its files, but must not keep them under the old version.
    headers = {"Cache-Control": "public, max-age=31536000, immutable"} if version == _version() else {}
    return Reply(200, f"{media_type}; charset=utf-8", _files()[name], headers)


@cache
def _files() -> dict[str, str]:
    paths = (path for path in sorted(_FOLDER.parent.glob("**/console/*")) if path.suffix in (".html", *_MEDIA_TYPES))
    return {path.name: path.read_text(encoding="utf-8") for path in paths}


@cache
def _version() -> str:
    return hashlib.sha256(repr(_files()).encode()).hexdigest()[:12]


def _policy() -> str:
    bucket = urlsplit(wiring.bucket().link("any"))  # signing calls nothing, and gives the origin that real links have
    inline = base64.b64encode(hashlib.sha256(_ADD_SLASH.encode()).digest()).decode()
    return "; ".join(
        [
            "default-src 'none'",
            f"script-src 'self' 'sha256-{inline}'",
            "style-src 'self'",
            "img-src 'self' blob:",
            f"connect-src 'self' {bucket.scheme}://{bucket.netloc}",
            "base-uri 'none'",
            "form-action 'none'",
            "frame-ancestors 'none'",
            "require-trusted-types-for 'script'",
        ]
    )
