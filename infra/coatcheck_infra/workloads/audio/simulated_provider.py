"""A simulated export provider. It follows our own assumptions, so it proves nothing about the real one.

Its recordings are a generated tone. It has one for every call that is waiting, unless the id starts with "missing-".
"""

import hashlib
import io
import json
import math
import secrets
import threading
import time
import wave
from array import array
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import lru_cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

CREDENTIALS = {"username": "local", "password": "local"}
PAGE_SIZE = 50

Reply = tuple[int, object]


@dataclass
class Simulation:
    calls: Callable[[str], Iterable[tuple[str, int]]] = lambda group: ()
    """Returns the ids and hours of a group's calls. A real provider would already know them."""
    export_seconds: float = 1
    dialogs: dict[str, int] = field(default_factory=dict)
    exports: list[dict[str, Any]] = field(default_factory=list)
    tokens: set[str] = field(default_factory=set)
    intercept: Callable[[str, str], Reply | None] = lambda method, path: None
    """Lets a test replace the provider's reply."""

    def answer(self, method: str, address: str, token: str, body: bytes) -> Reply:
        url = urlsplit(address)
        if reply := self.intercept(method, url.path):
            return reply
        if url.path.endswith("/openid-connect/token"):
            return self._log_in(dict(parse_qsl(body.decode())))
        if token not in self.tokens:
            return 401, {}
        match method, [unquote(part) for part in url.path.split("/")[4:]]:
            case "POST", [group, "exports"]:
                return self._create(group, json.loads(body))
            case "GET", [group, "exports", export_id, *rest]:
                for export in self.exports:
                    if (export["group"], export["id"]) == (group, export_id):
                        return self._read(export, rest, int(dict(parse_qsl(url.query)).get("page", 0)))
        return 404, {}

    def _log_in(self, form: dict[str, str]) -> Reply:
        if not (CREDENTIALS.items() <= form.items() or form.get("refresh_token") in self.tokens):
            return 401, {}
        self.tokens.add(token := secrets.token_hex())
        return 200, {"access_token": token, "refresh_token": token, "expires_in": 300}

    def _create(self, group: str, request: dict[str, str]) -> Reply:
        start, end = (datetime.fromisoformat(request[edge]).timestamp() for edge in ("from", "to"))
        if start % 3600 or end % 3600 or not 0 < end - start <= 48 * 3600 or end > time.time():
            return 400, {}
        for export in self.exports:
            if export["group"] == group and (export["name"] == request["name"] or time.time() < export["ready_at"]):
                return 409, {name: export[name] for name in ("id", *request)}
        export = {"id": secrets.token_hex(8), **request}
        ready_at = time.time() + self.export_seconds
        self.exports.append(export | {"group": group, "hours": (start, end), "ready_at": ready_at, "files": {}})
        return 201, export

    def _read(self, export: dict[str, Any], rest: list[str], page: int) -> Reply:
        files: dict[str, bytes] = export["files"]
        match rest:
            case []:
                return 200, {"status": "READY" if time.time() >= export["ready_at"] else "RUNNING"}
            case ["files"]:
                for call_id, hour in self.calls(export["group"]) if page == 0 else ():
                    if export["hours"][0] <= hour < export["hours"][1] and not call_id.startswith("missing-"):
                        for dialog in range(self.dialogs.get(call_id, 1)):
                            files |= _dialog(call_id, hour, dialog)
                names = list(files)[page : page + PAGE_SIZE]
                listed = [
                    {"name": n, "size": len(files[n]), "sha256": hashlib.sha256(files[n]).hexdigest()} for n in names
                ]
                return 200, {"files": listed, "next": page + PAGE_SIZE if page + PAGE_SIZE < len(files) else None}
            case ["files", name] if name in files:
                return 200, files[name]
        return 404, {}


def _dialog(call_id: str, hour: int, number: int) -> dict[str, bytes]:
    stem = f"{call_id}~simulated~{hour * 1000}~dialog-{number}"
    started = datetime.fromtimestamp(hour, UTC).isoformat()
    record = {"dialogId": f"dialog-{number}", "accountId": "simulated", "startedAt": started, "durationSeconds": 1}
    pitch = 220 + hashlib.sha256(stem.encode()).digest()[0]
    return {f"{stem}.wav": _tone(pitch), f"{stem}.json": json.dumps(record | {"callerNumber": "+15555550100"}).encode()}


@lru_cache(maxsize=256)
def _tone(hertz: int) -> bytes:
    rate = 8000
    samples = array("h", (int(8000 * math.sin(math.tau * hertz * i / rate)) for i in range(rate)))
    with wave.open(content := io.BytesIO(), "wb") as audio:
        audio.setparams((1, 2, rate, 0, "NONE", ""))
        audio.writeframes(samples.tobytes())
    return content.getvalue()


def serve(simulation: Simulation) -> ThreadingHTTPServer:
    """Serve the simulation on a free loopback port, until the server is shut down."""
    lock = threading.Lock()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            token = self.headers.get("Authorization", "").removeprefix("Bearer ")
            request = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            with lock:
                status, body = simulation.answer(self.command, self.path, token, request)
            content = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(status)
            self.send_header("Content-Length", str(len(content)))
            if status == 429:
                self.send_header("Retry-After", "3")
            self.end_headers()
            self.wfile.write(content)

        do_POST = do_GET  # noqa: N815

        def log_message(self, *_: object) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    return server
