"""The page against `bipoco serve`, with a key, real models and real footage."""

import av
import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.prototypes.common import write_csv
from benchmarks.prototypes.machines import crank, run
from bipoco.results.kinds import Kind
from tests.page.browser import (
    ALARM,
    CALM,
    choose_files,
    event_times,
    painted_box,
    server_event_times,
    wait_for_frame,
)
from tests.service.harness import PATIENCE_S, eventually, running_service
from tests.video.rtsp import RtspServer

KEY = "a-key-for-the-review-page"
MARKUP = "<img src=x onerror=alert(1)><b>\"'&amp;.avi"
ANALYSIS_MS = PATIENCE_S * 1000

CHILDS_JACKET = {35: (332, 185), 45: (235, 200)}
"""Where the running child of avenue-test-21.avi is, by frame (model-labelled)."""

RECORD_PLAYBACK = """video => {
    window.played = [];
    const note = (_, { mediaTime }) => {
        if (!video.paused) played.push(mediaTime);
        video.requestVideoFrameCallback(note);
    };
    video.requestVideoFrameCallback(note);
}"""


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with running_service(tmp_path_factory.mktemp("whole"), API_KEY=KEY) as service:
        yield service


@pytest.fixture
def page(open_page, service):
    return open_page(service, "/#/clips")


def open_finished_job(page, name):
    page.get_by_role("link", name=name, exact=True).click()
    page.get_by_role("slider", name="Position").wait_for(timeout=ANALYSIS_MS)
    return page.url.rsplit("/", 1)[1]


def test_an_uploaded_avi_plays_its_event_with_the_overlay_on_the_running_child(page, service, shared_data):
    choose_files(page, (MARKUP, (shared_data / "video" / "avenue-test-21.avi").read_bytes()))
    job_id = open_finished_job(page, MARKUP)
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    assert page.title().startswith(MARKUP)
    assert page.locator("b, img[src=x]").count() == 0

    events = service.get(f"/v1/jobs/{job_id}/events")["events"]
    on_the_run = [event for event in events if event["start_frame"] <= 35 <= event["end_frame"]]
    assert on_the_run, f"the run is not among the events: {events}"
    event, number = on_the_run[0], events.index(on_the_run[0])
    video = page.locator("video")
    video.wait_for(timeout=ANALYSIS_MS)
    page.get_by_role("slider", name="Position").press("End")
    wait_for_frame(page, 75)
    video.evaluate(RECORD_PLAYBACK)
    event_times(page).nth(number).click()
    played = eventually(lambda: len(times := page.evaluate("played")) >= 3 and times)
    assert played[0] == pytest.approx(event["start_s"], abs=0.5)
    assert played[-1] > played[0]
    page.wait_for_function("() => document.querySelector('.event-card img').naturalWidth > 0")

    overlay = page.locator(".overlay")
    for frame, jacket in CHILDS_JACKET.items():
        page.goto("about:blank")  # The click may have left this very address, and then nothing would load.
        page.goto(f"/#/jobs/{job_id}?event={frame}")
        wait_for_frame(page, frame)
        corners = np.reshape(eventually(lambda: painted_box(overlay, list(Kind.RUN.info.rgb)), 60), (2, 2))
        shown = np.array([video.bounding_box()[side] for side in ("width", "height")])
        top_left, bottom_right = (corners - shown / 2) / min(shown / (640, 360)) + (320, 180)
        assert (top_left < jacket).all() and (jacket < bottom_right).all()
        assert bottom_right[0] - top_left[0] < 200, "someone besides the child is marked"

    with page.expect_download(timeout=ANALYSIS_MS) as download:
        page.get_by_role("button", name="Download this event").nth(number).click()
    with av.open(download.value.path()) as annotated:
        assert annotated.streams.video[0].codec_context.name == "h264"
        assert annotated.streams.video[0].frames > event["end_frame"] - event["start_frame"]

    cards = page.locator(".event-cards")
    for threshold in (0.99, 0.01):
        before = cards.text_content()
        page.get_by_label("Threshold").fill(str(threshold))
        expect(cards).not_to_have_text(before)
        expect(event_times(page)).to_have_count(len(times := server_event_times(service, job_id, threshold)))
        if times:
            expect(event_times(page)).to_contain_text(times)


def test_a_prototype_is_learned_chosen_and_its_trajectories_play_without_video(page, service, tmp_path):
    examples = [write_csv(run(crank, seed), tmp_path / f"{seed}.csv") for seed in range(3)]
    page.get_by_role("link", name="Baselines").click()
    page.get_by_role("button", name="Learn a prototype").click()
    page.get_by_label("Name").fill("<i>crank</i>")
    page.get_by_label("Examples").set_input_files(examples)
    page.get_by_role("button", name="Upload and learn").click()
    page.get_by_role("link", name="Download <i>crank</i>").wait_for(timeout=ANALYSIS_MS)
    expect(page.get_by_role("dialog")).to_be_hidden()

    page.get_by_role("link", name="Clips", exact=True).click()
    page.get_by_label("Compare with").select_option(label="<i>crank</i>")
    faulty = write_csv(run(crank, 9, fault="weak"), tmp_path / "faulty.csv")
    choose_files(page, ("faulty.csv", faulty.read_bytes()))
    job_id = open_finished_job(page, "faulty.csv")
    expect(page.get_by_text("Prototype: <i>crank</i>")).to_be_visible()
    expect(event_times(page)).to_contain_text(server_event_times(service, job_id, 0.5))
    assert page.locator("video").count() == 0

    overlay = page.locator(".overlay")
    event_times(page).first.click()
    page.get_by_role("button", name="Pause").wait_for()
    first_picture = eventually(lambda: painted_box(overlay, CALM, tolerance=255), 60)
    assert eventually(lambda: painted_box(overlay, CALM, tolerance=255) != first_picture, 60)

    # Not the peak first: the click put it in the address, and going to the same address doesn't seek.
    page.goto(f"/#/jobs/{job_id}?event=30")
    expect(page.get_by_role("slider", name="Position")).to_have_attribute("aria-valuenow", "30")
    assert eventually(lambda: painted_box(overlay, CALM), 60)
    assert painted_box(overlay, ALARM, tolerance=90) is None
    page.goto(f"/#/jobs/{job_id}?event={service.get(f'/v1/jobs/{job_id}')['result']['peak_frame']}")
    assert eventually(lambda: painted_box(overlay, ALARM, tolerance=90), 60)


def test_a_camera_added_by_its_address_says_why_not_and_then_shows_its_picture(
    page, service, shared_data, tmp_path
):
    with RtspServer(tmp_path, password="open-sesame") as server:
        server.publish("room", shared_data / "video" / "fall-forward.mp4", loop=True)
        page.get_by_role("link", name="Cameras").click()
        page.get_by_role("button", name="Add a camera").click()
        page.get_by_label("Name").fill("Bedroom")
        page.get_by_label("Address").fill(server.url("room", password="wrong"))
        page.get_by_label("Address").press("Enter")
        picture = page.get_by_role("region", name="Picture")
        expect(picture).to_contain_text("password", timeout=ANALYSIS_MS)

        page.get_by_label("Address").fill(server.url("room"))
        page.get_by_role("button", name="Save").click()
        expect(picture.get_by_role("img")).to_be_visible(timeout=ANALYSIS_MS)
        expect(page.get_by_label("Address")).to_have_value(server.url("***", password="***"))

        page.get_by_role("link", name="Back to cameras").click()
        expect(page.get_by_role("link", name="Bedroom").get_by_role("img")).to_be_visible(timeout=ANALYSIS_MS)
        service.client.delete("/v1/cameras/Bedroom").raise_for_status()
