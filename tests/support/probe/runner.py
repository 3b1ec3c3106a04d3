import json
import os
import tempfile
import time
import uuid
from importlib.util import find_spec
from pathlib import Path

from coatcheck.workload import PermanentError
from probe import ProbeResult


def run(request, job):
    text = request.text * request.repeat
    job.report("working", 10)
    match request.action:
        case "crash":
            os._exit(1)
        case "crash_once":
            marker = Path(tempfile.gettempdir()) / f"crashed-{request.text}"
            if not marker.exists():
                marker.touch()
                os._exit(1)
        case "hang":
            time.sleep(3600)
        case "raise":
            raise RuntimeError(request.text)
        case "refuse":
            raise PermanentError("Refused", "The probe was told to refuse.")
        case "second_best":
            job.do_not_cache()
        case "look_around":
            found = {name: spec.origin for name in ("pydantic", "pytest") if (spec := find_spec(name))}
            text = json.dumps({"packages": found, "variables": list(os.environ)})
        case "trespass":
            text = _trespass()
    end = time.monotonic() + request.seconds
    while time.monotonic() < end:
        time.sleep(0.05)
        job.report("working", 50)
    job.attach("export.csv", f"text\r\n{text}\r\n".encode())
    for name, content in request.files:
        job.attach(name, content.encode("latin-1"))
    return ProbeResult(text=text, numbers=request.numbers, run=str(uuid.uuid4()))


def _trespass():
    """Try what a worker's role does not allow."""
    from botocore.exceptions import ClientError

    from coatcheck_lambdas import wiring

    try:
        wiring.client("dynamodb").scan(TableName=wiring.table().name)
    except ClientError as error:
        return error.response["Error"]["Code"]
    return "allowed"
