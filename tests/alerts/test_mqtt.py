"""Home Assistant's view, through a real broker."""

import json
import re
import signal
import socketserver
import threading
import time
from urllib.parse import urlsplit

import pytest

from bipoco_service.alerts.broker import Broker
from bipoco_service.alerts.mqtt import DISCOVERY_S
from bipoco_service.alerts.receiver import DeliveryError
from bipoco_store.events.event import Clock, Verdict
from tests.alerts.receivers import Mosquitto, Subscriber
from tests.alerts.scene import Scene
from tests.service.harness import Cluster, eventually


@pytest.mark.parametrize("name", ["door", "Büro #1 + $SYS"])
def test_a_fall_sensor_is_on_until_the_last_person_is_up(site, name):
    first, second = site.scene.start(name), site.scene.start(name)
    sensors = eventually(lambda: len(found := site.mqtt.sensors(name)) == 5 and found)
    topic = sensors["Fall"]["state_topic"]
    assert re.fullmatch(r"bipoco/cameras/[\w%]+/fall", topic, re.ASCII)
    site.scene.end(first)
    site.settle()
    with Subscriber(site.broker) as latecomer:
        wanted = {topic: "ON", sensors["Run"]["state_topic"]: "OFF"}
        wanted |= {each["topic"]: "online" for each in sensors["Fall"]["availability"]}
        eventually(lambda: wanted.items() <= dict(latecomer.messages).items())
    assert json.loads(site.mqtt.state(sensors["Fall"]["json_attributes_topic"]))["id"] == second.id
    site.scene.end(second)
    eventually(lambda: site.mqtt.state(topic) == "OFF")
    for topic, _ in site.mqtt.messages:
        assert not topic.endswith("/config") or re.fullmatch(r"homeassistant(/[\w-]+){4}", topic, re.ASCII)


def test_sensors_follow_verdicts_settings_and_deletion(site):
    event = site.scene.start("shed")
    eventually(lambda: site.mqtt.state("bipoco/cameras/shed/fall") == "ON")
    site.scene.store.events.judge(event.id, Verdict.FALSE)
    site.gateway.client.put("/v1/cameras/shed", json={"kinds": ["fall"]}).raise_for_status()
    eventually(lambda: list(site.mqtt.sensors("shed")) == ["Fall"])
    eventually(lambda: site.mqtt.state("bipoco/cameras/shed/fall") == "OFF")
    site.gateway.client.delete("/v1/cameras/shed").raise_for_status()
    eventually(lambda: not site.mqtt.sensors("shed") and site.mqtt.state("bipoco/cameras/shed/fall") == "")


def test_a_wrong_password_says_so(site):
    with pytest.raises(DeliveryError, match="Not authorized"):
        Broker(urlsplit(f"mqtt://user:wrong@127.0.0.1:{site.broker.port}"), client_id="")


def test_a_broker_that_lost_everything_is_told_again(site):
    site.scene.start("attic")
    site.settle()
    site.broker.kill()
    missed = site.scene.end(site.scene.start("attic", "run"))
    eventually(lambda: any(each["problem"] for each in site.gateway.get("/v1/alerts")["receivers"]))
    site.mqtt.messages.clear()
    site.broker.start()
    eventually(lambda: site.mqtt.sensors("attic") and site.mqtt.state("bipoco/cameras/attic/fall") == "ON")
    site.settle()
    assert any(missed.id in each for each in site.mqtt.history("bipoco/alerts"))


def test_attributes_are_there_after_home_assistant_restarts_and_go_with_their_event(site):
    event, topic = site.scene.end(site.scene.start("larder")), "bipoco/cameras/larder/fall/event"
    site.settle()
    with Subscriber(site.broker) as restarted:
        assert json.loads(eventually(lambda: restarted.state(topic)))["id"] == event.id
    site.gateway.client.delete(f"/v1/events/{event.id}").raise_for_status()
    eventually(lambda: site.mqtt.state(topic) == "")


def test_a_new_recorder_cameras_first_event_waits_until_its_sensor_can_be_heard(site):
    stored_at = time.monotonic()
    site.scene.start("recorder", clock=Clock.RECORDED)
    eventually(lambda: "ON" in site.mqtt.history("bipoco/cameras/recorder/fall"))
    assert time.monotonic() - stored_at >= DISCOVERY_S


def test_a_broker_that_denies_our_topics_is_a_failure_until_it_allows_them(tmp_path):
    with (
        Mosquitto(tmp_path, acl="user user\ntopic read #\n") as broker,
        Subscriber(broker) as mqtt,
        Cluster(tmp_path, MQTT_URL=broker.url) as cluster,
    ):

        def problem():
            return cluster.gateway.get("/v1/alerts")["receivers"][0]["problem"] or ""

        event = Scene(cluster).start("hall")
        eventually(lambda: "refuses topics under bipoco/" in problem(), 60)
        assert "Not authorized" in cluster.gateway.client.post("/v1/alerts/test").text

        broker.acl.write_text("user user\ntopic read #\ntopic readwrite bipoco/#\n")
        broker.process.send_signal(signal.SIGHUP)
        eventually(lambda: event.id in (mqtt.state("bipoco/alerts") or ""), 60)
        eventually(lambda: "under homeassistant/:" in problem(), 60)
        assert mqtt.state("bipoco/cameras/hall/fall") == "ON"


def test_a_broker_from_before_mqtt_5_still_works():
    class OldBroker(socketserver.StreamRequestHandler):
        def handle(self):
            _, length = self.rfile.read(2)
            is_311 = self.rfile.read(length)[6] == 4
            self.wfile.write(bytes([0x20, 2, 0, 0 if is_311 else 1]))
            self.rfile.read(2 * is_311)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), OldBroker) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        broker = Broker(urlsplit(f"mqtt://127.0.0.1:{server.server_address[1]}"), client_id="old")
        assert broker.is_connected
        broker.close()
        server.shutdown()


def test_a_zones_kind_has_a_sensor_only_while_there_is_such_a_zone(site):
    bed = {"name": "bed", "role": "bed", "area": [[0, 0], [1, 0], [1, 1]]}
    site.scene.set_camera("ward 9", kinds=["fall"], zones=[bed])
    eventually(lambda: set(site.mqtt.sensors("ward 9")) == {"Fall", "Bed exit"})
    site.scene.set_camera("ward 9", kinds=["fall"])
    eventually(lambda: set(site.mqtt.sensors("ward 9")) == {"Fall"})
