"""The desk: the list of events, verdicts and open falls."""

import csv
import re
import time

import pytest
from playwright.sync_api import expect

from bipoco.results.chart import DARK
from bipoco.results.reasons import Reason
from tests.cameras.made import WINDOW
from tests.exports.results import result_of
from tests.page.browser import PHONE, desk_cards, held_requests, overflows, wait_for_frame, wait_until
from tests.page.known_results import backend_of, finish_with, happen

COUNT_SOUNDS = """
window.ringing = 0;
const { start, stop } = AudioBufferSourceNode.prototype;
AudioBufferSourceNode.prototype.start = function () { ringing += this.loop; start.call(this); };
AudioBufferSourceNode.prototype.stop = function () { ringing -= this.loop; stop.call(this); };
"""

FIRST_PIXEL = """async (image) => {
    await image.decode();
    const context = new OffscreenCanvas(1, 1).getContext("2d");
    context.drawImage(image, 0, 0);
    return [...context.getImageData(0, 0, 1, 1).data].slice(0, 3);
}"""


def open_desk(open_page, gateway, query="", **options):
    page = open_page(gateway, f"/#/events{query}", **options)
    expect(page.get_by_text("Live", exact=True)).to_be_visible()
    return page


def places(page):
    return desk_cards(page).locator(".place")


def chosen(page):
    return page.get_by_role("region", name="Chosen event")


def get_up(gateway, fall):
    backend_of(gateway).events.save_live(fall.model_copy(update={"open": False}), is_new=False)


def verdicts_of(gateway):
    return [event["verdict"] for event in gateway.get("/v1/events")["events"]]


def test_cards_arrive_live_in_order_and_leave_the_choice_alone(open_page, gateway, clip):
    happen(gateway, "run", "<b>yard<b>", at=1_000_000_000)
    page = open_desk(open_page, gateway, timezone_id="Europe/Berlin")
    expect(desk_cards(page)).to_have_text(["Run2 s<b>yard<b>03:46:40"])

    happen(gateway, "fight", "hall", ago_s=60)
    happen(gateway, "ride", "gate", ago_s=600)
    job_id = finish_with(gateway, clip, result_of([0.2] * 50 + [0.9] * 150), "upload.mp4")

    expect(places(page)).to_have_text(["upload.mp4", "hall", "gate", "<b>yard<b>"])
    expect(chosen(page).get_by_role("heading")).to_have_text("<b>yard<b>")
    desk_cards(page).first.click()
    page.wait_for_function("() => document.querySelector('.desk-detail video').currentTime > 0")
    page.wait_for_function("() => document.querySelector('.desk-card img').naturalWidth > 0")
    chosen(page).get_by_role("link", name="upload.mp4").click()
    wait_for_frame(page, 50)
    page.get_by_role("link", name="Back to events").click()
    expect(chosen(page).get_by_role("heading")).to_have_text("upload.mp4")

    expect(page.get_by_text("Live", exact=True)).to_be_visible()
    gateway.client.delete(f"/v1/jobs/{job_id}").raise_for_status()
    expect(places(page)).to_have_text(["hall", "gate", "<b>yard<b>"])
    expect(chosen(page)).to_contain_text("No event chosen")


def test_filters_live_in_the_address_and_apply_to_arrivals_and_the_export(open_page, gateway):
    wanted = happen(gateway, "run", "gate", ago_s=60)
    for kind, camera, ago_s in [("run", "hall", 70), ("ride", "gate", 80), ("run", "gate", 7200)]:
        happen(gateway, kind, camera, ago_s=ago_s)
    judged = happen(gateway, "run", "gate", ago_s=90)
    gateway.client.patch(f"/v1/events/{judged.id}", json={"verdict": "real"}).raise_for_status()
    page = open_desk(open_page, gateway, timezone_id="UTC")
    filters = page.get_by_role("search")

    filters.get_by_label("Camera").select_option("gate")
    filters.get_by_role("button", name="Run").click()
    filters.get_by_label("Time").select_option(label="Last hour")
    filters.get_by_role("button", name="To review").click()
    expect(desk_cards(page)).to_have_count(1)
    assert page.url.endswith("#/events?camera=gate&kind=run&verdict=none&muted=false&last=1h")
    page.reload()
    expect(filters.get_by_role("button", pressed=True)).to_have_text(["To review", "Run"])
    happen(gateway, "fight", "gate")
    arrival = happen(gateway, "run", "gate")
    expect(desk_cards(page).locator(".kind-tag")).to_have_text(["Run", "Run"])

    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download events.csv").click()
    exported = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert "timezone=UTC" in page.get_by_role("link", name="Download events.csv").get_attribute("href")
    assert [row["id"] for row in exported] == [arrival.id, wanted.id]

    page.keyboard.press("Escape")
    filters.get_by_label("Time").select_option("between")
    filters.get_by_label("Until").fill(time.strftime("%Y-%m-%dT%H:%M", time.gmtime(time.time() - 3600)))
    expect(desk_cards(page)).to_have_count(1)
    assert "until=" in page.url


def test_one_key_judges_and_moves_on_and_undo_takes_it_back(open_page, gateway):
    for ago_s, camera in enumerate("abc"):
        happen(gateway, "run", camera, ago_s=10 * ago_s)
    page = open_desk(open_page, gateway, "?verdict=none")

    page.keyboard.type("rf")
    expect(places(page)).to_have_text(["c"])
    assert verdicts_of(gateway) == ["real", "false", None]
    expect(chosen(page).get_by_role("status").last).to_contain_text("marked false")

    page.keyboard.press("u")
    expect(places(page)).to_have_text(["b", "c"])
    expect(chosen(page).get_by_role("heading")).to_have_text("b")
    assert gateway.get("/v1/cameras/b/lessons")["lessons"] == []

    page.route("**/v1/events/*", lambda route: route.abort(), times=1)
    page.keyboard.press("r")
    expect(page.get_by_text("The verdict wasn\u2019t saved")).to_be_visible()
    page.keyboard.down("r")
    page.keyboard.down("r")  # Held down, it repeats.
    expect(places(page)).to_have_text(["b"])
    page.keyboard.up("r")
    page.keyboard.press("f")
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    assert verdicts_of(gateway) == ["real", "false", "real"]


def test_older_events_load_as_the_end_comes_into_sight(open_page, gateway):
    for ago_s in range(60):
        happen(gateway, "run", "gate", ago_s=ago_s)
    page = open_desk(open_page, gateway)
    expect(desk_cards(page)).to_have_count(48)

    wait_until(page, lambda: page.mouse.wheel(0, 10_000) or desk_cards(page).count() == 60)

    expect(page.get_by_role("button", name="Show older events")).to_be_hidden()


def test_older_events_load_if_the_end_came_into_sight_during_a_reload(open_page, gateway):
    for ago_s in range(60):
        happen(gateway, "run", "gate", ago_s=ago_s)
    page = open_desk(open_page, gateway)
    reloads = held_requests(page, "**/v1/events?limit=48", "GET")
    page.evaluate("async () => (await import('./assets/js/events/feed.js')).feed.announce('gap')")
    wait_until(page, lambda: reloads)

    page.get_by_role("button", name="Show older events").scroll_into_view_if_needed()
    page.evaluate("async () => { for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame); }")
    expect(desk_cards(page)).to_have_count(48)
    page.unroute_all()

    expect(desk_cards(page)).to_have_count(60)


def test_a_false_verdict_mutes_later_events_with_a_reason_until_it_is_forgotten(open_page, gateway):
    happen(gateway, "run", "hall", ago_s=60, box=WINDOW)
    page = open_desk(open_page, gateway)
    chosen(page).get_by_role("button", name="False").click()
    expect(desk_cards(page)).to_contain_text(["False"])

    later = happen(gateway, "run", "hall", box=WINDOW, score=0.6)
    expect(desk_cards(page).first).to_contain_text("MutedAn event of this kind in this place")
    desk_cards(page).first.click()
    page.get_by_role("link", name="See what was learned").click()
    lesson = page.get_by_role("region", name="Lessons").get_by_role("listitem")
    expect(lesson).to_contain_text("1 event muted")
    expect(page.locator(".lesson-places rect")).to_have_attribute("x", "0.8")
    lesson.get_by_role("button", name="Forget").click()

    expect(lesson).to_have_count(0)
    assert gateway.get(f"/v1/events/{later.id}")["muted"] is None


@pytest.mark.parametrize("answer", ["acknowledged", "judged false"])
def test_a_fall_shows_on_every_screen_and_sounds_until_it_is_answered(open_page, gateway, answer):
    page = open_page(gateway, "/#/baselines")
    page.evaluate(f"() => {{ {COUNT_SOUNDS} }}")
    banner = page.locator("#open-falls")

    fall = happen(gateway, "fall", "bedroom", ago_s=30, open=True)
    expect(banner).to_contain_text(re.compile(r"Fall: bedroom\. Still down since [\d:]+, for [3-8]\d s\."))
    banner.get_by_role("button", name="Sound off").click()
    assert page.evaluate("ringing") == 1

    if answer == "acknowledged":
        banner.get_by_role("button", name="Acknowledge").click()
        by = gateway.get("/v1/session")["person"]
        expect(banner).to_contain_text(f"Acknowledged by {by}")
        assert page.evaluate("ringing") == 0
        get_up(gateway, fall)
    else:
        banner.get_by_role("link", name="View").click()
        expect(page.locator(".desk-card.urgent")).to_contain_text("Still down")
        page.keyboard.press("f")
    expect(banner).to_be_empty()
    assert page.evaluate("ringing") == 0


def test_an_unanswered_fall_stays_once_they_are_up_and_after_a_reload(open_page, gateway):
    fall = happen(gateway, "fall", "bedroom", open=True, reason=Reason.SANK)
    get_up(gateway, fall)
    page = open_page(gateway, "/#/cameras", key=gateway.viewer_key)
    banner = page.locator("#open-falls")
    expect(banner).to_contain_text("Up again, after 2 s on the floor")

    banner.get_by_role("link", name="View").click()
    expect(chosen(page)).to_contain_text("Went down slowly; on the floor for 2 s")
    page.keyboard.press("a")

    expect(banner).to_be_empty()
    expect(chosen(page)).to_contain_text("AcknowledgedBy ")


def test_on_a_phone_an_event_opens_over_the_list(open_page, gateway):
    happen(gateway, "run", "a camera with a rather long name, by the north entrance")
    happen(gateway, "ride", "gate", ago_s=60)
    page = open_desk(open_page, gateway, device=PHONE)
    assert not overflows(page.locator("html"))

    desk_cards(page).first.tap()
    expect(chosen(page).locator("video")).to_be_in_viewport(ratio=1)
    chosen(page).get_by_role("button", name="Real").tap()
    expect(chosen(page).get_by_role("heading")).to_have_text("gate")
    page.get_by_role("button", name="Close the event").tap()
    page.get_by_role("button", name="Undo").tap()

    expect(chosen(page).get_by_role("heading")).to_contain_text("north entrance")
    assert verdicts_of(gateway) == [None, None]

    for go_back in (page.go_back, page.get_by_role("button", name="Close the event").tap):
        go_back()
        expect(chosen(page).locator("video")).to_be_hidden()
        desk_cards(page).last.tap()
    page.go_back()
    page.get_by_label("Time").select_option("between")
    for end, text in [("From", "2026-03-14T12:00"), ("Until", "2026-03-13T12:00")]:
        page.get_by_label(end).fill(text)
        assert page.get_by_label(end).bounding_box()["width"] > 240
    expect(page.get_by_text("must be later")).to_be_visible()
    assert not overflows(page.locator("html"))


def test_erased_pictures_leave_an_open_screen(open_page, gateway, clip):
    finish_with(gateway, clip, result_of([0.9] * 200), camera="ward")
    page = open_desk(open_page, gateway)
    shown = page.locator(".desk-card img.loaded, .desk-detail video[src][poster]")
    expect(shown).to_have_count(2)
    before = shown.evaluate_all("all => all.flatMap(one => [one.src, one.poster ?? one.src])")

    gateway.client.put("/v1/cameras/ward", json={"privacy": "skeleton"}).raise_for_status()

    wait_until(page, lambda: shown.count() == 2 and not any(each in page.content() for each in before))
    # Without its video, the picture is a skeleton on a plain ground.
    assert page.locator(".desk-card img").evaluate(FIRST_PIXEL) == pytest.approx(DARK.unscored, abs=4)


def test_typing_in_a_filter_judges_nothing_and_an_event_can_be_deleted(open_page, gateway):
    happen(gateway, "run", "Front door")
    happen(gateway, "run", "Front door", ago_s=60)
    page = open_desk(open_page, gateway)
    page.get_by_role("search").get_by_label("Camera").click()
    page.keyboard.press("Escape")
    page.keyboard.press("f")
    page.wait_for_url("**camera=Front*")

    page.get_by_role("button", name="Delete this event").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()

    expect(desk_cards(page)).to_have_count(1)
    assert verdicts_of(gateway) == [None]


def test_the_last_hour_moves_on(open_page, gateway):
    for ago_s in (60, 3000):
        happen(gateway, "run", "gate", ago_s=ago_s)
    page = open_page(gateway, "/#/baselines")
    page.clock.install()
    page.goto("/#/events?last=1h")
    expect(desk_cards(page)).to_have_count(2)
    expect(page.get_by_text("Live", exact=True)).to_be_visible()

    page.clock.fast_forward("15:00")

    expect(desk_cards(page)).to_have_count(1)
