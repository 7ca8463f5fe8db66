"""A real fall through MediaMTX to a webhook, a phone and Mosquitto, with each part killed on the way."""

import io
import os
import signal
import sys
import time
from contextlib import ExitStack, suppress
from datetime import datetime
from types import SimpleNamespace

import av
import httpx
import pytest

from tests.alerts.receivers import Receivers, picture_in
from tests.cameras.footage import (
    events_of,
    fetch,
    holds_a_picture,
    noisy,
    put_camera,
    shows_a_skeleton_alone,
    shows_the_room,
    wait_for_state,
)
from tests.service.harness import Cluster, eventually
from tests.video.clips import read_pictures, write_clip
from tests.video.rtsp import RtspServer, make_certificate

PASSWORD = "hunter2-hunter2"
FPS = 15
STANDING_S = 4
WATCHED = ("online", "slow")
"""A machine that is busy with other work may well be too slow."""


@pytest.fixture(scope="module")
def clips(fall, tmp_path_factory):
    folder, pictures = tmp_path_factory.mktemp("clips"), read_pictures(fall)
    options = {"preset": "veryfast", "crf": "18", "g": str(FPS)}
    size = pictures[0].shape[1::-1]
    footage = {
        "late_fall": pictures[:1] * STANDING_S * FPS + pictures,
        "fall": pictures,
        "lying": noisy(pictures[-1], 6),
        "upright": noisy(pictures[0], 6),
        "elsewhere": noisy(read_pictures(fall.with_name("walk.mp4"), 0, 1, size=size)[0], 6),
        "dark": noisy(pictures[-1] * 0 + 10, 1),
        "frozen": pictures[-1:] * FPS,
    }
    return SimpleNamespace(
        **{
            name: write_clip(folder / f"{name}.mp4", each, fps=FPS, options=options)
            for name, each in footage.items()
        }
    )


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("live")
    # With so long a lag, a busy machine leaves out no frame.
    settings = {"LEASE_S": 3, "CAMERA_OFFLINE_S": 2, "CAMERA_BLIND_S": 6, "CAMERA_MAX_LAG_S": 120}
    with ExitStack() as stack:
        server = stack.enter_context(RtspServer(folder, PASSWORD))
        told = stack.enter_context(Receivers(folder))
        cluster = stack.enter_context(Cluster(folder, **told.settings, **settings))
        cluster.add_worker()
        yield SimpleNamespace(server=server, told=told, cluster=cluster, api=cluster.gateway)


@pytest.fixture
def watch(site):
    """Plays clips to a new camera, which is deleted afterwards."""
    added = []

    def start(name, *clips, **settings):
        added.append((name, site.server.publish(name, *clips)))
        put_camera(site.api, name, url=site.server.url(name), **settings)
        return added[-1][1]

    yield start
    for name, camera in added:
        camera.stop()
        site.api.client.delete(f"/v1/cameras/{name}", params={"erase_events": True}).raise_for_status()


def the_fall(site, camera, *, ended):
    (event,) = eventually(
        lambda: [each for each in events_of(site.api, camera, kind="fall") if bool(each["ended_at"]) == ended]
    )
    return event


def assert_announced(site, camera, event):
    """Each at least once."""
    for wanted in ("event.started", "event.ended"):
        eventually(
            lambda wanted=wanted: any(
                (each["type"], each["data"].get("id")) == (wanted, event["id"])
                for each in site.told.webhook.about(camera)
            )
        )
    topic = f"bipoco/cameras/{camera}/fall"
    eventually(lambda: site.told.mqtt.state(topic) == "OFF" and "ON" in site.told.mqtt.history(topic))


def assert_goes_on(site, camera, event):
    """The same event is seen to last beyond this moment, and nobody has been told otherwise."""
    since_s = time.time() - datetime.fromisoformat(event["started_at"]).timestamp() + event["start_s"]
    eventually(lambda: site.api.client.get(event["links"]["self"]).json().get("end_s", 0) > since_s)
    assert [(each["id"], each["ended_at"]) for each in events_of(site.api, camera, kind="fall")] == [
        (event["id"], None)
    ]
    told = [each["type"] for each in site.told.webhook.about(camera) if each["data"].get("kind") == "fall"]
    assert "event.ended" not in told
    eventually(lambda: site.told.mqtt.state(f"bipoco/cameras/{camera}/fall") == "ON")


def answers(api):
    with suppress(httpx.TransportError):
        return api.client.get("/v1/cameras").is_success


def status_alerts(site, camera):
    return [each["type"] for each in site.told.webhook.about(camera) if each["type"].startswith("camera.")]


def test_a_stream_gives_the_events_of_its_file_with_pictures_and_scores(site, watch, clips):
    camera = watch("door", clips.late_fall)
    job = site.api.score(clips.late_fall)  # An upload gets its turn meanwhile.
    event = the_fall(site, "door", ended=False)
    camera.join()
    wait_for_state(site.api, "door", "offline")
    expected_frames = site.api.get(job["links"]["scores"])["frames"]
    eventually(lambda: len(site.api.get("/v1/cameras/door/scores")["frames"]) == len(expected_frames))
    event = site.api.client.post(f"{event['links']['self']}/acknowledge").raise_for_status().json()
    assert event["interrupted"] and event["ended_at"]
    from_file = site.api.get(job["links"]["events"])["events"]
    live = events_of(site.api, "door")[::-1]
    assert len(live) == len(from_file)
    for seen, expected in zip(live, from_file, strict=True):
        assert (seen["kind"], seen["clock"]) == (expected["kind"], "live")
        for name in ("start_s", "end_s", "peak_score"):
            assert seen[name] == pytest.approx(expected[name], abs=0.01)
    started_at = datetime.fromisoformat(event["started_at"]).timestamp()
    assert started_at == pytest.approx(camera.started_at + event["start_s"], abs=2)

    def clip_is_whole():
        with av.open(io.BytesIO(fetch(site.api, event["links"]["clip"]))) as container:
            return container.duration / av.time_base == pytest.approx(
                5 + event["end_s"] - event["start_s"], abs=0.2
            )

    eventually(clip_is_whole)
    assert shows_the_room(fetch(site.api, event["links"]["snapshot"]))
    assert_announced(site, "door", event)
    rings = eventually(lambda: [ring for ring in site.told.phone.rings("door") if "Fall" in ring["title"]])
    assert shows_the_room(picture_in(rings[0]))

    first = site.api.get("/v1/cameras/door/scores", limit=100)
    frames = first["frames"] + site.api.get("/v1/cameras/door/scores", since=first["next"])["frames"]
    assert [frame["people"] for frame in frames] == [frame["people"] for frame in expected_frames]

    site.api.client.delete(job["links"]["self"])
    assert any(map(holds_a_picture, site.api.stored_files()))
    put_camera(site.api, "door", privacy="skeleton")
    assert not any(map(holds_a_picture, site.api.stored_files()))
    assert shows_a_skeleton_alone(fetch(site.api, event["links"]["snapshot"]))


def test_a_private_cameras_fall_outlasts_its_stream_and_its_settings(site, watch, clips):
    camera = watch("bedroom", clips.fall, *[clips.lying] * 600, privacy="skeleton")
    event = the_fall(site, "bedroom", ended=False)
    assert events_of(site.api, "bedroom", open=True, kind="fall")[0]["id"] == event["id"]
    for link in (event["links"]["snapshot"], event["links"]["clip"], "/v1/cameras/bedroom/still"):
        assert shows_a_skeleton_alone(eventually(lambda link=link: site.api.client.get(link).content))
    assert wait_for_state(site.api, "bedroom", *WATCHED)["fps"] > 0

    camera.stop()
    eventually(lambda: status_alerts(site, "bedroom")[-1:] == ["camera.offline"])
    assert the_fall(site, "bedroom", ended=False)["id"] == event["id"]
    again = site.server.publish("bedroom", clips.lying, loop=True)
    eventually(lambda: status_alerts(site, "bedroom")[-1:] == ["camera.online"])
    assert_goes_on(site, "bedroom", event)
    put_camera(site.api, "bedroom", url=site.server.url("bedroom"), privacy="skeleton", kinds=["fall"])
    assert_goes_on(site, "bedroom", event)

    again.stop()
    again = site.server.publish("bedroom", clips.upright, loop=True)
    assert the_fall(site, "bedroom", ended=True).items() >= {"id": event["id"], "interrupted": True}.items()
    assert_announced(site, "bedroom", event)
    again.stop()

    kept = [path for path in site.api.stored_files() if event["id"] in path.parts]
    assert {path.name for path in kept} == {"snapshot", "tracks"}
    assert not any(map(holds_a_picture, site.api.stored_files()))
    for path in site.cluster.redis.folder.rglob("*.*"):
        with suppress(FileNotFoundError):
            assert b"JFIF" not in path.read_bytes()


def test_a_fall_while_redis_is_dead_is_stored_and_announced_afterwards(site, watch, clips):
    camera = watch("stairs", clips.fall)
    eventually(lambda: camera.started_at)
    site.cluster.redis.kill()
    camera.join()
    site.cluster.redis.start()
    event = the_fall(site, "stairs", ended=False)
    assert shows_the_room(fetch(site.api, event["links"]["snapshot"]))
    eventually(lambda: event["id"] in str(site.told.webhook.about("stairs")))
    eventually(lambda: len(site.api.get("/v1/cameras/stairs/scores")["frames"]) == 94)


def test_a_wrong_password_says_so_and_is_never_shown(site, watch, clips):
    watch("gate", clips.lying)
    put_camera(site.api, "gate", url=site.server.url("gate", "not-the-password"))
    eventually(lambda: "password" in wait_for_state(site.api, "gate", "offline")["reason"])
    eventually(lambda: "camera.offline" in status_alerts(site, "gate"))
    said = [site.api.program.log, site.cluster.workers[0].log, str(site.told.webhook.about("gate"))]
    assert PASSWORD not in "".join(said) and "not-the-password" not in "".join(said)


def test_a_fall_waits_while_its_camera_is_covered(site, watch, clips):
    camera = watch("ward", clips.fall, clips.lying, *[clips.dark] * 14, *[clips.lying] * 100)
    event = the_fall(site, "ward", ended=False)
    assert wait_for_state(site.api, "ward", "blind")["blind"] == "covered"
    eventually(lambda: "camera.offline" in status_alerts(site, "ward"))
    eventually(lambda: time.time() > camera.started_at + 27)
    assert_goes_on(site, "ward", event)
    wait_for_state(site.api, "ward", *WATCHED)


def test_a_frozen_or_turned_camera_is_blind_and_a_new_view_can_be_accepted(site, watch, clips):
    watch("porch", *[clips.frozen] * 600, kinds=["run"])
    watch("lounge", clips.upright, clips.upright, *[clips.elsewhere] * 100, kinds=["run"])
    assert "frozen" in wait_for_state(site.api, "porch", "blind")["reason"]
    assert wait_for_state(site.api, "lounge", "blind")["blind"] == "turned"
    assert site.api.get("/v1/cameras/lounge/scores")["frames"]
    put_camera(site.api, "lounge", url=site.server.url("lounge"), kinds=["ride"])
    assert wait_for_state(site.api, "lounge", "blind", *WATCHED)["blind"] == "turned"
    site.api.client.post("/v1/cameras/lounge/accept-view").raise_for_status()
    wait_for_state(site.api, "lounge", *WATCHED)


def test_a_smart_codec_is_healthy_and_its_fall_is_caught(site, watch, fall, tmp_path):
    pictures = read_pictures(fall)
    times = [*range(12), *(12 + index / FPS for index in range(len(pictures)))]
    clip = write_clip(
        tmp_path / "smart.mp4",
        noisy(pictures[0], 12, 1) + pictures,
        fps=FPS,
        times=times,
        options={"bf": "0"},
    )
    watch("smart", clip)
    states = set()

    def has_fallen():
        states.add(site.api.get("/v1/cameras/smart")["status"]["state"])
        return events_of(site.api, "smart", kind="fall")

    eventually(has_fallen)
    assert "online" in states and "slow" not in states


def test_a_live_run_that_was_marked_false_is_muted_the_next_time(site, watch, shared_data, tmp_path):
    runner = shared_data / "cameras" / "field-run.mp4"
    pictures = read_pictures(runner)
    with av.open(str(runner)) as container:
        fps = float(container.streams.video[0].average_rate)
    # The second time has other frames and another encoding, as a live scene would.
    first, second = (
        write_clip(tmp_path / f"{skip}.mp4", pictures[skip : round(7 * fps)], fps=fps, options={"crf": crf})
        for skip, crf in ((0, "20"), (4, "24"))
    )

    def runs():
        return events_of(site.api, "field", kind="run")

    watch("field", first, kinds=["run"]).join()
    # The clip opens on the end of an earlier run, which a slow worker lists well before the main one.
    eventually(lambda: any(each["ended_at"] and each["end_s"] > 3 for each in runs()))
    wrong = runs()
    for each in wrong:
        site.api.client.patch(each["links"]["self"], json={"verdict": "false"}).raise_for_status()
    site.server.publish("field", second).join()
    again = eventually(lambda: all(each["ended_at"] for each in runs()) and runs()[: -len(wrong)])
    assert all(each["muted"] for each in again)
    assert not any(each["id"] in str(site.told.webhook.about("field")) for each in again)

    site.api.client.delete("/v1/cameras/field").raise_for_status()
    eventually(lambda: not any(each["muted"] for each in runs()))
    put_camera(site.api, "field")


def test_a_changed_certificate_gets_no_password_until_it_is_accepted(site, clips, tmp_path):
    with RtspServer(tmp_path, PASSWORD, make_certificate(tmp_path)) as server:
        server.publish("safe", clips.upright, loop=True)
        put_camera(site.api, "safe", url=server.url("safe", tls=True))
        wait_for_state(site.api, "safe", *WATCHED)
        server.stop()
        make_certificate(tmp_path)
        put_camera(site.api, "safe", url=server.url("safe", tls=True), kinds=["fall"])
        server.start()
        server.publish("safe", clips.upright, loop=True)
        new = eventually(lambda: site.api.get("/v1/cameras/safe")["status"]["certificate"])
        assert server.watchers("safe") == 0
        for certificate, status in (("AA:BB", 409), (new, 200)):
            answer = site.api.client.post(
                "/v1/cameras/safe/accept-certificate", json={"certificate": certificate}
            )
            assert answer.status_code == status
        wait_for_state(site.api, "safe", *WATCHED)
    site.api.client.delete("/v1/cameras/safe").raise_for_status()


def test_a_fall_outlasts_redis_the_gateway_and_its_worker(site, watch, clips):
    watch("hall", clips.fall, *[clips.lying] * 100)
    event = the_fall(site, "hall", ended=False)
    for program in (site.cluster.redis, site.api.program):
        program.kill()
        program.start()
    eventually(lambda: answers(site.api))
    assert_goes_on(site, "hall", event)

    doomed = site.cluster.workers[0]
    site.cluster.add_worker([sys.executable, "-m", "bipoco_worker.live"])
    os.kill(doomed.child("bipoco_worker.live"), signal.SIGKILL)
    doomed.kill()
    assert_goes_on(site, "hall", event)
    assert site.server.watchers("hall") == 2
    assert shows_the_room(fetch(site.api, "/v1/cameras/hall/still"))
