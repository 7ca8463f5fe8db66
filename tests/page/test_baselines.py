"""Making, naming and downloading profiles and prototypes."""

import shutil

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.exports.results import result_of
from tests.page.browser import choose_files, drop_files, held_requests, job_rows, wait_until
from tests.page.known_results import claim, finish_with, report


@pytest.fixture
def normal(gateway, clip):
    """Two jobs, which only together are enough for a profile."""
    scores = np.random.default_rng(0).uniform(0.1, 0.3, (2, 500))
    # In the same place, the second would be left out as a copy of the first.
    return [
        finish_with(gateway, clip, result_of(own), name, centre=(x, 180))
        for own, name, x in zip(scores, ["morning", "noon"], [300, 340], strict=True)
    ]


def make_profile(page, name, *clips):
    for clip_name in clips:
        page.get_by_label(f"Select {clip_name}").check()
    page.get_by_role("button", name="Make camera profile").click()
    page.get_by_label("Name", exact=True).fill(name)
    page.get_by_label("Name", exact=True).press("Enter")


def post_profile(gateway, name, jobs):
    return gateway.client.post("/v1/profiles", json={"name": name, "jobs": jobs}).raise_for_status().json()


def test_a_profile_is_made_from_selected_clips_and_chosen_for_an_upload(open_page, gateway, clip, normal):
    page = open_page(gateway)
    make_profile(page, "<b>Gate</b>", "morning")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("Too little footage")
    page.keyboard.press("Escape")
    make_profile(page, "<b>Gate</b>", "noon")
    expect(page.get_by_role("dialog", name="is ready")).to_contain_text("rough guess")
    page.keyboard.press("Escape")

    page.get_by_label("Compare with").select_option(label="<b>Gate</b>")
    choose_files(page, ("evening", clip.read_bytes()))
    expect(job_rows(page).first).to_contain_text("Profile: <b>Gate</b>")
    [profile] = gateway.get("/v1/profiles")["profiles"]
    assert sorted(profile["jobs"]) == sorted(normal)
    assert gateway.get("/v1/jobs")["jobs"][0]["profile"] == profile["id"]

    page.get_by_role("link", name="Baselines").click()
    page.get_by_role("button", name="Delete <b>Gate</b>").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.get_by_text("No profiles yet")).to_be_visible()
    page.get_by_role("link", name="Clips", exact=True).click()
    expect(job_rows(page).first).to_contain_text("Profile: <b>Gate</b>")


def test_a_cancelled_profile_is_not_kept(open_page, gateway, normal):
    page = open_page(gateway)
    held = held_requests(page, "**/v1/profiles", "POST")
    make_profile(page, "Gate", "morning", "noon")
    expect(page.get_by_role("progressbar")).to_be_visible()
    wait_until(page, lambda: held)
    answer = held[0].fetch()
    assert answer.status == 201

    page.get_by_role("button", name="Cancel", exact=True).click()
    expect(page.locator("dialog")).to_have_count(0)
    held[0].fulfill(response=answer)

    wait_until(page, lambda: gateway.get("/v1/profiles")["profiles"] == [])
    expect(page.locator("dialog")).to_have_count(0)


def test_namesakes_differ_and_an_open_list_knows_a_new_profile(open_page, gateway, clip, normal):
    page = open_page(gateway)
    expect(job_rows(page)).to_have_count(2)
    older, newer = (post_profile(gateway, "Cam 10.0.0.12", normal) for _ in range(2))
    gateway.upload(clip, profile=older["id"])

    labels = [f"Cam 10.0.0.12 #{profile['id'][-4:]}" for profile in (newer, older)]
    expect(job_rows(page).first).to_contain_text(f"Profile: {labels[1]}")
    expect(page.get_by_label("Compare with").locator("optgroup option")).to_contain_text(labels)
    page.get_by_role("link", name="Baselines").click()
    expect(page.get_by_role("heading", level=3)).to_have_text(labels)
    with page.expect_download() as download:
        page.get_by_role("link", name=f"Download {labels[0]}").click()
    assert download.value.suggested_filename == "Cam 10.0.0.12-profile.json"


def test_the_prototype_form_sends_stretches_and_shows_progress_and_errors(open_page, gateway, clip, tmp_path):
    page = open_page(gateway, "/#/baselines")
    page.get_by_role("button", name="Learn a prototype").click()
    form = page.get_by_role("dialog")
    form.get_by_label("Name").fill("press")
    files = [shutil.copy(clip, str(tmp_path / name)) for name in ("a.mp4", "b.mp4", "c.mp4")]
    drop_files(page, form.get_by_label("Examples"), files)
    form.get_by_role("button", name="Add a stretch of a.mp4").click()
    starts, ends = form.get_by_label("From second"), form.get_by_label("To second")
    for field, seconds in [
        (starts.nth(0), "4"),
        (ends.nth(0), "2"),
        (starts.nth(1), "5.5"),
        (ends.nth(3), "3"),
    ]:
        field.fill(seconds)

    def submit():
        with page.expect_response("**/v1/prototypes?*") as answer:
            form.get_by_role("button", name="Upload and learn").click()
        return answer.value

    submit()
    expect(form.get_by_role("alert")).to_contain_text("must end after it starts")
    starts.first.fill("0")
    answer = submit()
    assert answer.url.replace("%40", "@").endswith("stretch=1@0-2&stretch=1@5.5-&stretch=3@-3")
    attempts, claimed = claim(gateway, answer.json()["id"])
    report(page, attempts, claimed, 0.4, form, "Learning 40%")
    attempts.fail(claimed, "The motion occurs only once.")
    expect(form.get_by_role("alert")).to_have_text("The motion occurs only once.")

    attempts, claimed = claim(gateway, submit().json()["id"])
    form.locator("footer").get_by_role("button", name="Close").click()
    row = page.get_by_role("region", name="Motion prototypes").get_by_role("listitem")
    report(page, attempts, claimed, 0.6, row, "Learning 60%")
    row.get_by_role("button", name="Cancel press").click()
    expect(page.get_by_text("No prototypes yet")).to_be_visible()
