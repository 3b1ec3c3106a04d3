"""The real CDK command line, at the version that the workflow deploys with, against the emulator."""

import json
import os
import re
import subprocess
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest

from coatcheck_infra.deployment import Deployment
from coatcheck_infra.local.deploy import _ASSET_BUCKET
from coatcheck_infra.local.stack import _emulator, _listen, _url
from coatcheck_infra.local.state import State

ROOT = Path(__file__).parents[2]
[CDK] = re.findall(r"^  CDK: (.+)$", (ROOT / ".github/workflows/deploy.yml").read_text(), re.MULTILINE)


@pytest.fixture
def emulator(tmp_path):
    """Start an empty emulator. Yield its process, its own URL and the API's URL."""
    state = State(tmp_path / "state")
    with ExitStack() as held:
        lock, aws, api = (held.enter_context(thing) for thing in (state.lock(), _listen(0), _listen(0)))
        state.scratch.mkdir()
        urls = _url(aws), _url(api)
        yield held.enter_context(_emulator(state, lock, aws, api)), *urls


def test_job_outlives_a_second_deploy_that_adds_a_workload(emulator, tmp_path):
    process, aws_url, api_url = emulator
    environment = os.environ | {
        "AWS_ENDPOINT_URL": aws_url,
        "AWS_ENDPOINT_URL_S3": aws_url.replace("127.0.0.1", "localhost"),
        "CDK_S3_FORCE_PATH_STYLE": "true",
        "CDK_HOME": str(tmp_path),
        "CDK_DISABLE_CLI_TELEMETRY": "true",
        "CDK_DISABLE_VERSION_CHECK": "true",
        "no_proxy": "127.0.0.1,localhost",
        "PYTHONPATH": str(ROOT / "tests/support"),
    }

    def cdk(*arguments, cwd=ROOT):
        command = [*CDK.split(), *arguments, "--no-notices"]
        run = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
        assert run.returncode == 0, run.stdout + run.stderr

    def deploy(*workloads):
        stages = json.dumps({"local": {"workloads": workloads}})
        options = ["--require-approval", "never", "--output", tmp_path / "cdk.out"]
        cdk("deploy", "-c", "stage=local", "-c", f"stages={stages}", *options)
        return Deployment.local(aws_url)

    def run_job(text):
        reply = http.post("/workloads/probe/jobs", json={"text": text}, headers={"Prefer": "wait=20"})
        assert reply.json().get("status") == "COMPLETED", reply.text
        return reply.json()

    # Run it away from cdk.json, which would trigger a synth.
    cdk("bootstrap", "aws://000000000000/us-east-1", cwd=tmp_path)
    # The bootstrap's policy for this bucket insists on TLS, which the emulator does not speak.
    Deployment.local(aws_url).client("s3").delete_bucket_policy(Bucket=_ASSET_BUCKET)
    first = deploy("probe")
    process.stdin.write(json.dumps([first.outputs, []]).encode() + b"\n")  # This opens the API's port.
    headers = {"Authorization": f"Bearer {first.keys.create('acme')}"}
    with httpx.Client(base_url=api_url, headers=headers, timeout=60, trust_env=False) as http:
        jobs = [run_job("in the table"), run_job("in the bucket" * 5000)]
        yard = {"conditions": {"sun": "full_sun"}, "zone": "7b"}
        assert http.post("/api/v1/analyses", json=yard).status_code == 404

        second = deploy("probe", "yard")
        assert first.outputs.items() < second.outputs.items()
        assert [http.get(job["statusUrl"]).json() for job in jobs] == jobs
        assert http.post("/api/v1/analyses", json=yard).is_success
        assert run_job("afterwards")["result"]["text"] == "afterwards"
