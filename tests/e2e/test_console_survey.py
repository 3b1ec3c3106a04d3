import csv
import io
import json

from playwright.sync_api import expect

from browsing import held_up
from coatcheck_cli.workloads.text.demo import SURVEY
from fake_claude import write_clusters

ANSWERS = [item["sentence"] for item in json.loads(SURVEY.read_text())["baseline"]]
REFUNDS = [answer for answer in ANSWERS if "refund" in answer.lower()]
SCRIPT = '<script>document.title = "ran"</script>'


def choose_table(console, name, rows):
    csv.writer(file := io.StringIO()).writerows(rows)
    console.choose_file("File of answers", name, "text/csv", file.getvalue().encode())


def test_chosen_column_becomes_a_report_that_reloads_downloads_and_prints(console):
    page = console.page
    choose_table(console, "spring.csv", [("why", "else"), *((f"{text} Thanks again.", text) for text in ANSWERS)])
    page.get_by_label("Column of answers").select_option("else")
    console.button("Analyze answers").click()
    expect(page.get_by_role("heading", name="What people say")).to_be_visible()

    page.reload()
    clusters = console.job()["result"]["clusters"]
    expect(console.heading).to_have_text("spring.csv")
    expect(page.locator(".topic h3")).to_have_text([cluster["title"] for cluster in clusters])
    split = ", ".join(f"{n} {name}" for name, n in sorted(clusters[0]["sentimentCounts"].items()) if n)
    expect(page.locator(".track").get_by_role("img").first).to_have_accessible_name(split)
    assert console.fits_a_phone()

    with page.expect_download() as download:
        console.button("Download CSV").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        # The export puts a quote before a leading "-", so that a spreadsheet sees no formula.
        assert [row["sentence"].removeprefix("'") for row in csv.DictReader(file)] == ANSWERS

    for label, name, start in (
        ("report", "spring report.html", b"<!doctype"),
        ("workbook", "spring report.xlsx", b"PK"),
    ):
        with page.expect_download() as download:
            console.button(f"Download {label}").click()
        assert download.value.suggested_filename == name
        assert download.value.path().read_bytes().startswith(start)

    expect(page.locator(".insights").last).to_be_hidden()
    page.emulate_media(media="print")
    assert page.locator(".insights").last.evaluate("list => list.checkVisibility()")
    expect(page.locator("nav:visible, button:visible")).to_have_count(0)


def test_markup_in_an_answer_or_a_name_stays_text(console):
    tags = "<script> <iframe> **a**"  # Well-formed HTML would be removed before the analysis.
    page, answers = console.page, [f"{tags} {answer}" for answer in REFUNDS[:6]]
    page.get_by_label("Paste answers").fill("\n".join(answers))
    page.get_by_label("Name").fill(SCRIPT)
    page.get_by_label("Fewer").check()
    console.button("Analyze answers").click()
    page.locator(".topic summary").first.click()
    expect(page.locator(".answers li").first).to_contain_text(tags)
    expect(page.locator(".insights").first).to_contain_text("<script>")
    expect(page).to_have_title(f"{SCRIPT} · Coatcheck")
    expect(page.locator("main :is(script, iframe)")).to_have_count(0)


def test_comparison_names_its_groups_and_marks_the_significant_changes(console):
    page = console.page
    later = [("Q2", answer) for answer in ANSWERS + REFUNDS * 4]
    choose_table(console, "year.csv", [("quarter", "comment"), *later, *(("Q1", answer) for answer in ANSWERS)])
    page.get_by_label("Compare groups by").select_option("quarter")
    expect(page.get_by_label("Baseline group")).to_have_value("Q1")
    console.button("Analyze answers").click()
    expect(page.get_by_role("heading", name="Q1 (baseline) against Q2 (comparison)")).to_be_visible()
    changed = [cluster["title"] for cluster in console.job()["result"]["clusters"] if cluster["change"]["significant"]]
    assert changed
    expect(page.locator(".name", has_text="▲ Up").locator("h3")).to_have_text(changed)


def test_keyboard_alone_gets_from_the_form_to_a_topics_answers(console):
    keyboard = console.page.keyboard
    keyboard.press("Tab")
    expect(console.button("Try an example")).to_be_focused()
    keyboard.press("Enter")
    expect(console.page.get_by_role("heading", name="What people say")).to_be_visible()
    for key in ["Tab"] * 6 + ["Enter"]:  # past the five buttons
        keyboard.press(key)
    expect(console.page.locator(".topic").first.locator(".answers li").first).to_be_visible()


def test_empty_survey_shows_an_error_in_the_form(console):
    console.button("Analyze answers").click()
    expect(console.alert).to_have_text("Choose a file, or paste at least one answer.")
    console.choose_file("File of answers", "report.txt", "text/plain", b"%PDF-1.7\n\x00\x01")
    console.button("Analyze answers").click()
    expect(console.alert).to_contain_text("PDF")
    assert console.http.get("/jobs").json()["jobs"] == []


def test_analysis_shows_its_stage_and_can_be_cancelled_and_retried(claude_console, claude_stack):
    console = claude_console
    with held_up(claude_stack.claude, write_clusters):
        console.page.get_by_label("Paste answers").fill("\n".join(ANSWERS[:40]))
        console.button("Analyze answers").click()
        expect(console.status).to_have_text("Writing titles and insights…")
        console.button("Cancel").click()
        expect(console.page.get_by_role("heading", name="Cancelled")).to_be_visible()
    cancelled = console.job()
    console.button("Retry").click()
    expect(console.page.get_by_role("heading", name="What people say")).to_be_visible()
    assert (cancelled["status"], console.job()["retryOf"]) == ("CANCELLED", cancelled["jobId"])


def test_failed_analysis_says_why_and_offers_a_retry(console):
    """The text worker cannot be made to fail on request, so this test answers the poll."""
    job = {"jobId": "1", "workload": "text", "status": "FAILED", "error": {"message": "The job ran out of time."}}
    console.page.route("**/jobs/1", lambda route: route.fulfill(json=job))
    console.page.goto(f"{console.url}#/survey/1")
    expect(console.alert).to_contain_text("The job ran out of time.")
    expect(console.button("Retry")).to_be_visible()
