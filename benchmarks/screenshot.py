"""Score GMDCSA24's falls with a fresh service, watch one live, and photograph the page for the docs.

python -m benchmarks.screenshot ../shared/data
"""

import argparse
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import cv2
import numpy as np
from playwright.sync_api import Page

from tests.page.browser import FALL, desk_cards, painted_box, running_chromium
from tests.service.harness import PATIENCE_S, Service, eventually, running_service
from tests.video.rtsp import RtspServer

VIEWPORT = {"width": 1240, "height": 800}

REVIEWED = "video/fall-backward.mp4"
LIVE = "video/fall-forward.mp4"
RECORDINGS = {
    "cameras/home3-fall-15.mp4": "Room 3",
    "cameras/home1-fall-15.mp4": "Room 1",
    "cameras/home3-fall-19.mp4": "Room 4",
    REVIEWED: "Room 2",
    "cameras/home3-fall-16.mp4": "Room 3",
    "cameras/home1-fall-14.mp4": "Room 1",
    "cameras/home3-fall-01.mp4": "Room 3",
    "cameras/home1-fall-13.mp4": "Room 1",
}
PRIVATE_CAMERA = "Room 4"
BETWEEN_RECORDINGS = timedelta(minutes=37, seconds=11)

PICTURES_LOADED = """() =>
    [...document.querySelectorAll(".thumbnail")].slice(0, 6).every((one) => one.querySelector("img")) &&
    document.querySelector("video")?.readyState >= 2 && !document.querySelector("video").seeking"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds cameras/ and video/")
    parser.add_argument("--out", type=Path, default=Path("docs/images"))
    arguments = parser.parse_args()

    with (
        tempfile.TemporaryDirectory() as folder,
        running_service(folder) as service,
        RtspServer(folder) as server,
        running_chromium() as browser,
    ):
        jobs = score_recordings(service, arguments.data)
        page = browser.new_page(viewport=VIEWPORT, locale="en-GB")
        page.set_default_timeout(PATIENCE_S * 1000)

        for event in service.get("/v1/events", unanswered=True)["events"]:
            service.client.post(f"{event['links']['self']}/acknowledge").raise_for_status()
        reviewed = jobs[REVIEWED]
        page.goto(f"{service.url}/#/jobs/{reviewed['id']}?event={reviewed['result']['peak_frame']}")
        eventually(lambda: painted_box(page.locator(".overlay"), FALL))
        save(page, arguments.out / "review.png")

        for event in service.get("/v1/events", kind="fall")["events"][2:]:
            service.client.patch(event["links"]["self"], json={"verdict": "real"}).raise_for_status()
        page.emulate_media(color_scheme="dark")
        page.goto(f"{service.url}/#/events")
        desk_cards(page).nth(3).click()
        page.wait_for_function(PICTURES_LOADED)
        page.locator("video").evaluate("video => { video.pause(); video.currentTime = video.duration - 1; }")
        camera = server.publish("room", arguments.data / LIVE, loop=True)
        service.client.put("/v1/cameras/Room 5", json={"url": server.url("room")}).raise_for_status()
        # The card's picture follows the peak. At the first alarm the person is still on their feet.
        eventually(
            lambda: any(
                event["end_s"] - event["start_s"] > 1.5
                for event in service.get("/v1/events", camera="Room 5")["events"]
            )
        )
        page.wait_for_timeout(1000)
        page.locator(".desk-card.urgent img.loaded").wait_for()
        camera.stall()
        save(page, arguments.out / "events.png")


def score_recordings(service: Service, data: Path) -> dict[str, dict]:
    service.client.put(f"/v1/cameras/{PRIVATE_CAMERA}", json={"privacy": "skeleton"}).raise_for_status()
    now = datetime.now(UTC)
    return {
        name: service.score(
            data / name, camera=camera, recorded_at=(now - age * BETWEEN_RECORDINGS).isoformat()
        )
        for age, (name, camera) in enumerate(RECORDINGS.items(), start=1)
    }


def save(page: Page, path: Path) -> None:
    page.wait_for_function(PICTURES_LOADED)
    page.wait_for_timeout(500)
    picture = cv2.imdecode(np.frombuffer(page.screenshot(), np.uint8), cv2.IMREAD_COLOR)
    # Camera noise makes most of a PNG's size. Six bits a channel look the same and drop much of it.
    picture = picture & 0b11111100 | picture >> 6
    path.parent.mkdir(parents=True, exist_ok=True)
    options = [cv2.IMWRITE_PNG_COMPRESSION, 9, cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_ALL_FILTERS]
    cv2.imwrite(str(path), picture, options)
    print(f"{path}: {path.stat().st_size / 1000:.0f} kB")


if __name__ == "__main__":
    main()
