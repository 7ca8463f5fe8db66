"""A kind is one row. These add one to a copy of the library, and look for it everywhere."""

import os
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import cv2
import numpy as np
from playwright.sync_api import expect

import bipoco
from tests.alerts.receivers import Receivers
from tests.cameras.made import DOOR, result_with
from tests.page.known_results import finish, queue_many
from tests.service.harness import Cluster, environment, eventually

ROW = '    CLIMB = "climb", KindInfo("Climb", "Someone climbs", "#12c456", 50, gap_s=3)\n'

SCORE_A_CLIMB = """
import sys
from pathlib import Path
from types import SimpleNamespace

import bipoco
from tests.cameras.made import DOOR, result_with
from tests.page.known_results import finish

assert "climb" in bipoco.score_tracks("tests/released/0.2.0/runner.json", 25).scores_by_kind
gateway = SimpleNamespace(data_dir=Path(sys.argv[1]), settings={"REDIS_URL": sys.argv[2]})
finish(gateway, sys.argv[3], result_with(("climb", 1, 2, DOOR), ("climb", 4, 5, DOOR), duration_s=10))
"""


def test_a_new_row_reaches_the_scorer_events_alerts_exports_and_the_page(
    open_page, clip, tmp_path, monkeypatch
):
    kinds = shutil.copytree(Path(bipoco.__file__).parent, tmp_path / "library/bipoco") / "results/kinds.py"
    kinds.write_text(kinds.read_text().replace('    RUN = "run"', f'{ROW}    RUN = "run"'))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "library"), prepend=os.pathsep)
    with Receivers(tmp_path) as told, Cluster(tmp_path, API_KEY="key", **told.settings) as cluster:
        api = cluster.gateway
        api.owner = "default"
        queue_many(api, 1)
        stored_without_it = finish(
            api, api.get("/v1/jobs")["jobs"][0]["id"], result_with(("run", 1, 2, DOOR))
        )
        job = api.upload(clip, camera="fence", recorded_at=datetime.now(UTC).isoformat())
        command = [sys.executable, "-c", SCORE_A_CLIMB, api.data_dir, cluster.redis.url, job["id"]]
        subprocess.run(command, env=environment({}), cwd=Path(__file__).parents[2], check=True)

        assert api.get("/v1/kinds")["kinds"][1]["title"] == "Climb"
        assert [each["kind"] for each in api.get(f"/v1/jobs/{stored_without_it}/events")["events"]] == ["run"]
        [event] = api.get("/v1/events", kind="climb")["events"]
        assert (event["start_s"], event["end_s"]) == (1, 5)
        assert ",climb," in api.client.get(f"/v1/jobs/{job['id']}/exports/events.csv").text
        png = api.client.get(f"/v1/jobs/{job['id']}/exports/timeline.png").content
        assert (
            (cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR_RGB) == (18, 196, 86))
            .all(axis=2)
            .any()
        )
        eventually(lambda: "Climb" in told.mqtt.sensors("fence"), 60)
        eventually(lambda: "ON" in told.mqtt.history("bipoco/cameras/fence/climb"), 60)
        assert eventually(lambda: told.phone.rings("fence"), 60)[0]["title"] == "Someone climbs: fence"

        page = open_page(api, "/#/events")
        page.get_by_role("search").get_by_role("button", name="Climb").click()
        expect(page.locator(".desk-card .kind-tag")).to_have_text(["Climb"])
        expect(page.locator(".desk-card")).to_have_css("--kind-colour", "#12c456")
        page.goto("/#/cameras/fence")
        expect(page.get_by_role("checkbox", name="Climb")).to_be_checked()
        page.close()
