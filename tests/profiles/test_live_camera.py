"""From a real stream to a profile that its camera uses, and until the sample is erased."""

import time

import pytest

from bipoco.profiles import Profile
from bipoco_store.cameras.camera import CameraSettings
from bipoco_store.cameras.memory import CameraMemory
from bipoco_store.cameras.sample import add_minute, latest_minutes
from tests.cameras.conftest import CLIPS
from tests.cameras.footage import put_camera, wait_for_state
from tests.service.harness import Cluster, eventually
from tests.video.clips import read_pictures, write_clip
from tests.video.rtsp import RtspServer


def test_a_profile_is_made_from_what_a_camera_has_seen(tmp_path):
    there = read_pictures(CLIPS / "walk.mp4")[::3]
    to_and_fro = ((there + there[::-1]) * 20)[:200]
    clip = write_clip(tmp_path / "hall.mp4", to_and_fro, fps=5, options={"preset": "veryfast", "g": "5"})
    with (
        RtspServer(tmp_path, "hunter2-hunter2") as server,
        Cluster(tmp_path, CAMERA_MAX_LAG_S=120) as cluster,
    ):
        cluster.add_worker()
        api, stream = cluster.gateway, server.publish("hall", clip)

        def ask(**wanted):
            return api.client.post("/v1/profiles", json={"name": "usual", **wanted})

        put_camera(api, "hall", url=server.url("hall"))
        put_camera(api, "uploads")
        for wanted, status, text in [
            ({"camera": "hall"}, 422, "has not been watched"),
            ({"camera": "uploads"}, 422, "has no address"),
            ({"camera": "other"}, 404, "camera"),
            ({"camera": "hall", "hours": 169}, 422, "hours"),
            ({"camera": "hall", "jobs": ["a"]}, 422, "either"),
            ({"jobs": ["a"], "hours": 1}, 422, "only for"),
            ({}, 422, "either"),
        ]:
            refusal = ask(**wanted)
            assert (refusal.status_code, text in refusal.text) == (status, True), refusal.text
        stream.join()
        wait_for_state(api, "hall", "offline", "connecting")
        made = eventually(lambda: (answer := ask(camera="hall", hours=1)).is_success and answer, pause_s=1)
        profile = Profile.from_json(api.client.get(f"{made.headers['Location']}/file").text)
        assert (made.json()["jobs"], profile.footage_s) == ([], pytest.approx(40, abs=2))
        assert profile.video_size == there[0].shape[1::-1]
        job = api.score(CLIPS / "walk.mp4", profile="usual")
        result = api.get(job["links"]["result"])
        assert (result["events"], result["warnings"], result["model"]["profile"]) == ([], [], profile.version)


@pytest.mark.parametrize("change", ["deleted", "address", "rotation", "view", "privacy"])
def test_the_sample_goes_with_its_camera_or_its_view(backend, change):
    def put(**settings):
        settings = CameraSettings(**{"url": "rtsp://127.0.0.1:24001/hall"} | settings)
        return cameras.put("default", "hall", lambda _: settings)

    cameras = backend.cameras
    camera = put()
    cameras.remember(camera, lambda memory: setattr(memory, "view", [1.0]))
    add_minute(backend.redis, camera, b"a minute", time.time())
    {
        "deleted": lambda: cameras.delete(camera),
        "address": lambda: put(url="rtsp://127.0.0.1:24001/yard"),
        "rotation": lambda: put(rotate=90),
        "view": lambda: cameras.remember(camera, CameraMemory.forget_view, restart=True),
        "privacy": lambda: put(privacy="skeleton"),
    }[change]()
    add_minute(backend.redis, camera, b"still on its way", time.time())
    assert latest_minutes(backend.redis, camera, 1) == ([b"a minute"] if change == "privacy" else [])
