"""Home Assistant's view, through a real broker."""

import json
import re
from urllib.parse import urlsplit

import pytest

from bipoco_service.alerts.broker import Broker
from bipoco_service.alerts.receiver import DeliveryError
from bipoco_store.events.event import Verdict
from tests.alerts.receivers import Subscriber
from tests.service.harness import eventually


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
