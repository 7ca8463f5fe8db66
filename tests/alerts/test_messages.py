"""What webhooks and phones are told, and what they are spared."""

import base64
import hmac
import json
import time
from datetime import datetime

import httpx
import pytest

from bipoco_store.cameras.status import State
from bipoco_store.events.event import Clock, Verdict
from tests.alerts.receivers import picture_in
from tests.alerts.scene import JPEG, REASONS
from tests.cli.running import run_in_process
from tests.service.harness import Api, eventually, running_service
from tests.service.receiver import SECRET


def types(messages):
    return [message["type"] for message in messages]


def titles(site, camera):
    return [ring["title"].removesuffix(f": {camera}") for ring in site.phone.rings(camera)]


def test_a_webhook_is_signed_and_tells_of_both_ends(site):
    event = site.scene.start("hall")
    [started] = eventually(lambda: site.webhook.about("hall"))
    site.scene.end(event)
    [ended] = eventually(lambda: site.webhook.about("hall")[1:])
    assert types([started, ended]) == ["event.started", "event.ended"]
    assert datetime.fromisoformat(started["timestamp"]).timestamp() == pytest.approx(
        event.started_at, abs=0.01
    )
    assert datetime.fromisoformat(ended["timestamp"]).timestamp() == pytest.approx(
        event.started_at + 2, abs=0.01
    )
    data = started["data"]
    assert (data["kind"], data["owner"], data["old"], data["ended_at"]) == ("fall", "default", False, None)
    assert all(link.startswith(site.gateway.url) for link in data["links"].values())
    assert site.gateway.get(data["links"]["self"])["id"] == event.id

    headers, body, _ = site.webhook.posts[-1]
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    signature = hmac.digest(base64.b64decode(SECRET.removeprefix("whsec_")), signed, "sha256")
    assert headers["webhook-signature"] == f"v1,{base64.b64encode(signature).decode()}"


def test_a_snapshot_link_needs_no_key_and_opens_only_its_event(site):
    event, other = site.scene.start("porch"), site.scene.start("cellar")
    link = eventually(lambda: site.webhook.about("porch"))[0]["data"]["links"]["snapshot"]
    answer = httpx.get(link)
    assert (answer.content, answer.headers["cross-origin-resource-policy"]) == (JPEG, "cross-origin")
    expires = link.split("/")[-2]
    for changed in (
        link.replace(event.id, other.id),
        link.replace(expires, f"{expires}0"),
        link[:-5] + "é.jpg",
    ):
        assert httpx.get(changed).status_code == 403
    site.scene.end(event)
    site.gateway.client.delete(f"/v1/events/{event.id}").raise_for_status()
    assert httpx.get(link).status_code == 404


def test_a_link_names_the_public_address_works_on_any_gateway_and_expires(site, tmp_path):
    shared = {
        name: site.gateway.settings[name] for name in ("DATA_DIR", "REDIS_URL", "API_KEY", "WEBHOOK_SECRET")
    }
    public = "https://care.example/bipoco"
    settings = {"WEBHOOK_URL": f"{site.webhook.url}/2", "PUBLIC_URL": f"{public}/", "SNAPSHOT_LINK_S": 0.01}
    with running_service(tmp_path, "gateway", **shared, **settings):
        site.scene.start("gate")
        links = lambda: [each["data"]["links"]["snapshot"] for each in site.webhook.about("gate")]  # noqa: E731
        [link] = eventually(lambda: [each for each in links() if each.startswith(f"{public}/snapshots/")])
    eventually(lambda: httpx.get(link.replace(public, site.gateway.url)).status_code == 410)
    site.settle()
    site.webhook.posts.clear()


def test_phone_and_mail_get_the_snapshot_and_the_name_as_text(site):
    name = "<b>Büro & co"
    event = site.scene.start(name)
    [ring] = eventually(lambda: site.phone.rings(name))
    assert (ring["title"], picture_in(ring)) == (f"Fall: {name}", JPEG)
    assert ring["message"].endswith(f"{site.gateway.url}/#/events/{event.id}")
    site.scene.start(name, owner="north")
    mail, *_ = eventually(lambda: [each for each in site.mail.mails if each["subject"] == f"Fall: {name}"])
    assert [part.get_content() for part in mail.iter_attachments()] == [JPEG]
    assert "<b>B" not in mail.get_body(("html", "plain")).get_content()


def test_repeats_pause_but_a_new_fall_never_does(site):
    for kind, ago_s in [("run", 20), ("run", 19), ("fight", 19), ("fall", 18), ("fall", 18), ("run", 10)]:
        site.scene.end(site.scene.start("yard", kind, ago_s=ago_s))
    site.settle()
    assert sorted(titles(site, "yard")) == ["Fall", "Fall", "Fight", "Running", "Running"]
    assert len(site.webhook.about("yard")) == 12


@pytest.mark.parametrize(
    ("clock", "ago_s", "rings"),
    [
        (Clock.RECORDED, 420, ["Fall 7 min ago"]),
        (Clock.RECORDED, 3600, []),
        (Clock.RECORDED, -3600, []),
        (Clock.UPLOAD, 0, []),
    ],
)
def test_old_footage_does_not_ring_as_if_it_were_now(site, clock, ago_s, rings):
    camera = f"{clock}{ago_s}"
    site.scene.start(camera, clock=clock, ago_s=ago_s)
    site.settle()
    assert titles(site, camera) == rings
    assert ("ON" in site.mqtt.history(f"bipoco/cameras/{camera}/fall")) == bool(rings)
    assert [each["data"]["old"] for each in site.webhook.about(camera)] == [not rings] * 2


def test_a_muted_event_reaches_nobody(site):
    first = site.scene.end(site.scene.start("television", "run", ago_s=30))
    site.settle()
    site.scene.store.events.judge(first.id, Verdict.FALSE)
    muted = site.scene.start("television", "run", score=0.8)
    site.scene.start("television", "fall")
    site.settle()
    assert titles(site, "television") == ["Running", "Fall"]
    assert muted.id not in json.dumps([site.webhook.accepted, site.mqtt.messages])
    assert site.mqtt.state("bipoco/cameras/television/run") == "OFF"


def test_an_outage_within_the_pause_is_put_off_and_not_lost(site):
    for count, state in enumerate([State.ONLINE, State.OFFLINE, State.ONLINE]):
        site.scene.report("stairs", state)
        eventually(lambda count=count: len(site.webhook.about("stairs")) > count)
        if count == 1:
            eventually(lambda: site.phone.rings("stairs"))
            first_ring = time.monotonic()
    site.scene.report("stairs", State.OFFLINE)
    eventually(lambda: len(site.phone.rings("stairs")) == 3)
    assert time.monotonic() - first_ring > 1
    assert titles(site, "stairs") == ["Camera offline", "Camera back online", "Camera offline"]
    assert types(site.webhook.about("stairs")) == ["camera.online", "camera.offline"] * 2
    assert site.webhook.about("stairs")[1]["data"]["reason"] == "It doesn't answer."
    eventually(lambda: site.mqtt.state("bipoco/cameras/stairs/problem") == "ON")
    assert site.mqtt.state("bipoco/cameras/stairs/status") == "offline"


def test_a_blind_camera_raises_the_outage_alert_and_its_sensors_stay_available(site):
    site.scene.report("covered", State.BLIND)
    [ring] = eventually(lambda: site.phone.rings("covered"))
    assert ring["title"] == "Camera blind: covered" and REASONS[State.BLIND] in ring["message"]
    assert types(eventually(lambda: site.webhook.about("covered"))) == ["camera.offline"]
    eventually(lambda: site.mqtt.state("bipoco/cameras/covered/problem") == "ON")
    assert site.mqtt.state("bipoco/cameras/covered/status") == "online"


def test_an_owners_events_reach_only_their_own_receivers(site):
    theirs, ours = site.scene.start("ward", owner="north"), site.scene.start("ward")
    eventually(
        lambda: site.neighbour.about("ward") and theirs.id in str(site.mqtt.history("bipoco-north/alerts"))
    )
    site.settle()
    assert theirs.id not in str(
        [site.webhook.accepted, site.phone.accepted, site.mqtt.history("bipoco/alerts")]
    )
    assert ours.id not in str([site.neighbour.accepted, site.mqtt.history("bipoco-north/alerts")])
    neighbour = Api(site.gateway.url, "second-key")
    with neighbour.client:
        assert [each["name"] for each in neighbour.get("/v1/alerts")["receivers"]] == [
            "webhook",
            "mqtt",
            "notify 1 (E-Mail)",
            "notify 2 (E-Mail)",
        ]


def test_a_test_reaches_every_receiver_and_names_those_that_fail(site, monkeypatch, capsys):
    command = ("alerts", "--test", "--url", site.gateway.url, "--api-key", "first-key")
    site.settle()
    run = run_in_process(monkeypatch, capsys, *command)
    assert (run.code, run.out.count(": Sent.")) == (0, 3)
    assert site.webhook.accepted[-1]["type"] == "alert.test"
    assert picture_in(site.phone.accepted[-1]).startswith(b"\xff\xd8")
    eventually(lambda: "alert.test" in site.mqtt.state("bipoco/alerts"))
    assert "alert.test" not in types(site.neighbour.accepted)

    monkeypatch.setattr(site.phone, "answer", lambda _: 401)
    run = run_in_process(monkeypatch, capsys, *command)
    assert run.code == 1
    assert "notify 1 (JSON): The request failed: status 401." in run.out
