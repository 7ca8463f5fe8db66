"""With a SOCKS proxy in the environment."""

import os
import select
import socket
import socketserver
import struct

import pytest

from bipoco_service.client import Client, ServiceError
from tests.alerts.receivers import HttpReceiver, Serving
from tests.service.harness import BIPOCO, Program, RedisServer, eventually, free_port
from tests.service.receiver import SECRET


class Socks(Serving, socketserver.ThreadingTCPServer):
    """Takes whatever is asked for to that port on loopback."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Tunnel)
        self.ports = []


class _Tunnel(socketserver.BaseRequestHandler):
    def handle(self):
        self.request.recv(64)
        self.request.sendall(b"\x05\x00")
        [port] = struct.unpack(">H", self.request.recv(512)[-2:])
        self.server.ports.append(port)
        with socket.create_connection(("127.0.0.1", port)) as far:
            self.request.sendall(b"\x05\x00\x00\x01" + bytes(6))
            other = {far: self.request, self.request: far}
            while data := (ready := select.select(other, [], [])[0][0]).recv(2**16):
                other[ready].sendall(data)


@pytest.fixture
def set_proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    return lambda url: monkeypatch.setenv("ALL_PROXY", url)


def test_alerts_go_through_it_and_the_client_reaches_this_machine_directly(tmp_path, set_proxy):
    with Socks() as proxy, HttpReceiver() as webhook, HttpReceiver() as phone:
        set_proxy(f"socks5://127.0.0.1:{proxy.server_address[1]}")
        settings = {"WEBHOOK_URL": webhook.url, "WEBHOOK_SECRET": SECRET, "NOTIFY_URLS": phone.apprise_url}
        settings |= {"DATA_DIR": tmp_path / "data", "PORT": free_port()}
        with (
            RedisServer(tmp_path) as redis,
            Program([*BIPOCO, "gateway"], tmp_path / "log", REDIS_URL=redis.url, **settings) as gateway,
            Client(f"http://127.0.0.1:{settings['PORT']}") as client,
        ):
            eventually(lambda: "Listening on" in gateway.log)
            assert [each.problem for each in client.receivers(send_test=True)] == [None, None]
        assert sorted(proxy.ports) == sorted([webhook.server_port, phone.server_port])


def test_a_proxy_of_an_unknown_kind_is_named(set_proxy):
    set_proxy("socks://127.0.0.1:1")
    with pytest.raises(ServiceError, match="socks5://"):
        Client("http://127.0.0.2:1")
