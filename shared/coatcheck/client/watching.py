"""Follows a job on a WebSocket."""

import json
import time
from collections.abc import Callable, Iterator
from itertools import islice

from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from coatcheck.client.connection import ERRORS, Unreachable, is_loopback, pauses
from coatcheck.errors import InternalError
from coatcheck.jobs.view import JobView

_QUIET_SECONDS = 300  # After this long without a message, subscribe again in case one was lost.


def watch(new_address: Callable[[], str], job_id: str, retries: int) -> Iterator[JobView]:
    """Yield each change of the job. API Gateway limits a connection's life, so reconnect when it closes."""
    last, backoff = None, islice(pauses(), retries)
    while True:
        try:
            for job in _on_one_connection(new_address(), job_id):
                backoff = islice(pauses(), retries)
                if job != last:
                    yield (last := job)
                if not job.status.is_open:
                    return
        except (OSError, WebSocketException, InternalError) as error:
            if (pause := next(backoff, None)) is None:
                raise Unreachable(f"The WebSocket for live updates failed: {error}.") from error
            time.sleep(pause)


def _on_one_connection(address: str, job_id: str) -> Iterator[JobView]:
    with connect(address, proxy=None if is_loopback(address) else True) as socket:
        socket.send(json.dumps({"action": "subscribe", "jobId": job_id}))
        while (message := json.loads(socket.recv(_QUIET_SECONDS))).get("type") == "job":
            yield JobView.model_validate(message["job"])
    # API Gateway's own errors, such as throttling, have no `error` field.
    kind = next((kind for kind in ERRORS.values() if kind.__name__ == message.get("error")), InternalError)
    raise kind(str(message.get("message")))
