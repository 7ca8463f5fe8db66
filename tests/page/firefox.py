"""Drive a stock Firefox over WebDriver BiDi. Playwright needs a build of its own."""

import json
import re
import shutil
from contextlib import contextmanager
from itertools import count

from websockets.sync.client import connect

from tests.page.browser import DESKTOP, PATIENCE_MS
from tests.service.harness import Program, eventually

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")

ARROW_RIGHT = "\ue014"

LEFT_A_VIEW = "AbortError: The operation was aborted. "
"""The page handles this in `unhandledrejection`. Firefox logs it even after `preventDefault`."""


@contextmanager
def running_firefox(folder):
    preferences = {
        "network.dns.disabled": True,
        "browser.download.folderList": 2,
        "browser.download.dir": str(folder / "downloads"),
        "browser.download.alwaysOpenPanel": False,
    }
    (folder / "profile").mkdir()
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items())
    (folder / "profile" / "user.js").write_text("".join(lines))
    command = [FIREFOX, "--headless", "--profile", folder / "profile", "--remote-debugging-port", 0]
    with Program(command, folder / "firefox.log") as program:
        address = eventually(lambda: re.search(r"listening on (ws://\S+)", program.log))[1]
        with connect(f"{address}/session", max_size=None, proxy=None) as connection:
            yield Tab(connection)


class Tab:
    """Elements are found by a CSS selector and, optionally, some of their text. Input is real input."""

    def __init__(self, connection):
        self._connection, self._ids = connection, count()
        self.script_errors = []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])
        self.context = self.send("browsingContext.create", type="tab")["context"]
        self.send("browsingContext.setViewport", context=self.context, **DESKTOP)

    def send(self, method, **params):
        number = next(self._ids)
        self._connection.send(json.dumps({"id": number, "method": method, "params": params}))
        while (message := json.loads(self._connection.recv(PATIENCE_MS / 1000))).get("id") != number:
            if message["params"]["type"] == "javascript" and message["params"]["text"] != LEFT_A_VIEW:
                self.script_errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def goto(self, url):
        self.send("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def wait_for(self, expression):
        """Its first true value, as BiDi describes it."""

        def look():
            target = {"context": self.context}
            answer = self.send("script.evaluate", expression=expression, target=target, awaitPromise=True)
            assert answer["type"] == "success", answer["exceptionDetails"]["text"]
            return answer["result"].get("value") and answer["result"]

        return eventually(look, PATIENCE_MS / 1000)

    def find(self, selector, text="", visible=True):
        candidates = f"[...document.querySelectorAll({json.dumps(selector)})]"
        if visible:
            candidates += ".filter(one => one.checkVisibility())"
        found = self.wait_for(f"{candidates}.find(one => one.textContent.includes({json.dumps(text)}))")
        return {"sharedId": found["sharedId"]}

    def click(self, selector, text=""):
        self.drag(selector, (0, 0), (0, 0), text)

    def drag(self, selector, start, end, text=""):
        """Both are pixels from the element's middle."""
        origin = {"type": "element", "element": self.find(selector, text)}
        down, up = ({"type": "pointerMove", "x": x, "y": y, "origin": origin} for x, y in (start, end))
        press, lift = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        self._act("pointer", [down, press, up, lift])

    def type(self, keys):
        self._act("key", [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")])

    def choose_files(self, *paths):
        picker = self.find("input[type=file]", visible=False)
        self.send("input.setFiles", context=self.context, element=picker, files=[str(path) for path in paths])

    def _act(self, kind, actions):
        source = {"type": kind, "id": kind, "actions": actions}
        self.send("input.performActions", context=self.context, actions=[source])
