"""What the gateway serves for the page."""

import pytest
from playwright.sync_api import Error, expect

from tests.exports.results import result_of
from tests.page.known_results import finish_with


def test_the_api_documentation_renders_from_the_gateway_alone(open_page, gateway):
    page = open_page(gateway, "/docs")

    page.locator('.opblock-get:has([data-path="/healthz"]) .opblock-summary').click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()

    expect(page.locator(".live-responses-table tbody .response-col_status")).to_have_text("200")


def test_the_browser_refuses_to_turn_text_into_markup(open_page, gateway):
    page = open_page(gateway)

    with pytest.raises(Error, match="TrustedHTML"):
        page.evaluate("document.body.innerHTML = '<b>bold</b>'")


def test_unchanged_files_are_not_sent_again(gateway):
    first = gateway.client.get("/assets/js/main.js")
    again = gateway.client.get("/assets/js/main.js", headers={"If-None-Match": first.headers["etag"]})

    assert (first.status_code, first.headers["cache-control"], again.status_code) == (200, "no-cache", 304)


@pytest.mark.parametrize("path", ["", "js", "absent.js", "%2e%2e/routes.py", "swagger/%2e%2e%2fcore.py"])
def test_only_the_pages_own_files_are_served(gateway, path):
    assert gateway.client.get(f"/assets/{path}").status_code == 404


def test_behind_a_proxy_the_page_keeps_to_its_prefix(open_page, gateway, clip):
    job_id = finish_with(gateway, clip, result_of([0.9] * 200), camera="gate")
    page, strayed = open_page(gateway, "/healthz"), []

    def proxy(route):
        if "/care/" not in route.request.url:
            strayed.append(route.request.url)
        route.continue_(url=route.request.url.replace("/care/", "/", 1))

    page.route("**", proxy)
    for place, loaded in [
        ("#/events", ".desk-detail video[src]"),
        (f"#/jobs/{job_id}", ".event-card img"),
        ("#/cameras/gate", ".still canvas"),
        ("#/report", ".tiles"),
    ]:
        page.goto(f"/care/{place}")
        expect(page.locator(loaded)).to_be_visible()
    page.get_by_role("link", name="API").click()
    page.locator('.opblock-get:has([data-path="/healthz"]) .opblock-summary').click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()

    expect(page.locator(".request-url pre")).to_have_text(f"{gateway.url}/care/healthz")
    assert [url for url in strayed if not url.startswith("blob:")] == []
