"""Signing in and out, and what a viewer is offered."""

import pytest
from playwright.sync_api import expect

from tests.exports.results import result_of
from tests.page.browser import choose_files, held_requests, job_rows, sign_in, upload_rows, wait_for_frame
from tests.page.known_results import finish_with


def names_of(gateway):
    return [job["name"] for job in gateway.get("/v1/jobs")["jobs"]]


@pytest.fixture
def four_files(clip):
    return [(f"private-{number}.mp4", clip.read_bytes()) for number in range(4)]


def test_the_key_is_asked_for_and_kept_out_of_scripts_reach(open_page, gateway):
    page = open_page(gateway, "/#/baselines", key=False)
    for wrong in ("wrong", "ключ"):
        sign_in(page, wrong)
        expect(page.locator(".sign-in").get_by_role("alert")).to_contain_text("accepted")

    sign_in(page, gateway.key)
    expect(page.get_by_role("heading", name="Baselines")).to_be_visible()
    page.reload()
    expect(page.get_by_role("heading", name="Baselines")).to_be_visible()
    expect(page.get_by_title(f"Signed in as {gateway.owner}")).to_have_text(gateway.owner)
    assert page.evaluate("[document.cookie, localStorage.length, sessionStorage.length]") == ["", 0, 0]


def test_signing_out_ends_uploads_and_playback_in_every_tab(
    open_page, gateway, as_new_owner, clip, four_files
):
    stranger = as_new_owner()
    job_id = finish_with(gateway, clip, result_of([0.2] * 200))
    uploading = open_page(gateway)
    held = held_requests(uploading, "**/v1/jobs?*name=*")
    choose_files(uploading, *four_files)
    expect(upload_rows(uploading)).to_have_count(4)
    playing, leaving = uploading.context.new_page(), uploading.context.new_page()
    playing.goto(f"/#/jobs/{job_id}")
    wait_for_frame(playing, 0)
    playing.keyboard.press("Space")

    leaving.goto("/")
    leaving.get_by_role("button", name="Sign out").click()

    for tab in (uploading, playing, leaving):
        expect(tab.get_by_label("API key")).to_be_visible()
        expect(tab.locator("body")).not_to_contain_text(gateway.owner)
    assert playing.locator("video").count() == 0
    assert playing.title() == "BiPOCO"
    for tab in (leaving, uploading):
        sign_in(tab, stranger.key)
        expect(tab.get_by_text("No clips yet")).to_be_visible()
    expect(uploading.locator("body")).not_to_contain_text("private")
    assert len(held) == 1
    assert (names_of(gateway), names_of(stranger)) == (["clip.mp4"], [])


def test_a_tab_that_missed_the_sign_out_uploads_nothing_for_the_next_owner(
    open_page, gateway, as_new_owner, four_files
):
    stranger = as_new_owner()
    page = open_page(gateway)
    expect(page.get_by_text("No clips yet")).to_be_visible()
    # No poll gets to find out first.
    page.route("**/v1/**", lambda route: route.continue_() if route.request.method == "POST" else None)

    page.context.request.post("/v1/session", headers={"Authorization": f"Bearer {stranger.key}"})
    choose_files(page, *four_files)

    expect(page.get_by_label("API key")).to_be_visible()
    assert (names_of(gateway), names_of(stranger)) == ([], [])


def test_an_idle_tab_notices_that_its_cookie_no_longer_works(open_page, gateway, clip):
    page = open_page(gateway, f"/#/jobs/{finish_with(gateway, clip, result_of([0.2] * 200))}")
    wait_for_frame(page, 0)

    page.context.request.delete("/v1/session")

    expect(page.get_by_label("API key")).to_be_visible()


def test_a_viewer_is_offered_verdicts_and_exports_but_no_changes(open_page, gateway, clip):
    job_id = finish_with(gateway, clip, result_of([0.9] * 200), camera="gate")
    page = open_page(gateway, key=gateway.viewer_key)

    def offered(place, sign):
        page.goto(place)
        expect(page.locator("main")).to_contain_text(sign)
        controls = (
            page.locator("main").locator("button:enabled, input:enabled, select:enabled").filter(visible=True)
        )
        return controls.evaluate_all("all => all.map(one => one.ariaLabel ?? one.textContent)")

    page.get_by_role("region", name="Chosen event").get_by_role("button", name="Real").click()
    expect(page.locator(".desk-card")).to_contain_text("Real")
    expect(page.locator(".account")).to_contain_text("Viewer")
    filters = ["Search by name", "Status", "Filter by camera", "Newest", "Peak score"]
    assert offered("/#/clips", "Peak score") == filters
    assert offered("/#/baselines", "No prototypes yet") == []
    assert offered("/#/cameras", "Uploads only") == []
    assert offered("/#/cameras/gate", "Settings") == []
    in_review = offered(f"/#/jobs/{job_id}", "1 event")
    assert {"Export", "Download this event as annotated video"} <= set(in_review)
    assert "Score again" not in in_review


def test_what_was_searched_for_goes_with_the_sign_out(open_page, gateway, as_new_owner, clip):
    finish_with(gateway, clip, result_of([0.2] * 200))
    page = open_page(gateway, "/#/clips")
    for leave in (page.get_by_role("link", name="Baselines"), page.get_by_role("button", name="Sign out")):
        page.get_by_role("link", name="Clips", exact=True).click()
        page.get_by_label("Search by name").fill("Mrs Example")
        page.wait_for_url("**q=Mrs*")
        leave.click()
    page.wait_for_url("**/#/clips")

    sign_in(page, as_new_owner().key)
    for heading in ("No profiles yet", "No clips yet"):
        page.go_back()
        expect(page.get_by_text(heading)).to_be_visible()
    assert page.url.endswith("#/clips")


def test_uploads_that_the_sign_ins_end_stopped_are_counted_and_go_on(open_page, gateway, four_files):
    page = open_page(gateway)
    held_requests(page, "**/v1/jobs?*name=*")
    choose_files(page, *four_files)
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("dialog")).to_contain_text("4 files won\u2019t be uploaded")
    page.keyboard.press("Escape")

    page.context.request.delete("/v1/session")
    expect(page.get_by_text("The sign-in ended before 4 files could be uploaded")).to_be_visible()
    page.unroute_all(behavior="ignoreErrors")
    sign_in(page, gateway.key)

    expect(job_rows(page)).to_have_count(4)
