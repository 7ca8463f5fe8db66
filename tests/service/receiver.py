"""An operator's webhook endpoint."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

SECRET = "whsec_Ymlwb2NvLXRlc3Qtc2VjcmV0LW9mLTMyLWJ5dGVzISE="


class Delivery(NamedTuple):
    headers: dict
    body: bytes

    @property
    def job(self):
        return json.loads(self.body)["data"]


class Receiver(ThreadingHTTPServer):
    """Answers 500 to the first delivery for a job named "refuse-once"."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.deliveries = []
        self.settings = {"WEBHOOK_URL": f"http://127.0.0.1:{self.server_port}/hook", "WEBHOOK_SECRET": SECRET}

    def about(self, job_id):
        return [delivery for delivery in self.deliveries if delivery.job.get("id") == job_id]

    def data(self, type_prefix):
        messages = [json.loads(delivery.body) for delivery in list(self.deliveries)]
        return [message["data"] for message in messages if message["type"].startswith(type_prefix)]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        length = int(self.headers["content-length"])
        delivery = Delivery(dict(self.headers), self.rfile.read(length))
        if len(delivery.body) < length:
            return  # The sender was killed.
        refuse = delivery.job.get("name") == "refuse-once" and not self.server.about(delivery.job["id"])
        self.server.deliveries.append(delivery)
        self.send_response(500 if refuse else 204)
        self.end_headers()

    def log_message(self, *arguments):
        pass


@contextmanager
def webhook_receiver():
    with Receiver() as receiver:
        threading.Thread(target=receiver.serve_forever, daemon=True).start()
        try:
            yield receiver
        finally:
            receiver.shutdown()
