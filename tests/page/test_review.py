"""The player, timeline and events, on results of known content."""

import csv
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

from bipoco.results.frames import FrameScores
from bipoco.results.kinds import Kind
from bipoco.results.result import Gap
from tests.cameras.made import DOOR, WINDOW, result_with
from tests.exports.results import result_of
from tests.page.browser import (
    FALL,
    PHONE,
    UNUSUAL,
    event_times,
    held_requests,
    painted_box,
    server_event_times,
    wait_for_frame,
    wait_until,
)
from tests.page.known_results import an_hour_of_scores, finish_with
from tests.service.harness import eventually
from tests.video.clips import moving_square, write_clip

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


def press_at_once(page, keys):
    """So that playback can't move on between them."""
    press = 'key => document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }))'
    page.evaluate(f"keys => [...keys].forEach({press})", keys)


def test_keys_step_through_events_and_frames(open_page, gateway, job_id):
    page = open_page(gateway, f"/#/jobs/{job_id}")
    wait_for_frame(page, 0)

    for keys, frame in [("nk", 25), ("nk", 150), ("pk", 25)]:
        press_at_once(page, keys)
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
    left, _, _, bottom = eventually(lambda: painted_box(overlay, UNUSUAL))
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


def test_keys_work_the_video_after_a_click_and_the_control_after_a_tab(open_page, gateway, job_id):
    page = open_page(gateway, f"/#/jobs/{job_id}")
    wait_for_frame(page, 0)
    slider = page.get_by_label("Threshold")

    for frame, control in enumerate([slider, page.get_by_role("button", name="Zoom in")], start=1):
        control.click()
        threshold = slider.input_value()
        page.keyboard.press("ArrowRight")
        wait_for_frame(page, frame)
        expect(slider).to_have_value(threshold)
    page.get_by_role("button", name="Hide or show the overlay").click()
    page.keyboard.press("Space")
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    expect(page.locator(".overlay")).to_be_hidden()

    slider.fill("0.7")
    page.keyboard.press("Tab")
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("ArrowRight")
    expect(slider).to_have_value("0.71")


def test_the_overlay_and_the_video_come_back_after_a_failed_request(open_page, gateway, job_id):
    page = open_page(gateway, "/#/baselines")
    page.route("**/tracks?*", lambda route: route.fulfill(status=500), times=1)
    page.route("**/video", lambda route: route.abort(), times=1)

    page.goto(f"/#/jobs/{job_id}?event=40")

    wait_for_frame(page, 40)
    assert eventually(lambda: painted_box(page.locator(".overlay"), UNUSUAL), 60)
    expect(page.locator(".stage-message")).to_be_hidden()


def test_a_double_click_downloads_once_and_a_refused_copy_shows_the_link(open_page, gateway, job_id):
    page = open_page(gateway, f"/#/jobs/{job_id}")
    page.evaluate("() => { navigator.clipboard.writeText = () => Promise.reject(new Error('refused')); }")
    page.get_by_role("button", name="Copy a link").first.click()
    expect(page.get_by_role("textbox", name="Link")).to_have_value(f"{gateway.url}/#/jobs/{job_id}?event=40")
    page.keyboard.press("Escape")

    names = []
    page.on("download", lambda download: names.append(download.suggested_filename))
    for threshold in ("0.55", "0.7"):
        page.get_by_label("Threshold").fill(threshold)
        page.get_by_role("button", name="Export").click()
        link = page.get_by_role("link", name="Download events.csv")
        link.dblclick()
        expect(link).to_have_attribute("aria-busy", "false")
        page.keyboard.press("Escape")
    wait_until(page, lambda: len(names) >= 2)
    assert names == ["clip-events-0.55.csv", "clip-events-0.70.csv"]


def test_on_a_phone_a_tapped_card_plays_in_sight(open_page, gateway, job_id):
    page = open_page(gateway, f"/#/jobs/{job_id}", device=PHONE | {"viewport": {"width": 390, "height": 720}})
    wait_for_frame(page, 0)
    page.locator(".close-up").scroll_into_view_if_needed()
    expect(page.locator(".stage")).not_to_be_in_viewport(ratio=0.99)

    event_times(page).last.tap()

    expect(page.locator(".stage")).to_be_in_viewport(ratio=0.99)


def test_overlapping_events_each_have_a_card_with_their_kind_and_box(open_page, gateway, clip):
    result = result_with(("fall", 1, 6, DOOR), ("run", 1, 3, WINDOW), duration_s=8)
    page = open_page(gateway, f"/#/jobs/{finish_with(gateway, clip, result)}")
    cards = page.locator(".event-card")
    expect(cards.locator(".kind")).to_have_text(["Fall", "Run"])
    assert cards.locator("rect").evaluate_all("all => all.map(one => one.x.baseVal.value)") == [100, 800]
    position(page).focus()

    for keys, kind in [("nk", "Fall"), ("nk", "Run"), ("pk", "Fall")]:
        press_at_once(page, keys)
        expect(page.locator(".event-card[aria-current] .kind")).to_have_text(kind)

    # Nobody of either event has a pose here, so the events' own boxes mark the places.
    overlay = page.locator(".overlay")
    left = eventually(lambda: painted_box(overlay, FALL), 60)[0]
    right = painted_box(overlay, list(Kind.RUN.info.rgb))[2]
    assert left < overlay.bounding_box()["width"] * 0.2 < overlay.bounding_box()["width"] * 0.8 < right


def test_playback_and_cards_cross_a_pause_in_the_recording(open_page, gateway, tmp_path):
    time_s = np.arange(100) / 25 + np.repeat([0, 600], 50)
    clip = write_clip(tmp_path / "paused.mp4", moving_square(100, *SIZE), times=time_s)
    scores = np.where((np.arange(100) >= 30) & (np.arange(100) < 70), 0.9, 0.2)
    frames = FrameScores.from_people(time_s, np.arange(100), np.full(100, 7), scores)
    job_id = finish_with(gateway, clip, replace(result_of(scores, SIZE), frames=frames))
    page = open_page(gateway, f"/#/jobs/{job_id}")
    expect(event_times(page)).to_have_text(["0:01.2 \u2013 0:02.0", "10:02.0 \u2013 10:02.8"])
    wait_for_frame(page, 0)
    page.mouse.move(*point_on_timeline(page, 0.5))
    expect(page.locator(".tooltip")).to_have_text("Nothing was recorded for 10 min")

    with page.expect_request("**/clips?*") as clip_request:
        page.get_by_role("button", name="Download this event").last.click()
    assert "start_frame=50&" in clip_request.value.url
    page.get_by_role("button", name="Cancel the video").click()

    event_times(page).first.click()
    expect(position(page)).to_have_attribute("aria-valuenow", "99")


def test_a_job_is_scored_again_from_its_review(open_page, gateway, job_id):
    page = open_page(gateway, f"/#/jobs/{job_id}")
    page.get_by_role("button", name="Score again").click()
    page.get_by_role("dialog").get_by_role("button", name="Score again").click()

    expect(page.get_by_text("In progress")).to_be_visible()
    assert gateway.get(f"/v1/jobs/{page.url.rsplit('/', 1)[1]}")["rescored_from"] == job_id


def test_a_video_that_is_slow_to_load_says_so(open_page, gateway, job_id):
    page = open_page(gateway, "/#/clips")
    held = held_requests(page, "**/video", "GET")
    page.goto(f"/#/jobs/{job_id}")
    expect(page.locator(".stage-message")).to_have_text("Loading the video…")

    held[0].continue_()
    page.unroute_all()

    expect(page.locator(".stage-message")).to_be_hidden()


def test_the_prediction_error_is_a_second_line(open_page, gateway, clip):
    result = result_of([0.2] * 200, SIZE)
    result.frames.prediction_error[100:] = 5.96  # On a whole row of pixels.
    page = open_page(gateway, f"/#/jobs/{finish_with(gateway, clip, result)}")

    plot = page.locator(".plot canvas")
    left, top, _, _ = eventually(lambda: painted_box(plot, [40, 72, 150], tolerance=12), 60)
    assert (left, top) == pytest.approx((plot.bounding_box()["width"] / 2, 3), abs=3)
    plot.hover(position={"x": left + 50, "y": 40})
    expect(page.locator(".tooltip")).to_contain_text("Prediction error 6.0")
