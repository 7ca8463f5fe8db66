"""At least once, whatever dies."""

import threading

from bipoco_store.events.event import Verdict
from tests.alerts.receivers import picture_in
from tests.service.harness import eventually, free_port, running_service


def test_a_receiver_that_hangs_delays_no_other(site, monkeypatch):
    freed = threading.Event()
    monkeypatch.setattr(site.webhook, "answer", lambda _: freed.wait(60) and 200)
    site.scene.end(site.scene.start("lift"))
    site.scene.start("lift")
    eventually(lambda: len(site.phone.rings("lift")) == 2)
    eventually(lambda: site.mqtt.state("bipoco/cameras/lift/fall") == "ON")
    assert not site.webhook.about("lift")
    freed.set()
    site.settle()
    assert len(site.webhook.about("lift")) >= 3


def test_a_refused_alert_holds_up_only_its_own_end(site, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(site.webhook, "answer", lambda sent: 500 if sent["data"]["camera"] == "bad" else 200)
        site.scene.end(site.scene.start("bad"))
        site.scene.start("good")
        eventually(lambda: site.webhook.about("good"))
    site.settle()
    posts = [post for post in site.webhook.posts if post.json["data"].get("camera") == "bad"]
    assert [each["type"] for each in site.webhook.about("bad")] == ["event.started", "event.ended"]
    assert len(posts) > 2
    assert len({post.headers["webhook-id"] for post in posts}) == 2
    assert (
        'bipoco_alerts_total{channel="webhook",outcome="retried"}' in site.gateway.client.get("/metrics").text
    )


def test_a_phone_that_takes_no_pictures_gets_the_words(site, monkeypatch):
    monkeypatch.setattr(site.phone, "answer", lambda ring: 400 if ring["attachments"] else 200)
    site.scene.start("plain")
    [ring] = eventually(lambda: site.phone.rings("plain"))
    assert picture_in(ring) == b""


def test_what_was_stored_while_gateway_and_redis_died_is_announced(site, monkeypatch):
    in_flight, killed = threading.Event(), threading.Event()

    def answer(sent):
        in_flight.set()
        return 200 if killed.is_set() else killed.wait(60) and 500

    site.settle()
    monkeypatch.setattr(site.webhook, "answer", answer)
    events = [site.scene.start("crash")]
    assert in_flight.wait(60)
    site.gateway.program.kill()
    eventually(lambda: site.mqtt.state("bipoco/status") == "offline")
    killed.set()
    events.append(site.scene.start("crash", ago_s=300))
    deleted, dismissed = site.scene.start("deleted"), site.scene.start("dismissed")
    site.scene.store.events.delete(deleted.id)
    site.scene.store.events.judge(dismissed.id, Verdict.FALSE)
    site.cluster.redis.kill()
    site.gateway.program.start()
    site.cluster.redis.start()
    site.gateway.wait_until_up()
    eventually(site.cluster.redis.client.ping)
    eventually(site.scene.store.redis.ping)
    site.settle()
    assert {each["data"]["id"] for each in site.webhook.about("crash")} == {event.id for event in events}
    assert site.phone.rings("crash")[-1]["title"] == "Fall 5 min ago: crash"
    assert not site.webhook.about("deleted") + site.phone.rings("deleted") + site.phone.rings("dismissed")
    assert site.mqtt.state("bipoco/status") == "online"


def test_two_gateways_ring_once_and_one_takes_over(site, tmp_path):
    with running_service(tmp_path, "gateway", **site.gateway.settings | {"PORT": free_port()}):
        site.scene.start("shared")
        site.settle()
        assert len(site.phone.rings("shared")) == len(site.webhook.about("shared")) == 1
        site.gateway.program.kill()
        site.scene.start("shared")
        eventually(lambda: len(site.phone.rings("shared")) == len(site.webhook.about("shared")) == 2)
        eventually(lambda: site.mqtt.history("bipoco/status")[-2:] == ["offline", "online"])
    eventually(lambda: site.mqtt.state("bipoco/status") == "offline")
    site.gateway.program.start()
    site.gateway.wait_until_up()


def test_failures_are_logged_and_shown_without_secrets(site, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(site.phone, "answer", lambda _: 403)
        site.scene.start("locked")
        shown = eventually(
            lambda: "status 403" in (text := site.gateway.client.get("/v1/alerts").text) and text
        )
    site.settle()
    assert "status 403" in (log := site.gateway.program.log)
    for secret in ("s3cret", "/phone", "whsec_", "/snapshots/"):
        assert secret not in log + shown
