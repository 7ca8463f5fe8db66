"""The list of jobs."""

import pytest
from playwright.sync_api import expect

from bipoco.results.result import Gap
from tests.exports.results import result_of
from tests.page.browser import PHONE, job_rows, overflows
from tests.page.known_results import claim, finish_with, queue_many, report


def names(page):
    return job_rows(page).get_by_role("link")


def confirm_deletion(page):
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.get_by_role("dialog")).to_be_hidden(timeout=120_000)


def test_a_job_shows_its_progress_and_can_be_cancelled_and_deleted(open_page, gateway, clip):
    job_id = gateway.upload(clip)["id"]
    page = open_page(gateway)
    expect(job_rows(page)).to_contain_text("Queued")

    report(page, *claim(gateway, job_id), 0.5, job_rows(page), "s left")
    assert "Analysing 50%" in job_rows(page).inner_text()

    page.get_by_role("button", name="Cancel clip.mp4").click()
    expect(job_rows(page)).to_contain_text("Cancelled")
    page.get_by_role("button", name="Delete clip.mp4").click()
    confirm_deletion(page)
    expect(page.get_by_text("No clips yet")).to_be_visible()
    assert gateway.get("/v1/jobs")["jobs"] == []


def test_jobs_sort_by_peak_score(open_page, gateway, clip):
    for name, peak in [("middle", 0.6), ("highest", 0.9), ("nobody", float("nan")), ("lowest", 0.2)]:
        finish_with(gateway, clip, result_of([peak] * 5), name)
    page = open_page(gateway)
    expect(names(page)).to_have_text(["lowest", "nobody", "highest", "middle"])

    page.get_by_role("checkbox", name="Select middle").check()
    page.get_by_role("button", name="Peak score").click()

    expect(names(page)).to_have_text(["highest", "middle", "lowest", "nobody"])
    expect(page.get_by_role("checkbox", name="Select middle")).to_be_checked()
    expect(job_rows(page)).to_contain_text(
        ["1 event0.90", "1 event0.60", "No events0.20", "Nothing to score"]
    )


def test_a_failed_job_and_a_missing_one_say_why(open_page, gateway, clip):
    job_id = gateway.upload(clip)["id"]
    page = open_page(gateway, f"/#/jobs/{job_id}")
    expect(page.get_by_text("Queued")).to_be_visible()

    attempts, claimed = claim(gateway, job_id)
    attempts.fail(claimed, "No frame could be <b>decoded</b>.")
    expect(page.get_by_text("No frame could be <b>decoded</b>.")).to_be_visible()

    gateway.client.delete(f"/v1/jobs/{job_id}")
    page.reload()
    expect(page.get_by_text("It was deleted")).to_be_visible()


def test_search_and_filters_reach_past_the_first_page_and_stay_in_the_address(open_page, gateway, clip):
    finish_with(gateway, clip, result_of([0.2] * 5), "Gate/0001.mp4", camera="gate")
    gateway.upload(clip, name="Gate/0002.mp4")
    queue_many(gateway, 116)
    page = open_page(gateway)
    expect(page.get_by_role("heading", name="118 clips")).to_be_visible()

    page.get_by_label("Search by name").fill("gate/")
    expect(names(page)).to_have_text(["Gate/0002.mp4", "Gate/0001.mp4"])
    page.get_by_label("Status").select_option("queued")
    expect(names(page)).to_have_text(["Gate/0002.mp4"])
    page.get_by_label("Filter by camera").select_option("gate")
    expect(page.get_by_text("No clips match")).to_be_visible()
    page.get_by_label("Status").select_option("")
    page.reload()
    expect(names(page)).to_have_text(["Gate/0001.mp4"])
    expect(page.get_by_label("Search by name")).to_have_value("gate/")


def test_back_returns_to_the_same_row(open_page, gateway):
    queue_many(gateway, 118)
    page = open_page(gateway, "/#/clips?status=queued")
    page.get_by_role("button", name="Show more").click()
    row = page.get_by_role("link", name="queued-30", exact=True)
    row.scroll_into_view_if_needed()
    top = row.bounding_box()["y"]

    for go_back in (page.go_back, page.get_by_role("link", name="Back to clips").click):
        row.click()
        expect(page.get_by_text("In progress")).to_be_visible()
        queue_many(gateway, 20, "newer")
        go_back()
        expect(row).to_be_focused()
        assert row.bounding_box()["y"] == pytest.approx(top, abs=2)
        assert page.url.endswith("#/clips?status=queued")


def test_select_all_means_all_and_delete_reaches_what_new_uploads_push_out_of_sight(open_page, gateway):
    queue_many(gateway, 53)
    page = open_page(gateway)
    page.get_by_label("Select all").click()
    expect(page.get_by_role("heading", name="53 selected")).to_be_visible()
    page.get_by_label("Select all").click()

    page.get_by_label("Select queued-3", exact=True).check()
    page.get_by_label("Select queued-4", exact=True).check()
    page.get_by_role("button", name="Delete the selection").click()
    queue_many(gateway, 3, "newer")
    expect(page.locator(".job a").first).to_have_text("newer-2")
    confirm_deletion(page)

    left = {job["name"] for job in gateway.get("/v1/jobs", limit=500)["jobs"]}
    assert len(left) == 54
    assert not left & {"queued-3", "queued-4"}


def test_on_a_phone_a_rows_warnings_and_the_end_of_its_name_can_be_read(open_page, gateway, clip):
    name = "north-entrance_ch01_20260301_143000_to_20260301_150000.mp4"
    damaged = result_of([0.2] * 200, gaps=[Gap(2, 5)], warnings=["3 s could not be read."])
    finish_with(gateway, clip, result_of([0.2] * 200), "whole")
    finish_with(gateway, clip, damaged, name)
    page = open_page(gateway, device=PHONE)

    page.get_by_role("button", name="1 warning").tap()

    expect(page.get_by_text("3 s could not be read.")).to_be_visible()
    colours = page.get_by_text("No events").evaluate_all("all => all.map(one => getComputedStyle(one).color)")
    assert len(set(colours)) == 2
    assert not overflows(page.get_by_role("heading", name=name))
    assert not overflows(page.locator("html"))
