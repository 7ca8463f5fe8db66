import os

import pytest
from playwright.sync_api import expect

from tests.page.browser import CHROMIUM, DESKTOP, PATIENCE_MS, running_chromium
from tests.service.harness import Cluster
from tests.video.clips import moving_square, write_clip

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium on PATH")
    with running_chromium() as chromium:
        yield chromium


@pytest.fixture
def open_page(browser):
    """Its pages fail the test on a script error, a blocked resource or a request to another host."""
    contexts, faults = [], []

    def open_page(service, path="/", device=DESKTOP, **options):
        contexts.append(browser.new_context(base_url=service.url, **device, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: service.url in request.url or faults.append(request.url))
        page.goto(path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(scope="package")
def workerless_cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("page")) as cluster:
        yield cluster


@pytest.fixture
def gateway(workerless_cluster):
    """An empty gateway without a worker: jobs stay queued until a test ends them."""
    gateway = workerless_cluster.gateway
    for job in gateway.get("/v1/jobs", limit=500)["jobs"]:
        gateway.client.delete(job["links"]["self"]).raise_for_status()
    return gateway


@pytest.fixture(scope="package")
def clip(tmp_path_factory):
    """Eight seconds that browsers can play."""
    path = tmp_path_factory.mktemp("clip") / "clip.mp4"
    write_clip(path, moving_square(200, 320, 180))
    return path
