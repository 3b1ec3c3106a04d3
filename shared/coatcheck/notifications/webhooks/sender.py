"""Sends one webhook POST to a checked address, within a fixed time.

It uses a plain socket. An HTTP library would resolve the host name again after our check, and would apply its timeout
to each read instead of to the whole call.
"""

import re
import socket
import ssl
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException, parse_headers
from io import BufferedIOBase
from urllib.parse import SplitResult, urlsplit

from coatcheck.notifications.webhooks import WebhookSettings
from coatcheck.notifications.webhooks.addresses import is_allowed

_CONNECT_SECONDS = 5
_STATUS_LINE = re.compile(rb"HTTP/1\.\d (\d{3})\s")


class NoAnswer(Exception):
    """The receiver did not answer. The message is shown on the job."""


class NotAllowed(Exception):
    """The receiver's address is not allowed, so there is no retry. The message is shown on the job."""


def _look_up(host: str) -> list[str]:
    return [str(entry[4][0]) for entry in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


@dataclass(frozen=True)
class Sender:
    settings: WebhookSettings
    resolve: Callable[[str], Sequence[str]] = _look_up
    connect: Callable[[tuple[str, int], float], socket.socket] = socket.create_connection
    tls: ssl.SSLContext = field(default_factory=ssl.create_default_context)

    def post(self, url: str, headers: Mapping[str, str], body: bytes) -> int:
        """Post the body and return the reply's status. Never read the reply's body or follow a redirect."""
        parts, deadline = urlsplit(url), time.monotonic() + self.settings.timeout_seconds
        try:
            with self._connected(parts, deadline) as plain, _close_at_deadline(plain, deadline):
                link = HTTPConnection(str(parts.hostname), _port(parts))
                is_secure = parts.scheme == "https"
                link.sock = self.tls.wrap_socket(plain, server_hostname=parts.hostname) if is_secure else plain
                with link.sock:
                    target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
                    link.request("POST", target, body, {"Host": parts.netloc, **headers})
                    with link.sock.makefile("rb") as reply:
                        return _final_status(reply)
        except (OSError, HTTPException) as error:
            if time.monotonic() >= deadline:
                raise NoAnswer(f"No answer within {self.settings.timeout_seconds} s") from None
            raise NoAnswer(_describe_error(error)) from None

    def _connected(self, parts: SplitResult, deadline: float) -> socket.socket:
        pool = ThreadPoolExecutor(1)  # A DNS lookup has no timeout of its own, so it runs in a thread.
        lookup = pool.submit(self.resolve, str(parts.hostname))
        pool.shutdown(wait=False)
        addresses = lookup.result(deadline - time.monotonic())
        if not all(is_allowed(parts.scheme, ip, self.settings.allow_loopback) for ip in addresses):
            raise NotAllowed("The host has an address that is not public")
        for ip in addresses:
            if (left := deadline - time.monotonic()) > 0:
                with suppress(OSError):
                    return self.connect((ip, _port(parts)), min(left, _CONNECT_SECONDS))
        raise NoAnswer("Could not connect")


def _port(parts: SplitResult) -> int:
    return parts.port or (443 if parts.scheme == "https" else 80)


def _final_status(reply: BufferedIOBase) -> int:
    """Skip interim replies such as 103, which http.client would treat as the final one."""
    while line := _STATUS_LINE.match(reply.readline(1024)):
        if (status := int(line[1])) >= 200:
            return status
        parse_headers(reply)
    raise HTTPException


@contextmanager
def _close_at_deadline(connection: socket.socket, deadline: float) -> Iterator[None]:
    """Shut the connection down at the deadline, even if the receiver keeps sending a byte at a time."""

    def hang_up() -> None:
        with suppress(OSError):
            handle.shutdown(socket.SHUT_RDWR)

    connection.settimeout(None)
    with connection.dup() as handle:  # TLS takes over the original socket, so keep a duplicate.
        timer = threading.Timer(deadline - time.monotonic(), hang_up)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()


def _describe_error(error: Exception) -> str:
    match error:
        case socket.gaierror():
            return "The host's name was not found"
        case ssl.SSLCertVerificationError():
            return "The host's certificate is not valid"
    return "The connection broke"
