"""`coatcheck demo audio`: from a message on the queue to a WAV in the bucket."""

import hashlib
import json
import time
import uuid
from datetime import UTC, datetime, timedelta

from coatcheck.client import Client, JobView
from coatcheck_cli.service import Service
from coatcheck_infra.deployment import Deployment
from coatcheck_infra.problem import Problem

_TIMEOUT_SECONDS = 120


def recover_a_call(service: Service) -> None:
    assert service.local
    deployment = Deployment.local(service.local.emulator_url)
    started = (datetime.now(UTC) - timedelta(hours=2)).isoformat(timespec="seconds")
    call = {"dialogGroupId": f"demo.{uuid.uuid4().hex[:8]}", "group": "demo", "startedAt": started}
    since = datetime.now(UTC)
    deployment.client("sqs").send_message(QueueUrl=deployment.outputs["AudioQueueUrl"], MessageBody=json.dumps(call))
    print(f"Put a made-up call on the queue. The provider is simulated.\n  {json.dumps(call)}", flush=True)

    shown = ""

    def show(job: JobView) -> None:
        nonlocal shown
        if shown != (shown := f"{job.status} {job.stage or ''}".strip()):
            print(f"Job {job.job_id}: {shown}", flush=True)

    job = _first_job(service.client, since)
    result = service.client.wait(job, timeout=_TIMEOUT_SECONDS, on_progress=show, interval=0.25).result or {}
    for recording in result["recordings"]:
        bucket = deployment.outputs["BucketName"]
        audio = deployment.client("s3").get_object(Bucket=bucket, Key=recording["key"])["Body"].read()
        verdict = "matches" if hashlib.sha256(audio).hexdigest() == recording["sha256"] else "DOES NOT MATCH"
        print(f"{result['outcome']}: {recording['key']}\n  {len(audio):,} bytes; the SHA-256 {verdict} the provider's")
    print(json.dumps(result["metadata"], indent=2))


def _first_job(client: Client, since: datetime) -> JobView:
    """Find the job by listing, because sending to the queue returns no job id."""
    for _ in range(_TIMEOUT_SECONDS * 4):
        if jobs := list(client.list(workload="audio", created_after=since)):
            return jobs[-1]
        time.sleep(0.25)
    raise Problem("The call on the queue never became a job; see stack.log in the state folder.")
