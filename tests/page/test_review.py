"""The player, timeline and events, on results of known content."""

import csv

import numpy as np
import pytest
from playwright.sync_api import expect

from bipoco.results.result import Gap
from tests.exports.results import result_of
from tests.page.browser import ALARM, PHONE, event_times, painted_box, server_event_times, wait_for_frame
from tests.page.known_results import an_hour_of_scores, finish_with
from tests.service.harness import eventually

SIZE = (320, 180)


@pytest.fixture
def job_id(gateway, clip):
    """Events at frames 25-49 (0.9, peaking at 40) and 150-159 (0.6), and nobody scored at 90-119."""
    scores = np.full(200, 0.2)
    scores[25:50], scores[40], scores[150:160], scores[90:120] = 0.8, 0.9, 0.6, np.nan
    return finish_with(gateway, clip, result_of(scores, SIZE), centre=(100, 90), height_px=100.0)


def position(page):
    return page.get_by_role("slider", name="Position")


def frame_of(page):
    return int(position(page).get_attribute("aria-valuenow"))


def point_on_timeline(page, share):
    box = position(page).bounding_box()
    return box["x"] + share * box["width"], box["y"] + box["height"] / 2


def test_keys_step_through_events_and_frames(open_page, gateway, job_id):
    page = open_page(gateway, f"/#/jobs/{job_id}")
    wait_for_frame(page, 0)
    # Each pair of keys arrives in one go, so that playback can't move on between them.
    press = """keys => {
        for (const key of keys)
            document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    }"""

    for keys, frame in [(["n", "k"], 25), (["n", "k"], 150), (["p", "k"], 25)]:
        page.evaluate(press, keys)
        wait_for_frame(page, frame)
    for key, frame in [("ArrowRight", 26), ("ArrowLeft", 25), ("ArrowLeft", 24), ("l", 149)]:
        page.keyboard.press(key)
        wait_for_frame(page, frame)

    page.get_by_label("Speed").select_option("2")
    position(page).press("Space")
    wait_for_frame(page, 199)
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()


def test_the_timeline_seeks_zooms_and_names_its_gaps(open_page, gateway, job_id):
    page = open_page(gateway, f"/#/jobs/{job_id}")
    wait_for_frame(page, 0)

    page.mouse.click(*point_on_timeline(page, 100.5 / 200))
    wait_for_frame(page, 100)
    expect(page.locator(".tooltip")).to_have_text("0:04.00 · Not scored · 1 person")

    page.keyboard.press("+")
    page.mouse.click(*point_on_timeline(page, 0.755))
    wait_for_frame(page, 125)

    page.mouse.wheel(0, 5000)
    expect(page.get_by_role("button", name="Zoom out")).to_be_disabled()


def test_a_copied_link_opens_its_event_at_its_threshold(open_page, gateway, job_id):
    page = open_page(gateway, f"/#/jobs/{job_id}", permissions=["clipboard-read", "clipboard-write"])
    page.get_by_label("Threshold").fill("0.7")
    expect(event_times(page)).to_have_count(1)
    page.get_by_role("button", name="Copy a link").click()
    expect(page.get_by_text("Link copied")).to_be_visible()

    colleague = open_page(gateway, page.evaluate("navigator.clipboard.readText()"))

    wait_for_frame(colleague, 40)
    expect(colleague.get_by_label("Threshold")).to_have_value("0.7")
    expect(colleague.locator(".event-card[aria-current]")).to_contain_text("Peak 0.90")
    expect(colleague.locator(".joints li").first).to_have_text("left wrist30%")


def test_exports_use_the_sliders_threshold(open_page, gateway, job_id):
    page = open_page(gateway, f"/#/jobs/{job_id}?threshold=0.7")
    page.get_by_role("button", name="Export").click()

    downloads = {}
    for name in ("events.csv", "events.json", "scores.csv", "scores.json", "timeline.png"):
        with page.expect_download() as download:
            page.get_by_role("link", name=f"Download {name}").click()
        downloads[name] = download.value.path().read_bytes()
        assert (
            downloads[name] == gateway.client.get(f"/v1/jobs/{job_id}/exports/{name}?threshold=0.7").content
        )

    events = csv.DictReader(downloads["events.csv"].decode("utf-8-sig").splitlines())
    assert [event["start_frame"] for event in events] == ["25"]


def test_on_a_phone_everything_fits_and_the_overlay_stays_in_place(open_page, gateway, job_id):
    page = open_page(gateway, device=PHONE)
    page.get_by_role("link", name="clip.mp4").wait_for()
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]

    page.get_by_role("link", name="clip.mp4").tap()
    wait_for_frame(page, 0)
    page.touchscreen.tap(*point_on_timeline(page, 40.5 / 200))
    wait_for_frame(page, 40)

    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
    overlay = page.locator(".overlay")
    left, _, _, bottom = eventually(lambda: painted_box(overlay, ALARM))
    scale = SIZE[0] / overlay.bounding_box()["width"]
    assert (left * scale, bottom * scale) == pytest.approx((74, 147), abs=6)


def test_an_hour_plays_without_its_video_and_agrees_with_the_server(open_page, gateway, clip):
    result = result_of(an_hour_of_scores(), SIZE, gaps=[Gap(1700, 1900)], warnings=["A stretch is damaged."])
    job_id = finish_with(gateway, clip, result, centre=(100, 90), height_px=100.0)
    page = open_page(gateway, f"/#/jobs/{job_id}")
    expect(page.get_by_text("A stretch is damaged.")).to_be_visible()
    expect(page.get_by_text("Preparing a video")).to_be_visible()
    page.mouse.move(*point_on_timeline(page, 0.5))
    expect(page.locator(".tooltip")).to_contain_text("be read")

    for threshold in (0.8, 0.3, 0.5):
        page.get_by_label("Threshold").fill(str(threshold))
        expect(event_times(page)).to_contain_text(times := server_event_times(gateway, job_id, threshold))
        expect(event_times(page)).to_have_count(len(times))

    last = result.events[-1]
    event_times(page).last.click()
    eventually(lambda: frame_of(page) > last.start_frame)
    assert frame_of(page) < last.start_frame + 60 * 25
