import csv
import json
import os
import signal
import subprocess

import pytest

from coatcheck import Client
from coatcheck_cli.workloads import PLUGINS
from fake_claude import YARD, message
from live import COATCHECK, coatcheck, eventually
from photos import KINDS


@pytest.fixture
def cli(stack):
    return lambda *arguments, **options: coatcheck(*arguments, "--state", stack.state, **options)


def test_two_files_of_different_forms_are_compared_and_exported(cli, tmp_path):
    (tmp_path / "a.csv").write_text("id,comment,shop\n" + "".join(f"a{n},My refund is late.,York\n" for n in range(5)))
    (tmp_path / "b.txt").write_text("My refund is very late.\n" * 4)
    run = cli("analyze", "a.csv", "--compare", "b.txt", "--out", "rows.csv", "--json", cwd=tmp_path)
    assert json.loads(run.stdout)["result"]["totals"]["sentences"] == 9
    rows = csv.DictReader((tmp_path / "rows.csv").read_text("utf-8-sig").splitlines())
    assert [(row["set"], row["shop"]) for row in rows] == [("baseline", "York")] * 5 + [("comparison", "")] * 4


@pytest.mark.parametrize(("name", "start"), [("out.html", b"<!doctype html>"), ("OUT.XLSX", b"PK")])
def test_report_is_saved_in_the_form_that_its_name_asks_for(cli, tmp_path, name, start):
    (tmp_path / "a.txt").write_text("My refund is very late.\n" * 4)
    assert cli("analyze", "a.txt", "--out", name, cwd=tmp_path).returncode == 0
    assert (tmp_path / name).read_bytes().startswith(start)


def test_two_questions_are_two_jobs_with_their_own_labels_and_files(cli, tmp_path):
    (tmp_path / "a.csv").write_text("Liked,Disliked\n" + "The bed was soft. Staff were kind.,No parking\n" * 5)
    columns = "--text-column", "Liked", "--text-column", "Disliked"
    jobs = json.loads(cli("analyze", "a.csv", *columns, "--out", "rows.csv", "--json", cwd=tmp_path).stdout)
    assert [(job["label"], job["result"]["question"], len(job["result"]["clusters"])) for job in jobs] == [
        ("a.csv: Liked", "Liked", 2),
        ("a.csv: Disliked", "Disliked", 1),
    ]
    assert sorted(file.name for file in tmp_path.glob("rows*")) == ["rows-1-liked.csv", "rows-2-disliked.csv"]
    assert cli("jobs", "download", jobs[0]["jobId"], cwd=tmp_path).returncode == 0
    assert len((tmp_path / "mentions.csv").read_text().splitlines()) == 11


def test_failed_job_exits_with_1_and_a_script_still_gets_the_job(cli):
    run = cli("submit", "probe", "-", "--wait", "--json", input='{"action": "refuse"}')
    assert (run.returncode, json.loads(run.stdout)["status"]) == (1, "FAILED")
    assert run.stderr.endswith("failed (Refused): The probe was told to refuse.\n")
    assert run.stderr.count("\n") == 1


def test_job_is_waited_for_cancelled_retried_and_deleted(cli, stack):
    job_id = stack.submit(seconds=5, action="hang")
    assert cli("jobs", "wait", job_id, "--timeout", 0).returncode == 124
    assert json.loads(cli("jobs", "cancel", job_id, "--json").stdout)["status"] == "CANCELLED"
    again = cli("jobs", "retry", job_id).stdout.strip()
    assert job_id in cli("jobs", "show", again).stdout
    assert cli("jobs", "delete", again).returncode == 0
    assert stack.http.get(f"/jobs/{again}").status_code == 404


def test_ctrl_c_exits_with_130_and_leaves_the_job(stack):
    job_id = stack.submit(action="hang")
    command = [*COATCHECK, "jobs", "wait", job_id, "--state", stack.state]
    terminal = os.environ | {"TTY_COMPATIBLE": "1", "TERM": "xterm"}
    with subprocess.Popen(command, stderr=subprocess.PIPE, env=terminal) as process:
        eventually(lambda: b"pending" in process.stderr.read1())  # The progress bar has appeared.
        process.send_signal(signal.SIGINT)
        assert b"goes on" in process.communicate()[1]
    assert process.returncode == 130
    assert stack.http.post(f"/jobs/{job_id}/cancel").status_code == 200


def test_url_and_key_reach_the_service_past_a_proxy_setting(stack):
    stack.submit()
    proxied = os.environ | {"http_proxy": stack.deployment.client("s3").meta.endpoint_url, "no_proxy": ""}
    run = coatcheck("jobs", "list", "--limit", 1, "--json", "--url", stack.url, "--key", stack.key, env=proxied)
    assert len(json.loads(run.stdout)) == 1
    run = coatcheck("jobs", "list", "--url", stack.url, "--key", "wrong")
    assert (run.returncode, run.stdout, "--key" in run.stderr) == (1, "", True)


def test_smoke_passes_as_a_pipeline_calls_it_and_leaves_no_job(stack):
    key = stack.deployment.keys.create("pipeline")
    run = coatcheck("smoke", "--url", f"{stack.url}/", env=os.environ | {"COATCHECK_API_KEY": key})
    assert (run.returncode, run.stderr, "a text job" in run.stdout) == (0, "", True)
    assert stack.client(key).get("/jobs").json()["jobs"] == []


def test_smoke_accepts_a_real_yard_result(stack):
    trial = PLUGINS["yard"].smoke_job
    with Client(stack.url, stack.key) as client:
        assert trial.accepts(client.wait(client.submit("yard", trial.request), timeout=60).result)


def test_photo_gets_plants_or_says_that_it_needs_claude(cli, claude_stack, tmp_path):
    (photo := tmp_path / "yard").write_bytes(next(iter(KINDS.values()))())
    claude_stack.claude.default = message(YARD)
    run = coatcheck("yard", photo, "--zip", "22903", "--json", "--state", claude_stack.state)
    assert json.loads(run.stdout)["result"]["recommendations"]
    run = cli("yard", photo, "--zip", "22903")
    assert (run.returncode, "--sun" in run.stderr) == (1, True)
