"""Real receivers on loopback: Mosquitto with a subscriber, and servers for HTTP and mail."""

import base64
import email
import email.policy
import getpass
import json
import os
import shutil
import socket
import socketserver
import subprocess
import threading
import time
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import pytest
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from tests.service.harness import Program, eventually, free_port
from tests.service.receiver import SECRET

PASSWORD = "s3cret/#@word"


class Serving:
    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()


class Post(NamedTuple):
    headers: dict
    body: bytes
    status: int

    @property
    def json(self):
        return json.loads(self.body)


class HttpReceiver(Serving, ThreadingHTTPServer):
    """A webhook, or a phone by way of Apprise's `json://`. `answer(document)` gives the status."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Post)
        self.posts, self.gets, self.answer = [], [], lambda document: 200
        self.url = f"http://127.0.0.1:{self.server_port}/hook"
        self.apprise_url = f"json://user:{quote(PASSWORD, safe='')}@127.0.0.1:{self.server_port}/phone"

    @property
    def accepted(self):
        return [post.json for post in self.posts if post.status == 200]

    def about(self, camera):
        """Webhook messages."""
        return [each for each in self.accepted if each["data"].get("camera") == camera]

    def rings(self, camera):
        """Messages to a phone."""
        return [each for each in self.accepted if each["title"].endswith(f": {camera}")]


class _Post(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.gets.append(time.monotonic())
        self.send_response(200)
        self.end_headers()

    def do_POST(self):
        length = int(self.headers["content-length"])
        if len(body := self.rfile.read(length)) == length:  # Else the sender was killed.
            status = self.server.answer(json.loads(body))
            self.server.posts.append(Post(dict(self.headers), body, status))
            self.send_response(status)
            self.end_headers()

    def log_message(self, *arguments):
        pass


def picture_in(ring):
    return b"".join(base64.b64decode(attachment["base64"]) for attachment in ring["attachments"])


class MailServer(Serving, socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Smtp)
        self.mails = []
        addresses = "from=bipoco@example.org&to=night@example.org"
        self.apprise_url = f"mailto://127.0.0.1:{self.server_address[1]}?{addresses}"


class _Smtp(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                text = b"".join(iter(lambda: self.rfile.readline() or b".\r\n", b".\r\n"))
                self.server.mails.append(email.message_from_bytes(text, policy=email.policy.default))
            self.wfile.write(b"221 bye\r\n" if line.upper().startswith(b"QUIT") else b"250 ok\r\n")


class Mosquitto(Program):
    """Asks for a password, and forgets everything when it is stopped."""

    def __init__(self, folder, acl=None):
        search_path = os.pathsep.join([*os.get_exec_path(), "/usr/sbin", "/opt/homebrew/sbin"])
        if not (program := shutil.which("mosquitto", path=search_path)):
            (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Mosquitto")
        self.port, passwords = free_port(), Path(folder) / "passwords"
        self.url = f"mqtt://user:{quote(PASSWORD, safe='')}@127.0.0.1:{self.port}"
        subprocess.run(["mosquitto_passwd", "-c", "-b", passwords, "user", PASSWORD], check=True)
        settings = Path(folder) / "mosquitto.conf"
        settings.write_text(
            f"listener {self.port} 127.0.0.1\npassword_file {passwords}\nuser {getpass.getuser()}\n"
        )
        if acl is not None:
            self.acl = Path(folder) / "acl"
            self.acl.write_text(acl)
            settings.write_text(f"{settings.read_text()}acl_file {self.acl}\n")
        super().__init__([program, "-c", settings], Path(folder) / "mosquitto.log")
        eventually(self._listens)

    def _listens(self):
        assert self.process.poll() is None, self.log
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class Subscriber:
    """Hears every topic, as Home Assistant would, and comes back after the broker's restart."""

    def __init__(self, broker):
        self.messages, subscribed = [], threading.Event()
        self._client = client = Client(CallbackAPIVersion.VERSION2)
        client.username_pw_set("user", PASSWORD)
        client.reconnect_delay_set(1, 1)
        client.on_connect = lambda *_: client.subscribe("#", qos=1)
        client.on_subscribe = lambda *_: subscribed.set()
        client.on_message = lambda _, __, each: self.messages.append((each.topic, each.payload.decode()))
        client.connect("127.0.0.1", broker.port)
        client.loop_start()
        eventually(subscribed.is_set)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._client.disconnect()
        self._client.loop_stop()

    def publish(self, topic, text, retain=False):
        self._client.publish(topic, text, qos=1, retain=retain).wait_for_publish()

    def history(self, topic):
        return [text for name, text in list(self.messages) if name == topic]

    def state(self, topic):
        return dict(list(self.messages)).get(topic)

    def sensors(self, camera, platform="binary_sensor"):
        """Home Assistant's, by name."""
        latest = dict(list(self.messages))
        configs = [json.loads(text) for topic, text in latest.items() if f"/{platform}/" in topic and text]
        return {each["name"]: each for each in configs if each["device"]["name"] == camera}


class Receivers(ExitStack):
    """One of each kind. Start the service with `**settings`."""

    def __init__(self, folder):
        super().__init__()
        self.broker = self.enter_context(Mosquitto(folder))
        self.mqtt = self.enter_context(Subscriber(self.broker))
        self.webhook, self.phone = (self.enter_context(HttpReceiver()) for _ in range(2))
        self.settings = {
            "WEBHOOK_URL": self.webhook.url,
            "WEBHOOK_SECRET": SECRET,
            "MQTT_URL": self.broker.url,
            "NOTIFY_URLS": self.phone.apprise_url,
        }
