"""Uploading, and the list of jobs."""

import re

import numpy as np
from playwright.sync_api import expect

from tests.exports.results import result_of
from tests.page.browser import choose_files
from tests.page.known_results import backend_of, finish_with
from tests.service.harness import eventually


def rows(page):
    return page.get_by_role("list", name="Clips").get_by_role("listitem")


def test_dropped_files_become_jobs_and_a_bad_one_is_explained(open_page, gateway, clip):
    page = open_page(gateway)
    expect(page.get_by_text("No clips yet")).to_be_visible()
    expect(page.get_by_text("The service isn\u2019t ready to analyse")).to_be_visible()

    dropped = page.evaluate_handle(
        """(bytes) => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([new Uint8Array(bytes)], "10.mp4"));
            transfer.items.add(new File(["not a video"], "3.txt"));
            transfer.items.add(new File([new Uint8Array(bytes)], "2.mp4"));
            return transfer;
        }""",
        list(clip.read_bytes()),
    )
    page.dispatch_event("body", "drop", {"dataTransfer": dropped})

    expect(rows(page).get_by_role("link")).to_have_text(["10.mp4", "2.mp4"])
    refused = page.get_by_role("list", name="Uploads").get_by_role("listitem")
    expect(refused).to_contain_text(["not a video"])
    page.get_by_role("button", name="Remove 3.txt").click()
    expect(refused).to_have_count(0)


def test_an_upload_whose_answer_was_lost_is_tried_again_without_a_second_job(open_page, gateway, clip):
    page = open_page(gateway)

    def lose_the_answer(route):
        headers = {"Idempotency-Key": route.request.headers["idempotency-key"]}
        gateway.client.post(route.request.url, content=clip.read_bytes(), headers=headers).raise_for_status()
        route.abort()

    page.route("**/v1/jobs?name=*", lose_the_answer, times=1)
    choose_files(page, ("gate.mp4", clip.read_bytes()))
    page.get_by_role("button", name="Try again").click()

    expect(page.get_by_role("list", name="Uploads")).to_be_hidden()
    assert [job["name"] for job in gateway.get("/v1/jobs")["jobs"]] == ["gate.mp4"]


def test_a_job_shows_its_progress_and_can_be_cancelled_and_deleted(open_page, gateway, clip):
    job_id = gateway.upload(clip)["id"]
    page = open_page(gateway)
    expect(rows(page)).to_contain_text("Queued")

    attempts = backend_of(gateway).attempts
    claimed = attempts.claim(job_id)
    eventually(lambda: attempts.renew(claimed, 0.5) and "s left" in rows(page).inner_text())
    assert "Analysing 50%" in rows(page).inner_text()

    page.get_by_role("button", name="Cancel clip.mp4").click()
    expect(rows(page)).to_contain_text("Cancelled")
    page.get_by_role("button", name="Delete clip.mp4").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.get_by_text("No clips yet")).to_be_visible()
    assert gateway.get("/v1/jobs")["jobs"] == []


def test_jobs_sort_by_peak_score(open_page, gateway, clip):
    for name, peak in [("middle", 0.6), ("highest", 0.9), ("nobody", float("nan")), ("lowest", 0.2)]:
        finish_with(gateway, clip, result_of([peak] * 5), name)
    page = open_page(gateway)
    expect(rows(page).get_by_role("link")).to_have_text(["lowest", "nobody", "highest", "middle"])

    page.get_by_role("button", name="Peak score").click()

    expect(rows(page).get_by_role("link")).to_have_text(["highest", "middle", "lowest", "nobody"])
    expect(rows(page)).to_contain_text(["1 event0.90", "1 event0.60", "No events0.20", "Nothing to score"])


def test_a_failed_job_and_a_missing_one_say_why(open_page, gateway, clip):
    job_id = gateway.upload(clip)["id"]
    page = open_page(gateway, f"/#/jobs/{job_id}")
    expect(page.get_by_text("Queued")).to_be_visible()

    attempts = backend_of(gateway).attempts
    attempts.fail(attempts.claim(job_id), "No frame could be <b>decoded</b>.")
    expect(page.get_by_text("No frame could be <b>decoded</b>.")).to_be_visible()

    gateway.client.delete(f"/v1/jobs/{job_id}")
    page.reload()
    expect(page.get_by_text("It was deleted")).to_be_visible()


def test_a_profile_is_made_from_selected_clips_and_chosen_for_an_upload(open_page, gateway, clip):
    scores = np.random.default_rng(0).uniform(0.1, 0.3, 500)
    normal = [finish_with(gateway, clip, result_of(scores), name) for name in ("morning", "noon")]
    page = open_page(gateway)

    def make_profile_with(clip_name):
        page.get_by_label(f"Select {clip_name}").check()
        page.get_by_role("button", name="Make camera profile").click()
        page.get_by_label("Name").fill("<b>Gate</b>")
        page.get_by_label("Name").press("Enter")

    make_profile_with("morning")
    expect(page.get_by_role("alert")).to_contain_text("Too little footage")
    page.keyboard.press("Escape")
    make_profile_with("noon")
    expect(page.get_by_role("dialog", name="is ready")).to_contain_text("rough guess")
    page.keyboard.press("Escape")

    page.get_by_label("Compare with").select_option(label="<b>Gate</b>")
    choose_files(page, ("evening", clip.read_bytes()))
    expect(rows(page).first).to_contain_text("Profile: <b>Gate</b>")
    [profile] = gateway.get("/v1/profiles")["profiles"]
    assert sorted(profile["jobs"]) == sorted(normal)
    assert gateway.get("/v1/jobs")["jobs"][0]["profile"] == profile["id"]

    page.get_by_role("link", name="Baselines").click()
    page.get_by_role("button", name="Delete <b>Gate</b>").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.get_by_text("No profiles yet")).to_be_visible()


def test_a_slow_upload_shows_its_time_left_and_can_be_cancelled(open_page, gateway):
    page = open_page(gateway)
    slow_line = {"offline": False, "latency": 0, "downloadThroughput": -1, "uploadThroughput": 20_000}
    page.context.new_cdp_session(page).send("Network.emulateNetworkConditions", slow_line)

    choose_files(page, ("long.mp4", bytes(1_500_000)))

    uploads = page.get_by_role("list", name="Uploads")
    expect(uploads).to_contain_text(re.compile(r"Uploading \d+% · \d+ (s|min) left"))
    page.get_by_role("button", name="Remove long.mp4").click()
    expect(uploads).to_be_hidden()
    assert gateway.get("/v1/jobs")["jobs"] == []
