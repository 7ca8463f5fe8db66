"""Score a clip with a fresh service and photograph the review page at its peak.

python -m benchmarks.screenshot fall-backward.mp4 --out docs/images/review.png
"""

import argparse
import tempfile
from pathlib import Path

import cv2
import numpy as np
from playwright.sync_api import expect

from tests.page.browser import ALARM, PATIENCE_MS, painted_box, running_chromium
from tests.service.harness import eventually, running_service

VIEWPORT = {"width": 1160, "height": 800}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", type=Path)
    parser.add_argument("--out", type=Path, default=Path("docs/images/review.png"))
    parser.add_argument("--frame", type=int, help="a frame with an alarm; by default the peak")
    arguments = parser.parse_args()

    with (
        tempfile.TemporaryDirectory() as folder,
        running_service(folder) as service,
        running_chromium() as browser,
    ):
        job = service.score(arguments.video)
        if job["result"]["event_count"] == 0:
            raise SystemExit("This clip has no event to show.")
        frame = job["result"]["peak_frame"] if arguments.frame is None else arguments.frame
        page = browser.new_page(viewport=VIEWPORT)
        page.goto(f"{service.url}/#/jobs/{job['id']}?event={frame}")
        video, thumbnail = page.locator("video"), page.locator(".event-card img").first
        expect(thumbnail).to_have_js_property("complete", True, timeout=PATIENCE_MS)
        eventually(lambda: video.evaluate("video => video.readyState >= 2 && !video.seeking"))
        eventually(lambda: painted_box(page.locator(".overlay"), ALARM), PATIENCE_MS / 1000)
        page.wait_for_timeout(500)
        picture = cv2.imdecode(np.frombuffer(page.screenshot(), np.uint8), cv2.IMREAD_COLOR)
    # Camera noise makes most of a PNG's size. Six bits a channel look the same and drop much of it.
    picture = picture & 0b11111100 | picture >> 6
    arguments.out.parent.mkdir(parents=True, exist_ok=True)
    options = [cv2.IMWRITE_PNG_COMPRESSION, 9, cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_ALL_FILTERS]
    cv2.imwrite(str(arguments.out), picture, options)
    print(f"{arguments.out}: {arguments.out.stat().st_size / 1000:.0f} kB")


if __name__ == "__main__":
    main()
