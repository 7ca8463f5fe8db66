"""The report, the audit log and the stream of changes, on a gateway with events made by hand."""

import csv
import io
import json
from contextlib import contextmanager
from datetime import UTC, datetime
from types import SimpleNamespace

import httpx
import pytest

from bipoco_service.client import Client
from bipoco_store import audit
from bipoco_store.cameras import keys as camera_keys
from bipoco_store.cameras.status import CameraCondition, CameraStatus, State
from bipoco_store.events import erasing
from bipoco_store.events.edits import Edits
from bipoco_store.events.event import Acknowledgement, Announced, Clock, Muting, Verdict
from bipoco_store.jobs.transaction import transact
from tests.alerts.scene import Scene
from tests.cameras.made import live_event
from tests.service.harness import Api, Cluster, eventually

SHORT_DAY = datetime(2026, 3, 28, 23, tzinfo=UTC).timestamp()
"""Midnight in Berlin, on the day when its clocks go forward."""


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    settings = {
        "API_KEYS": "default/Dr. Roth=owner-key,north=north-key",
        "VIEWER_KEYS": "default/nurse-desk=desk-key",
        "PUBLIC_URL": "https://care.example/bipoco/",
    }
    with Cluster(tmp_path_factory.mktemp("office"), **settings) as cluster:
        apis = {name: Api(cluster.gateway.url, f"{name}-key") for name in ("owner", "north", "desk")}
        for api in apis.values():
            cluster.enter_context(api.client)
        scene = Scene(cluster)
        yield SimpleNamespace(scene=scene, store=scene.store, url=cluster.gateway.url, **apis)


def put(office, *events):
    def change(transaction):
        edits = Edits(transaction)
        for event in events:
            edits.put(event)

    transact(office.store.redis, change)
    return events


def alerted(kind, camera, at, **fields):
    return live_event(kind, camera, at, announced=Announced.ALL, announced_at=at + 1, **fields)


def iso(time):
    return datetime.fromtimestamp(time, UTC).isoformat()


def rows(response):
    return list(csv.DictReader(io.StringIO(response.raise_for_status().text)))


@contextmanager
def streamed(api, **query):
    with api.client.stream("GET", "/v1/events/stream", params=query, timeout=60) as response:
        lines = response.iter_lines()
        next(lines)
        yield ((line[7:], json.loads(next(lines)[6:])) for line in lines if line.startswith("event: "))


def test_the_report_adds_up_by_camera_and_by_local_day_and_follows_changes(office):
    answered = Acknowledgement(by="night", at=SHORT_DAY + 41)
    _, wrong, gone, *_ = put(
        office,
        alerted("fall", "=hall", SHORT_DAY + 10, acknowledged=answered, verdict="real"),
        alerted("fall", "=hall", SHORT_DAY + 20),
        alerted("fight", "=hall", SHORT_DAY + 30),
        alerted("fall", "yard", SHORT_DAY + 23 * 3600 - 1),
        alerted("run", "yard", SHORT_DAY + 23 * 3600),
        alerted("run", "yard", SHORT_DAY - 1),
        alerted("fall", "yard", SHORT_DAY + 10, owner="north"),
    )
    office.owner.client.patch(f"/v1/events/{wrong.id}", json={"verdict": "false"}).raise_for_status()
    office.owner.client.delete(f"/v1/events/{gone.id}").raise_for_status()
    period = {"since": iso(SHORT_DAY), "until": iso(SHORT_DAY + 48 * 3600), "timezone": "Europe/Berlin"}

    report = office.desk.get("/v1/report", **period)

    assert report["total"] == {
        "events": 4,
        "kinds": {"fall": {"real": 1, "false": 1, "none": 1}, "run": {"real": 0, "false": 0, "none": 1}},
        "time_on_floor": {"count": 2, "total_s": 4, "median_s": 2, "max_s": 2},
        "time_to_acknowledge": {"count": 1, "total_s": 30, "median_s": 30, "max_s": 30},
        "unacknowledged": 1,
        "unwatched_s": 0,
    }
    assert [(each["day"], each["events"]) for each in report["days"]] == [
        ("2026-03-29", 3),
        ("2026-03-30", 1),
    ]
    with Client(office.url, "owner-key") as client:
        assert [(each.camera, each.events) for each in client.report(camera="yard", **period).cameras] == [
            ("yard", 2)
        ]
    table = rows(office.desk.client.get("/v1/report.csv", params=period | {"camera": "=hall"}))
    assert [(row["row"], row["camera"], row["day"], row["fall_false"]) for row in table] == [
        ("total", "", "", "1"),
        ("camera", "'=hall", "", "1"),
        ("day", "", "2026-03-29", "1"),
    ]
    *_, first = rows(office.desk.client.get("/v1/events/exports/events.csv", params=period))
    assert (first["started_at_local"], first["acknowledged_by"]) == ("2026-03-29 00:00:10", "night")
    assert office.desk.client.get("/v1/report?timezone=../Mars").status_code == 422


def test_someone_who_is_still_down_counts_until_now(office):
    office.scene.start("down", ago_s=600)
    assert office.owner.get("/v1/report", camera="down")["total"]["time_on_floor"]["max_s"] >= 600


def test_time_unwatched_covers_outages_a_dead_host_and_the_outage_that_still_lasts(office):
    camera, cameras = office.scene.set_camera("cellar", url="rtsp://127.0.0.1:1/unused"), office.store.cameras

    def unwatched_s(**period):
        return office.owner.get("/v1/report", camera="cellar", **period)["total"]["unwatched_s"]

    def last_seen(state, ago_s):
        now = datetime.now().timestamp()
        status = CameraStatus(state=state, since=now - ago_s, reported_at=now - ago_s, announced_online=False)
        office.store.redis.set(camera_keys.status(camera.id), status.model_dump_json())
        return now - ago_s

    began = last_seen(State.OFFLINE, 3 * 24 * 3600)
    assert unwatched_s() == pytest.approx(3 * 24 * 3600, abs=60)
    cameras.report(camera, CameraCondition(state=State.ONLINE))
    assert unwatched_s() == pytest.approx(3 * 24 * 3600, abs=60)
    assert unwatched_s(since=iso(began - 50), until=iso(began + 100)) == pytest.approx(100, abs=0.2)
    assert len(office.owner.get("/v1/report", camera="cellar")["days"]) == 4

    last_seen(State.ONLINE, 1000)
    cameras.report(camera, CameraCondition(state=State.ONLINE))
    cameras.delete(camera)
    assert unwatched_s() == pytest.approx(3 * 24 * 3600 + 1000, abs=60)


def test_the_audit_log_names_who_did_what_for_owners_alone(office, monkeypatch):
    owner, desk = office.owner.client, office.desk.client
    owner.put("/v1/cameras/lounge", json={}).raise_for_status()
    for _ in range(2):
        owner.put("/v1/cameras/lounge", json={"url": "rtsp://user:s3cret@127.0.0.1:1/x", "kinds": ["fall"]})
    event = office.scene.end(office.scene.start("lounge"))
    desk.post(f"/v1/events/{event.id}/acknowledge").raise_for_status()
    desk.patch(f"/v1/events/{event.id}", json={"verdict": "real"}).raise_for_status()
    assert desk.delete(f"/v1/events/{event.id}").status_code == 403
    owner.delete(f"/v1/events/{event.id}").raise_for_status()
    owner.delete("/v1/cameras/lounge").raise_for_status()

    first = office.owner.get("/v1/audit", limit=4)
    entries = first["entries"] + office.owner.get("/v1/audit", limit=2, cursor=first["next"])["entries"]

    assert [(each["by"], each["action"], each["detail"]) for each in reversed(entries)] == [
        ("Dr. Roth", "camera.added", None),
        ("Dr. Roth", "camera.changed", "kinds, url"),
        ("nurse-desk", "event.acknowledged", None),
        ("nurse-desk", "event.judged", "real"),
        ("Dr. Roth", "event.deleted", "fall"),
        ("Dr. Roth", "camera.deleted", None),
    ]
    assert desk.get("/v1/audit").status_code == 403
    assert office.north.get("/v1/audit") == {"entries": [], "next": None}

    monkeypatch.setattr(audit, "KEPT", 10)
    for _ in range(500):
        audit.record(office.store.redis, "busy", audit.AuditEntry(by="x", action="clip.viewed"))
    assert len(audit.newest(office.store.redis, "busy", 500, None)) < 200


def test_the_stream_says_what_its_filter_matches_and_when_pictures_are_erased(office):
    with streamed(office.desk, kind="fall", camera="bath") as messages, streamed(office.north) as theirs:
        run, fall = office.scene.start("bath", "run"), office.scene.start("bath")
        office.owner.client.put("/v1/cameras/bath", json={"privacy": "skeleton"}).raise_for_status()
        other = office.scene.start("bath", owner="north")
        heard = list(
            iter(lambda: next(messages), ("pictures.erased", {"camera": "bath", "job": None, "event": None}))
        )
        assert next(theirs)[1]["id"] == other.id
    assert {data["id"]: data["matches"] for _, data in heard} == {run.id: False, fall.id: True}


def test_a_deleted_cameras_events_are_hidden_at_once_and_then_erased(office):
    office.scene.set_camera("gone")
    events = put(office, *(alerted("run", "gone", 1e9 + number) for number in range(5 * erasing.BATCH)))
    upload = office.scene.start("gone", clock=Clock.RECORDED, ago_s=10)
    office.owner.client.delete("/v1/cameras/gone?erase_events=true").raise_for_status()
    assert office.owner.client.get(f"/v1/events/{events[0].id}").status_code == 404
    newer = office.scene.start("gone")
    eventually(lambda: not erasing.unfinished_erasures(office.store.redis), 60)
    assert [each["id"] for each in office.owner.get("/v1/events", camera="gone")["events"]] == [
        newer.id,
        upload.id,
    ]
    assert office.owner.get("/v1/report", camera="gone")["total"]["events"] == 2


def test_the_events_that_a_deleted_camera_keeps_are_unmuted(office):
    office.scene.set_camera("screen")
    wrong = office.scene.end(office.scene.start("screen", "run", ago_s=60))
    office.store.events.judge(wrong.id, Verdict.FALSE)
    muting = Muting(lesson=wrong.id, reason="The same again.")
    put(
        office, *(alerted("run", "screen", 1e9 + number, muted=muting) for number in range(4 * erasing.BATCH))
    )
    office.owner.client.delete("/v1/cameras/screen").raise_for_status()
    eventually(lambda: not office.owner.get("/v1/events", camera="screen", muted=True)["events"], 60)
    assert office.owner.get("/v1/report", camera="screen")["total"]["events"] == 4 * erasing.BATCH + 1


@pytest.mark.parametrize(
    ("sent", "forwarded", "prefix"),
    [
        ("", "", "/bipoco"),
        ("/bipoco", "", "/bipoco"),
        ("", "/a/b/", "/a/b"),
        ("", "//elsewhere.example", "/bipoco"),
    ],
)
def test_links_keep_a_proxys_prefix(office, sent, forwarded, prefix):
    event, client = office.scene.start("proxied"), office.owner.client
    headers = {"X-Forwarded-Prefix": forwarded}
    for path in (f"/v1/events/{event.id}", "/v1/cameras/proxied"):
        links = client.get(sent + path, headers=headers).json()["links"]
        assert links["self"] == prefix + path and all(
            each.startswith(f"{prefix}/v1/") for each in links.values()
        )
        assert client.get(links["self"], headers=headers).is_success
    assert client.get(f"{sent}/openapi.json", headers=headers).json()["servers"] == [{"url": prefix}]
    assert client.get(f"{sent}/assets/logo.svg", headers=headers).is_success


@pytest.mark.parametrize(
    "path", ["/v1/events", "/bipoco/v1/events", "/bipoco/bipoco/v1/events", "/bipoco/metrics"]
)
@pytest.mark.parametrize("forwarded", ["", "/v1", "/bipoco/v1"])
def test_no_prefix_gets_past_the_key(office, path, forwarded):
    answer = httpx.get(office.url + path, headers={"X-Forwarded-Prefix": forwarded})
    assert answer.status_code in (401, 404)
