import copy
import os

import pytest
from playwright.sync_api import expect

from tests.page.browser import CHROMIUM, DESKTOP, PATIENCE_MS, running_chromium
from tests.service.harness import Api, Cluster
from tests.video.clips import moving_square, write_clip

expect.set_options(timeout=30_000)

OWNERS = [f"owner-{number}" for number in range(100)]


def require(program, name):
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {name} on PATH")


@pytest.fixture(scope="module")
def browser():
    require(CHROMIUM, "chromium")
    with running_chromium() as chromium:
        yield chromium


@pytest.fixture
def open_page(browser):
    """Its pages fail the test on a script error, a blocked resource or a request to another host."""
    contexts, faults = [], []

    def open_page(service, path="/", device=DESKTOP, key=None, **options):
        """Signed in with `key`, by default the service's own. With False, not signed in."""
        context = browser.new_context(base_url=service.url, locale="en-GB", **device, **options)
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda fault: faults.append(fault.error.stack))
        context.on(
            "console", lambda line: "Content Security Policy" in line.text and faults.append(line.text)
        )
        context.on("request", lambda request: service.url in request.url or faults.append(request.url))
        if key is not False:
            authorization = f"Bearer {key}" if key else service.client.headers["Authorization"]
            assert context.request.post("/v1/session", headers={"Authorization": authorization}).ok
        page = context.new_page()
        page.goto(path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(scope="package")
def workerless_cluster(tmp_path_factory):
    keys = {
        setting: ",".join(f"{owner}={owner}-{ending}" for owner in OWNERS)
        for setting, ending in [("API_KEYS", "key"), ("VIEWER_KEYS", "viewer-key")]
    }
    with Cluster(tmp_path_factory.mktemp("page"), **keys) as cluster:
        yield cluster


@pytest.fixture(scope="package")
def as_new_owner(workerless_cluster):
    unused = iter(OWNERS)

    def as_new_owner():
        gateway = copy.copy(workerless_cluster.gateway)
        gateway.owner = next(unused)
        gateway.key, gateway.viewer_key = f"{gateway.owner}-key", f"{gateway.owner}-viewer-key"
        gateway.client = workerless_cluster.enter_context(Api(gateway.url, gateway.key).client)
        return gateway

    return as_new_owner


@pytest.fixture
def gateway(as_new_owner):
    """A gateway as seen by an owner who has nothing yet. It has no worker, so tests end its jobs."""
    return as_new_owner()


@pytest.fixture(scope="package")
def clip(tmp_path_factory):
    """Eight seconds that browsers can play."""
    path = tmp_path_factory.mktemp("clip") / "clip.mp4"
    write_clip(path, moving_square(200, 320, 180))
    return path
