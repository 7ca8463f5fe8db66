"""Cameras and events through the API, with uploads. Live streams are in test_live.py."""

import csv
import io
import shutil
from datetime import datetime, timedelta
from urllib.parse import quote

import av
import pytest

from bipoco.evaluation.labels import read_labels
from tests.cameras.footage import (
    events_of,
    fetch,
    holds_a_picture,
    messages,
    pictures_in,
    put_camera,
    shows_a_skeleton_alone,
    shows_the_room,
)
from tests.service.harness import Api, eventually, free_port, running_service
from tests.video.clips import read_pictures, write_clip

NOON = datetime.fromisoformat("2026-03-01T12:00:00+01:00")
WHOLE_PICTURE = [[[0, 0], [1, 0], [1, 1], [0, 1]]]
PASSWORD = "hunter2-hunter2"


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    keys = {"API_KEY": "main", "API_KEYS": "guest=g,fitter=f", "VIEWER_KEYS": "default=v"}
    with running_service(tmp_path_factory.mktemp("cameras"), CAMERA_OWNERS="fitter", **keys) as service:
        yield service


@pytest.fixture(scope="module")
def address():
    """A loopback port on which nothing listens."""
    return f"rtsp://admin:{PASSWORD}@127.0.0.1:{free_port()}/stream"


@pytest.fixture(scope="module")
def event(service, fall):
    service.score(fall, camera="ward", recorded_at=NOON.isoformat(), name="=fall.mp4")
    return events_of(service, "ward")[-1]


def stored_bytes(service):
    return b"".join(path.read_bytes() for path in service.data_dir.rglob("*") if path.is_file())


@pytest.mark.parametrize("name", ["Front Door", "Büro", "10.0.0.7", "a?b#c%d:e*"])
def test_a_camera_can_be_set_read_sent_back_and_deleted(service, name):
    settings = {
        "ignore": WHOLE_PICTURE,
        "kinds": ["fall"],
        "aspect": "16:9",
        "rotate": 90,
        "privacy": "skeleton",
    }
    camera = put_camera(service, quote(name), **settings)
    link = camera["links"]["self"]
    assert camera.items() >= {"name": name, **settings}.items() and camera["status"]["state"] == "uploads"
    assert camera == service.get(link) == service.client.put(link, json=camera).json()
    assert camera in service.get("/v1/cameras")["cameras"]
    assert service.client.put(link, json={}, headers={"If-None-Match": "*"}).status_code == 412
    assert Api(service.url, "g").client.get(link).status_code == 404
    assert [service.client.delete(link).status_code for _ in range(2)] == [204, 404]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"url": f"http://admin:{PASSWORD}@127.0.0.1/"}, "rtsp://"),
        ({"url": f"rtsp://admin:{PASSWORD}@"}, "looks like"),
        ({"url": [f"rtsp://admin:{PASSWORD}@127.0.0.1/"]}, "url"),
        ({"ur1": f"rtsp://admin:{PASSWORD}@127.0.0.1/"}, "ur1"),
        ({"url": "no-such-clip.mp4"}, "rtsp://"),
        ({"ignore": [[[0, 0], [640, 0], [640, 480]]]}, "not pixels"),
        ({"ignore": [[[0, 0], [1, 1]]]}, "at least 3"),
        ({"kinds": ["falls"]}, "'fall'"),
        ({"rotate": 45}, "rotate"),
        ({"aspect": "wide"}, "16:9"),
        ({"privacy": "blur"}, "skeleton"),
        ({"profile": "nobody's"}, "no such profile"),
    ],
)
def test_wrong_settings_are_refused_by_name(service, settings, words):
    response = service.client.put("/v1/cameras/wrong", json=settings)
    assert response.status_code in (404, 422) and words in response.json()["detail"]
    assert PASSWORD not in response.text
    assert service.client.get("/v1/cameras/wrong").status_code == 404


@pytest.mark.parametrize(
    ("name", "words"),
    [("a/b", "/"), ("a%2Fb", "/"), ("%E2%80%8B%E2%80%8D", "invisible"), ("%E3%85%A4", "invisible")],
)
def test_a_name_that_could_not_be_shown_or_reached_is_refused(service, name, words):
    response = service.client.put(f"/v1/cameras/{name}", json={})
    assert response.status_code == 422 and words in response.json()["detail"]


def test_huge_bad_settings_get_a_short_problem(service):
    for corners, status in ((100, 422), (1000, 413)):
        response = service.client.put("/v1/cameras/huge", json={"ignore": [[["x", 1]] * corners] * 50})
        assert (response.status_code, response.json()["status"]) == (status, status) and len(
            response.text
        ) < 2000


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"kinds": []}, "No kind"),
        ({"ignore": WHOLE_PICTURE}, "ignored"),
        ({"ignore": [WHOLE_PICTURE[0][:3]]}, None),
    ],
)
def test_settings_that_let_nothing_through_have_a_warning(service, settings, words):
    warning = put_camera(service, "idle", **settings)["status"]["warning"]
    assert words in warning if words else warning is None


def test_a_save_over_someone_elses_is_refused(service):
    etag = f'"{put_camera(service, "shared")["revision"]}"'
    assert service.client.get("/v1/cameras/shared").headers["ETag"] == etag
    saves = [
        service.client.put("/v1/cameras/shared", json={"rotate": rotate}, headers={"If-Match": etag})
        for rotate in (90, 180)
    ]
    assert [each.status_code for each in saves] == [200, 412]
    assert service.get("/v1/cameras/shared")["rotate"] == 90


@pytest.mark.parametrize(
    ("key", "with_address", "without"), [("g", 403, 200), ("f", 200, 200), ("v", 403, 403)]
)
def test_only_named_owners_may_set_an_address(service, address, key, with_address, without):
    client = Api(service.url, key).client
    assert client.put("/v1/cameras/gate", json={"url": address}).status_code == with_address
    assert client.put("/v1/cameras/gate", json={}).status_code == without


def test_the_password_is_never_shown_and_goes_with_its_camera(service, address):
    shown = put_camera(service, "gate", url=address)["url"]
    assert shown == address.replace(PASSWORD, "***")
    assert put_camera(service, "gate", url=shown, rotate=90)["url"] == shown
    elsewhere = service.client.put("/v1/cameras/gate", json={"url": shown.replace("/stream", "/other")})
    assert elsewhere.status_code == 422 and "password" in elsewhere.text

    eventually(lambda: "refused" in service.client.get("/v1/cameras/gate/still").json()["detail"])
    answers = [service.client.get(path).text for path in ("/v1/cameras", "/metrics")]
    assert PASSWORD not in "".join([*answers, service.program.log])
    assert PASSWORD.encode() in stored_bytes(service)
    service.client.delete("/v1/cameras/gate").raise_for_status()
    assert PASSWORD.encode() not in stored_bytes(service)


def test_an_uploads_event_has_its_camera_clock_time_snapshot_and_clip(service, event):
    assert event.items() >= service.get(f"{event['links']['job']}/events")["events"][0].items()
    assert (event["kind"], event["camera"], event["clock"]) == ("fall", "ward", "recorded")
    started_at = datetime.fromisoformat(event["started_at"])
    assert abs(started_at - NOON - timedelta(seconds=event["start_s"])) < timedelta(milliseconds=1)
    assert events_of(service, "ward", until=NOON.isoformat()) == []
    assert service.get(event["links"]["self"]) == event

    assert shows_the_room(fetch(service, event["links"]["snapshot"]))
    assert pictures_in(fetch(service, event["links"]["snapshot"], width=200))[0].shape == (150, 200, 3)
    assert shows_the_room(fetch(service, "/v1/cameras/ward/still"))
    clip = fetch(service, event["links"]["clip"])
    with av.open(io.BytesIO(clip)) as container:
        assert container.duration / av.time_base == pytest.approx(6.3, abs=0.2)
    assert service.client.get(event["links"]["clip"], headers={"Range": "bytes=10-19"}).content == clip[10:20]
    stranger = Api(service.url, "g")
    assert stranger.get("/v1/events")["events"] == []
    assert {stranger.client.get(link).status_code for link in event["links"].values()} == {404}


def test_verdicts_are_followed_live_resumed_and_exported(service, event, fall, tmp_path):
    viewer, link = Api(service.url, "v").client, event["links"]["self"]
    with service.client.stream("GET", "/v1/events/stream") as response:
        assert viewer.patch(link, json={"verdict": "false"}).json()["verdict"] == "false"
        seen, name, data = next(messages(response))
    assert (name, data) == ("event.updated", event | {"verdict": "false", "matches": True})
    assert service.get("/v1/cameras/ward/lessons") == {"lessons": []}
    assert [viewer.patch(link, json=body).status_code for body in ({}, {"verdict": False})] == [422, 422]
    assert viewer.delete(link).status_code == 403

    def labels():
        (tmp_path / "labels.csv").write_bytes(fetch(service, "/v1/events/exports/labels.csv", camera="ward"))
        (clip,) = read_labels(tmp_path / "labels.csv")
        return [(clip.camera, label.kind, label.start_s) for label in clip.labels]

    shutil.copy(fall, tmp_path / "=fall.mp4")
    assert labels() == []
    viewer.patch(link, json={"verdict": "real"})
    assert labels() == [("ward", "fall", round(event["start_s"], 2))]
    for last_seen, expected in ((seen, "event.updated"), ("1-0", "reset")):
        with service.client.stream(
            "GET", "/v1/events/stream", headers={"Last-Event-ID": last_seen}
        ) as response:
            assert next(messages(response))[1] == expected

    (row,) = csv.DictReader(
        io.StringIO(fetch(service, "/v1/events/exports/events.csv", verdict="real").decode())
    )
    assert (row["id"], row["job_name"], row["started_at"]) == (event["id"], "'=fall.mp4", event["started_at"])


@pytest.mark.parametrize("settings", [{"ignore": WHOLE_PICTURE}, {"kinds": ["fight"]}])
def test_a_cameras_rules_apply_to_its_uploads(service, fall, settings):
    put_camera(service, "strict", **settings)
    assert service.score(fall, camera="strict")["result"]["event_count"] == 0
    assert events_of(service, "strict") == []


def test_a_private_camera_keeps_and_serves_no_picture_and_a_delete_leaves_nothing(service, fall):
    before = set(service.stored_files())
    jobs = [service.score(fall, camera="bedroom", name="a-telling-name.mp4")]
    assert shows_the_room(fetch(service, events_of(service, "bedroom")[0]["links"]["snapshot"]))
    assert any(map(holds_a_picture, set(service.stored_files()) - before))

    put_camera(service, "bedroom", privacy="skeleton")
    assert not any(map(holds_a_picture, set(service.stored_files()) - before))
    jobs.append(service.score(fall, camera="bedroom"))
    eventually(lambda: not any(map(holds_a_picture, set(service.stored_files()) - before)), patience_s=20)
    events = events_of(service, "bedroom", kind="fall")
    assert [event["job"] for event in events] == [job["id"] for job in reversed(jobs)]
    for event, job in zip(events, jobs, strict=True):
        assert shows_a_skeleton_alone(fetch(service, event["links"]["snapshot"]))
        assert shows_a_skeleton_alone(fetch(service, event["links"]["clip"], skeletons=False))
        assert not any(
            shows_the_room(service.client.get(job["links"][name]).content) for name in ("video", "thumbnail")
        )
    assert not shows_the_room(fetch(service, "/v1/cameras/bedroom/still"))

    for job in jobs:
        service.client.delete(job["links"]["self"]).raise_for_status()
    assert events_of(service, "bedroom") == []
    assert service.client.get(events[0]["links"]["snapshot"]).status_code == 404
    assert set(service.stored_files()) <= before and b"a-telling-name" not in stored_bytes(service)


def test_a_fall_that_is_cut_in_two_as_he_goes_down_is_one_event(service, fall, tmp_path):
    put_camera(service, "landing", privacy="skeleton")
    for name, frames in (("second", (42, None)), ("first", (0, 42))):
        segment = write_clip(tmp_path / f"{name}.mp4", read_pictures(fall, *frames), fps=15)
        recorded_at = NOON + timedelta(seconds=round(frames[0] / 15))
        service.score(segment, camera="landing", recorded_at=recorded_at.isoformat())

    def whole_fall():
        events = events_of(service, "landing", kind="fall")
        return (
            len(events) == 1
            and datetime.fromisoformat(events[0]["ended_at"]) > NOON + timedelta(seconds=6)
            and events[0]
        )

    event = eventually(whole_fall)
    assert datetime.fromisoformat(event["started_at"]) < NOON + timedelta(seconds=4)
    assert shows_a_skeleton_alone(fetch(service, event["links"]["clip"]))


def test_a_recorders_files_are_one_fall_in_any_order(service, fall, tmp_path):
    pictures = read_pictures(fall, size=(480, 360))
    files = [pictures[:90], *[pictures[-1:] * 45] * 3]
    for number in (2, 0, 3, 1):
        recorded_at = NOON + timedelta(seconds=3 * number + 3 * bool(number))
        segment = write_clip(tmp_path / f"{number}.mp4", files[number], fps=15)
        service.score(segment, camera="room 7", recorded_at=recorded_at.isoformat())

    def spans():
        times = ((each["started_at"], each["ended_at"]) for each in events_of(service, "room 7", kind="fall"))
        return [
            [round((datetime.fromisoformat(time) - NOON).total_seconds()) for time in each] for each in times
        ]

    eventually(lambda: spans() in ([[2, 15]], [[3, 15]]))
    assert events_of(service, "room 7", kind="fall")[0]["witnessed"] is True
