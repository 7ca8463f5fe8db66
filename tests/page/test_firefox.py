"""The main paths in Firefox."""

import numpy as np
import pytest

from tests.exports.results import result_of
from tests.page.conftest import require
from tests.page.firefox import ARROW_RIGHT, FIREFOX, running_firefox
from tests.page.known_results import finish, happen
from tests.service.harness import eventually


@pytest.fixture
def tab(tmp_path):
    require(FIREFOX, "firefox-esr or firefox")
    with running_firefox(tmp_path) as tab:
        yield tab
        assert tab.script_errors == []


def test_sign_in_upload_review_export_judge_and_draw(tab, gateway, clip, tmp_path):
    gateway.client.put("/v1/cameras/gate", json={}).raise_for_status()
    tab.goto(gateway.url)
    tab.click("input[type=password]")
    tab.type(gateway.key)
    tab.click("button", "Sign in")

    tab.find("button", "Choose files")
    tab.choose_files(clip)
    tab.find(".job-list .job", "Queued")
    scores = np.full(200, 0.2)
    scores[50:150] = 0.9
    [job] = gateway.get("/v1/jobs")["jobs"]
    finish(gateway, job["id"], result_of(scores, (320, 180)), centre=(100, 90), height_px=100.0)
    tab.find(".job", "1 event")
    tab.click(".job a")

    tab.click(".event-card a")
    tab.wait_for("document.querySelector('video')?.currentTime > 2.2")
    tab.find(".close-up", "Person 7")
    tab.click("[aria-label='Next frame']")
    frame = int(tab.wait_for("document.querySelector('.plot').ariaValueNow")["value"])
    tab.type(ARROW_RIGHT)
    tab.find(".frame-number", f"Frame {frame + 1}")
    tab.click("[aria-label='Hide or show the overlay']")
    tab.type(" ")
    tab.find(".without-overlay [aria-label=Pause]")

    tab.click("button", "Export")
    tab.click("[aria-label='Download events.csv']")
    exported = gateway.client.get(f"/v1/jobs/{job['id']}/exports/events.csv").content
    eventually(lambda: [path.read_bytes() for path in tmp_path.glob("downloads/*.csv")] == [exported], 60)
    tab.click("dialog [aria-label=Close]")

    tab.click("nav a", "Events")
    tab.find(".badge", "Live")
    tab.wait_for("document.querySelector('.desk-detail video').currentTime > 0")
    tab.click("button", "Sound off")
    fall = happen(gateway, "fall", "gate", open=True)
    tab.find(".desk-card.urgent", "gate")
    tab.click(".open-fall a")
    tab.find(".desk-detail", "Still down")
    tab.type("r")
    eventually(lambda: gateway.get(f"/v1/events/{fall.id}")["verdict"] == "real", 60)

    tab.click("nav a", "Cameras")
    tab.click(".camera-tile a")
    tab.click("button", "Draw an ignore area")
    tab.drag(".areas", (-100, -50), (100, 50))
    tab.click("button", "Save")
    tab.find("#toasts p", "Saved")
    [area] = eventually(lambda: gateway.get("/v1/cameras/gate")["ignore"], 60)
    assert np.mean(area, axis=0) == pytest.approx((0.5, 0.5), abs=0.01)

    tab.click("[aria-label='Sign out']")
    tab.find("h1", "Sign in")
