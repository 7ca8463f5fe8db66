"""Drive the page in the Chromium found on PATH. The benchmarks use this too."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from bipoco.results.kinds import Kind
from tests.service.harness import eventually

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)

_OFFLINE_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

DESKTOP = {"viewport": {"width": 1366, "height": 860}}
PHONE = {"viewport": {"width": 375, "height": 740}, "is_mobile": True, "has_touch": True}

PATIENCE_MS = 60_000

ALARM = [255, 59, 48]
FALL, UNUSUAL = list(Kind.FALL.info.rgb), list(Kind.UNUSUAL.info.rgb)
CALM = [74, 163, 255]


@contextmanager
def running_chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=_OFFLINE_FLAGS)
        yield browser
        browser.close()


def sign_in(page, key):
    page.get_by_label("API key").fill(key)
    page.get_by_role("button", name="Sign in").click()


def choose_files(page, *files):
    """Each is a (name, bytes) pair."""
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose files").click()
    chooser.value.set_files([{"name": name, "mimeType": "", "buffer": content} for name, content in files])


def drop_files(page, target, paths):
    files = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    box, devtools = target.bounding_box(), page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        devtools.send(
            "Input.dispatchDragEvent", {"type": step, "x": box["x"] + 9, "y": box["y"] + 9, "data": files}
        )


def painted_box(canvas, color, tolerance=24):
    """(left, top, right, bottom) in CSS pixels around what is painted in one colour, or None."""
    return canvas.evaluate(
        """(canvas, [color, tolerance]) => {
            const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
            let box = null;
            for (let at = 0; at < data.length; at += 4) {
                const differs = (level, channel) => Math.abs(data[at + channel] - level) > tolerance;
                if (data[at + 3] < 200 || color.some(differs)) continue;
                const [x, y] = [(at / 4) % width, Math.floor(at / 4 / width)];
                box = box ? [Math.min(box[0], x), box[1], Math.max(box[2], x), y] : [x, y, x, y];
            }
            return box?.map((value) => value / devicePixelRatio);
        }""",
        [color, tolerance],
    )


def wait_for_frame(page, frame):
    """Until the timeline is at this frame of a clip at 25 fps, and the video shows it."""
    expect(page.get_by_role("slider", name="Position")).to_have_attribute("aria-valuenow", str(frame))
    video = page.locator("video")
    shown = "video => video.readyState < 2 || video.seeking ? null : Math.floor(video.currentTime * 25)"
    eventually(lambda: video.evaluate(shown) == frame, PATIENCE_MS / 1000)


def event_times(page):
    return page.get_by_role("list", name="Events").locator("strong")


def server_event_times(service, job_id, threshold):
    """The start of each event as its card should show it, within the first hour."""
    events = service.get(f"/v1/jobs/{job_id}/events", threshold=threshold)["events"]
    tenths = [int(event["start_s"] * 10 + 1e-3) for event in events]
    return [f"{tenth // 600}:{tenth % 600 / 10:04.1f} " for tenth in tenths]


def job_rows(page):
    return page.get_by_role("list", name="Clips").get_by_role("listitem")


def upload_rows(page):
    return page.get_by_role("list", name="Uploads").get_by_role("listitem")


def desk_cards(page):
    return page.locator(".desk-card")


def overflows(element):
    return element.evaluate("element => element.scrollWidth > element.clientWidth")


def wait_until(page, condition):
    """Like `eventually`, but the page's routes and listeners run meanwhile."""
    return eventually(lambda: page.wait_for_timeout(1) or condition(), PATIENCE_MS / 1000)


def held_requests(page, pattern, method="POST"):
    """Such requests get no answer, and gather in the list that this returns."""
    held = []
    page.route(
        pattern, lambda route: held.append(route) if route.request.method == method else route.fallback()
    )
    return held
