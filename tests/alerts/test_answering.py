"""Acknowledging, reminders and escalation, with the times cut to seconds."""

import json
import re
import threading
import time
from contextlib import ExitStack
from types import SimpleNamespace

import httpx
import pytest

from bipoco_service.client import Client
from bipoco_store import presence
from bipoco_store.cameras.status import State
from bipoco_store.events.answers import ReminderTimes
from bipoco_store.events.event import Clock
from tests.alerts.receivers import HttpReceiver, Receivers
from tests.alerts.scene import Scene
from tests.cameras.made import notices
from tests.service.harness import Api, Cluster, eventually, free_port, paused, running_service

PATIENCE_S = 60


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Two wards, a desk that hears of everything, and a manager to escalate to."""
    folder = tmp_path_factory.mktemp("home")
    with ExitStack() as stack:
        told = stack.enter_context(Receivers(folder))
        three, four, manager, monitor = (stack.enter_context(HttpReceiver()) for _ in range(4))
        settings = told.settings | {
            "API_KEY": "first-key",
            "VIEWER_KEYS": "default/nurse-desk=desk-key",
            "NOTIFY_URLS": f"{told.phone.apprise_url} ward-3={three.apprise_url}, ward-4={four.apprise_url}",
            "ESCALATE_URLS": f"manager={manager.apprise_url}",
            "REMIND_AFTER_S": 1,
            "ESCALATE_AFTER_S": 2,
            "LEASE_S": 2,
            "HEARTBEAT_URL": monitor.url,
            "HEARTBEAT_S": 1,
        }
        cluster = stack.enter_context(Cluster(folder, **settings))
        eventually(lambda: told.mqtt.state("bipoco/status") == "online")
        gateway = cluster.gateway
        yield SimpleNamespace(
            gateway=gateway,
            scene=Scene(cluster),
            desk=told.phone,
            mqtt=told.mqtt,
            webhook=told.webhook,
            three=three,
            four=four,
            manager=manager,
            monitor=monitor,
            settle=lambda: soon(
                lambda: not any(each["waiting"] for each in gateway.get("/v1/alerts")["receivers"])
            ),
        )


def soon(condition):
    return eventually(condition, PATIENCE_S)


def titles(phone, camera):
    return [ring["title"].removesuffix(f": {camera}") for ring in phone.rings(camera)]


def types(home, camera):
    return [each["type"] for each in home.webhook.about(camera)]


def until_a_reminder_is_due(home, camera):
    """A fall that starts now is reminded of after all that started earlier would have been."""
    marker = home.scene.start(f"after {camera}")
    soon(lambda: "event.escalated" in types(home, marker.camera))
    home.scene.end(marker)
    home.settle()


def test_reminders_come_at_doubling_intervals():
    times = ReminderTimes(first_s=120, escalate_s=300, max_age_s=900)
    minutes = [0, 1.9, 2, 5.9, 6, 13.9, 14, 30]
    assert [times.reminders_after(60 * each) for each in minutes] == [0, 0, 1, 1, 2, 2, 3, 4]


def test_a_fall_is_sent_again_and_escalated_until_someone_has_it_and_then_all_learn_who(home):
    home.scene.set_camera("room 7", notify=["ward-3"])
    event = home.scene.start("room 7")
    soon(lambda: len(home.three.rings("room 7")) >= 2 and home.manager.rings("room 7"))
    assert titles(home.three, "room 7")[:2] == ["Fall", "Unanswered fall"]
    assert event.id in [each["id"] for each in home.gateway.get("/v1/events", unanswered=True)["events"]]

    with Client(home.gateway.url, "desk-key") as desk, Client(home.gateway.url, "first-key") as owner:
        first, second = desk.acknowledge(event.id), owner.acknowledge(event.id)
        [entry] = [each for each in owner.audit() if each.event == event.id]
    assert first.acknowledged["by"] == "nurse-desk" and second.acknowledged == first.acknowledged
    assert (entry.by, entry.action, entry.camera) == ("nurse-desk", "event.acknowledged", "room 7")
    until_a_reminder_is_due(home, "room 7")
    for phone in (home.desk, home.three, home.manager):
        assert titles(phone, "room 7")[-1] == "Fall acknowledged by nurse-desk"
    assert not home.four.rings("room 7")
    assert (
        types(home, "room 7")[-1] == "event.acknowledged"
        and types(home, "room 7").count("event.escalated") == 1
    )
    assert not home.gateway.get("/v1/events", unanswered=True, camera="room 7")["events"]
    assert (
        json.loads(home.mqtt.state("bipoco/cameras/room%207/fall/event"))["acknowledged"]["by"]
        == "nurse-desk"
    )


def test_no_reminder_for_what_is_false_over_old_or_no_fall(home):
    home.scene.end(home.scene.start("calm"))
    home.scene.start("calm", "fight")
    home.scene.start("calm", clock=Clock.RECORDED, ago_s=7200)
    wrong = home.scene.start("calm")
    home.gateway.client.patch(f"/v1/events/{wrong.id}", json={"verdict": "false"}).raise_for_status()
    home.settle()
    before = types(home, "calm")
    until_a_reminder_is_due(home, "calm")
    assert types(home, "calm") == before and not home.manager.rings("calm")
    [up_again] = home.gateway.get("/v1/events", unanswered=True, camera="calm")["events"]
    assert up_again["ended_at"] and up_again["unanswered"]


def test_the_link_in_a_message_only_shows_a_button_and_answers_as_its_receiver(home):
    name = "<i>attic"
    event, other = home.scene.end(home.scene.start(name)), home.scene.end(home.scene.start("another"))
    link = re.search(r"Acknowledge: (\S+)", soon(lambda: home.four.rings(name))[0]["message"])[1]
    page = httpx.get(link)
    assert "<button>" in page.text and "&lt;i&gt;attic" in page.text
    expires, signer = link.split("/")[-2], link.split("/")[-3]
    for changed in (
        link.replace(event.id, other.id),
        link.replace(expires, f"{expires}0"),
        link.replace(signer, "QQ"),
    ):
        assert httpx.post(changed).status_code == 403
    assert home.scene.store.events.get(event.id).acknowledged is None

    assert "Acknowledged by ward-4" in httpx.post(link).text
    assert "<button>" not in httpx.get(link).text
    soon(lambda: "Fall acknowledged by ward-4" in titles(home.three, name))


def test_home_assistants_button_acknowledges_that_camera_alone(home):
    event, other = (home.scene.end(home.scene.start(name)) for name in ("bath #1", "bath #2"))
    button = soon(lambda: home.mqtt.sensors("bath #1", "button"))["Acknowledge"]
    home.mqtt.publish(button["command_topic"], "PRESS")
    assert soon(lambda: home.scene.store.events.get(event.id).acknowledged).by == "Home Assistant"
    assert home.scene.store.events.get(other.id).acknowledged is None


def test_a_falls_sensor_stays_on_and_available_while_its_camera_is_away(home):
    home.scene.report("dark", State.ONLINE)
    event = home.scene.start("dark")
    home.scene.report("dark", State.OFFLINE)
    soon(lambda: home.mqtt.state("bipoco/cameras/dark/status") == "offline")
    home.settle()
    sensor = home.mqtt.sensors("dark")["Fall"]
    assert home.mqtt.state(sensor["state_topic"]) == "ON"
    assert {home.mqtt.state(each["topic"]) for each in sensor["availability"]} == {"online"}
    soon(lambda: any("can't see" in ring["message"] for ring in home.desk.rings("dark")))
    home.scene.end(event)


def test_reminders_outlast_killed_gateways_and_two_gateways_send_each_once(home, tmp_path):
    home.mqtt.publish(
        "bipoco/cameras/lobby/acknowledge", "PRESS", retain=True
    )  # Must not count on reconnecting.
    with running_service(tmp_path, "gateway", **home.gateway.settings | {"PORT": free_port()}) as second:
        event = home.scene.start("lobby")
        soon(lambda: types(home, "lobby").count("event.reminder") >= 2)
        home.gateway.program.kill()
        second.program.kill()
    sent = types(home, "lobby").count("event.reminder")
    home.gateway.program.start()
    home.gateway.wait_until_up()
    soon(lambda: types(home, "lobby").count("event.reminder") > sent)
    home.scene.end(event)
    home.settle()

    stored = [each for each in notices(home.scene.store.redis) if each.event == event.id]
    numbers = [each.reminder for each in stored if each.type == "event.reminder"]
    assert numbers == sorted(set(numbers)) and [each.type for each in stored].count("event.escalated") == 1
    assert types(home, "lobby").count("event.started") == 1
    assert "OFF" not in home.mqtt.history("bipoco/cameras/lobby/fall")[1:-1]
    assert home.scene.store.events.get(event.id).acknowledged is None


def test_a_camera_may_name_only_receivers_that_exist(home):
    refusal = home.gateway.client.put("/v1/cameras/annex", json={"notify": ["ward-5"]})
    assert refusal.status_code == 422 and "manager, ward-3, ward-4" in refusal.json()["detail"]
    assert home.gateway.client.get("/v1/cameras/annex").status_code == 404
    receivers = home.gateway.get("/v1/alerts")["receivers"]
    assert [(each["names"], each["escalation"]) for each in receivers[2:]] == [
        ([], False),
        (["ward-3"], False),
        (["ward-4"], False),
        (["manager"], True),
    ]


def test_the_heartbeat_stops_without_a_worker(home):
    redis, worker = home.scene.store.redis, presence.WarmWorker(device="cpu")
    assert not home.monitor.gets
    presence.announce(redis, worker, lease_s=PATIENCE_S)
    soon(lambda: len(home.monitor.gets) >= 2)
    presence.withdraw(redis, worker)
    withdrawn_at = time.monotonic()
    until_a_reminder_is_due(home, "heartbeat")
    assert sum(at > withdrawn_at for at in home.monitor.gets) <= 1


def test_a_fall_overtakes_a_wave_of_outages_which_phones_get_as_one_message(home, monkeypatch):
    names, held = [f"dead {number}" for number in range(40)], threading.Event()
    home.settle()
    monkeypatch.setattr(home.webhook, "answer", lambda _: held.wait(PATIENCE_S) and 200)
    with paused(home.gateway.program.children("bipoco_service")):  # So that they fail together.
        for name in names:
            home.scene.report(name, State.OFFLINE)
    [ring] = soon(lambda: [each for each in home.desk.accepted if "cameras offline" in each["title"]])
    assert ring["title"] == "40 cameras offline" and "And 30 more." in ring["message"]
    before = len(home.webhook.accepted)
    event = home.scene.end(home.scene.start("among the dead"))
    held.set()
    home.settle()
    assert event.id in [each["data"].get("id") for each in home.webhook.accepted[before : before + 2]]
    assert all(types(home, name) == ["camera.offline"] and not home.desk.rings(name) for name in names)

    with Api(home.gateway.url, "desk-key").client as desk:
        metrics = desk.get("/metrics").text
    assert 'bipoco_camera_state{camera="dead 7",owner="default",state="offline"} 1.0' in metrics
    assert 'bipoco_camera_fps{camera="dead 7",owner="default"} 0.0' in metrics
