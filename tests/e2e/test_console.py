"""Signing in, what all pages share, and the Jobs page."""

import re

import pytest
from playwright.sync_api import Error, expect

from live import eventually


def probe(console, wait=20, **request):
    reply = console.http.post("/workloads/probe/jobs", json=request, headers={"Prefer": f"wait={wait}"})
    return reply.raise_for_status().json()["jobId"]


def test_link_signs_in_and_takes_its_key_out_of_the_address(console):
    assert console.page.url == console.url
    console.page.reload()
    expect(console.heading).to_have_text("Analyze a survey")
    console.button("Sign out").click()
    expect(console.heading).to_have_text("Sign in")
    assert console.page.evaluate("localStorage.length") == 0


def test_wrong_key_is_refused_and_the_right_one_leads_to_the_page_asked_for(console_of, stack):
    console = console_of(stack)
    console.page.goto(f"{console.url}#/jobs")
    console.page.get_by_label("API key").fill("cc_wrong")
    console.page.keyboard.press("Enter")
    expect(console.alert).to_have_text("That key is wrong or was revoked.")
    console.page.get_by_label("API key").fill(console.key)
    console.page.keyboard.press("Enter")
    expect(console.page.get_by_text("No jobs yet")).to_be_visible()


def test_console_works_under_a_stages_path_even_without_its_last_slash(console_of, stack):
    stage = f"{stack.deployment.emulator_url}/_aws/execute-api/{stack.deployment.outputs['ApiId']}/local"
    console, asked = console_of(stack, stage), []
    console.sign_in()
    assert console.page.url == f"{stage}/"
    console.page.on("request", lambda request: asked.append(request.url))
    console.button("Try an example").click()
    console.page.locator(".topic summary").first.click()
    expect(console.page.locator(".answers li").first).to_be_visible()
    assert [url for url in asked if not url.startswith(stage)] == []


def test_content_security_policy_blocks_markup_from_strings(console):
    with pytest.raises(Error, match="TrustedHTML"):
        console.page.evaluate("document.body.innerHTML = '<b>bold</b>'")
    eventually(lambda: console.page.title() and console.faults)  # Playwright delivers events only during a call.
    assert console.faults.pop() == "violated require-trusted-types-for"


def test_colours_follow_the_system_but_print_is_always_light(console):
    body = console.page.locator("body")
    expect(body).to_have_css("color", "rgb(28, 31, 30)")
    console.page.emulate_media(color_scheme="dark")
    expect(body).to_have_css("color", "rgb(235, 238, 236)")
    console.page.emulate_media(media="print")
    expect(body).to_have_css("color", "rgb(28, 31, 30)")


def test_jobs_are_filtered_and_a_failed_one_shows_its_error_and_can_be_retried(console):
    page, done, failed = console.page, probe(console), probe(console, action="refuse")
    console.open("Jobs", "Jobs")
    expect(page.locator("tbody tr")).to_contain_text([failed[:8], done[:8]])
    page.get_by_label("Status").select_option("FAILED")
    expect(page.locator("tbody tr")).to_have_count(1)
    page.reload()
    expect(page.locator("tbody tr")).to_have_text([re.compile("The probe was told to refuse.*Failed")])
    assert console.fits_a_phone()

    page.get_by_role("link", name=failed[:8]).click()
    expect(console.alert).to_have_text("Refused The probe was told to refuse.")
    expect(page.get_by_role("term")).to_contain_text(["Created", "Started", "Ended"])
    console.button("Retry").click()
    expect(page.get_by_text("Retry of")).to_be_visible()
    assert console.job()["retryOf"] == failed


def test_running_job_is_cancelled_and_then_deleted(console):
    page, job_id = console.page, probe(console, wait=0, seconds=5)
    page.goto(f"{console.url}#/jobs/{job_id}")
    console.button("Cancel").click()
    expect(page.locator(".badge")).to_have_text("Cancelled")

    page.once("dialog", lambda question: question.dismiss())
    console.button("Delete").click()
    assert console.job()["status"] == "CANCELLED"
    page.once("dialog", lambda question: question.accept())
    console.button("Delete").click()
    expect(page.get_by_text("No jobs yet")).to_be_visible()
    page.go_back()
    expect(console.heading).to_have_text("Job not found")


def test_result_too_large_for_a_reply_is_read_from_the_bucket(console):
    job_id = probe(console, text="coat ", repeat=250_000)
    console.page.goto(f"{console.url}#/jobs/{job_id}")
    expect(console.page.locator("pre")).to_contain_text('"text": "coat coat')
    assert "resultUrl" in console.job()
