"""Apprise's plug-ins against small servers that behave as the real ones do."""

import base64
import json
import re
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import unquote_plus

import pytest

from tests.alerts.receivers import Serving
from tests.alerts.scene import JPEG, Scene
from tests.service.harness import Cluster, eventually

# Between them they take a picture by its path, as an open file, as base64, and in an upload of its own.
ADDRESSES = {
    "matrix": "matrix://{host}/!room:home?token=secret&discovery=no&e2ee=no",
    "apprise": "apprise://{host}/token",
    "form": "form://{host}/form",
    "xml": "xml://{host}/xml",
    "ntfy": "ntfy://{host}/good/bad?mode=private",
}


class Server(Serving, ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.taken, self.refused, self.refuses = [], [], False

    def messages(self, words):
        return [
            (head, body) for head, body in self.taken if words.encode() in unquote_plus(head).encode() + body
        ]


class _Handler(BaseHTTPRequestHandler):
    def handle_any(self):
        body, server = self.rfile.read(int(self.headers["content-length"] or 0)), self.server
        status = 403 if server.refuses and (self.path.startswith("/bad") or b'"bad"' in body) else 200
        is_repeated_transaction = self.command == "PUT" and any(
            head.startswith(f"{self.path} ") for head, _ in server.taken
        )
        if not is_repeated_transaction:  # A Matrix server answers those with 200, and drops them.
            (server.taken if status == 200 else server.refused).append(
                (f"{self.path} {self.headers['x-title']}", body)
            )
        answer = {"room_id": "!room:home", "user_id": "@bipoco:home", "content_uri": "mxc://home/picture"}
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_GET = do_POST = do_PUT = handle_any

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    with ExitStack() as stack:
        servers = {name: stack.enter_context(Server()) for name in ADDRESSES}
        urls = [url.format(host=f"127.0.0.1:{servers[name].server_port}") for name, url in ADDRESSES.items()]
        cluster = stack.enter_context(
            Cluster(tmp_path_factory.mktemp("services"), NOTIFY_URLS=" ".join(urls))
        )
        yield SimpleNamespace(gateway=cluster.gateway, scene=Scene(cluster), **servers)


def problems(receivers):
    return [each["problem"] for each in receivers if each["problem"]]


@pytest.mark.parametrize("name", ADDRESSES)
def test_every_alert_arrives_with_its_snapshot(services, name):
    server = getattr(services, name)
    for camera in (f"{name}-first", f"{name}-second"):
        eventually(
            lambda: not any(each["waiting"] for each in services.gateway.get("/v1/alerts")["receivers"]), 60
        )
        before = len(server.taken)
        services.scene.end(services.scene.start(camera))
        eventually(lambda camera=camera: server.messages(camera), 60)
        assert any(JPEG in body or base64.b64encode(JPEG) in body for _, body in server.taken[before:])


def test_the_test_message_reaches_them_all(services):
    assert problems(services.gateway.client.post("/v1/alerts/test").json()["receivers"]) == []
    assert all(getattr(services, name).messages("BiPOCO test") for name in ADDRESSES)
    assert not list((services.gateway.data_dir / "tmp").rglob("*.jpg"))


def test_only_the_target_that_failed_is_tried_again_and_it_holds_up_nothing(services):
    ntfy = services.ntfy
    ntfy.refuses = True
    event = services.scene.start("stairs")
    eventually(lambda: len(ntfy.refused) >= 2, 60)
    services.scene.store.events.acknowledge(event.id, "night")
    eventually(lambda: ntfy.messages("acknowledged by night"), 60)
    assert "Some of this address's targets fail" in str(
        problems(services.gateway.get("/v1/alerts")["receivers"])
    )
    ntfy.refuses = False
    eventually(lambda: len(ntfy.messages("Fall: stairs")) == len(ntfy.messages("by night: stairs")) == 2, 60)
    topics = [
        re.search(r"good|bad", path + body.decode("latin-1"))[0]
        for path, body in ntfy.messages("Fall: stairs")
    ]
    assert topics == ["good", "bad"]
