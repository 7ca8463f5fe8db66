"""The report and the audit log."""

import csv
from datetime import UTC, datetime

from playwright.sync_api import expect

from tests.page.browser import PHONE, desk_cards, overflows
from tests.page.known_results import happen


def at(day, hour):
    return datetime(2026, 3, day, hour, tzinfo=UTC).timestamp()


def test_the_report_counts_by_local_day_kind_and_camera_and_leads_to_the_events(open_page, gateway):
    happen(gateway, "fall", "ward", at=at(10, 12))
    late = happen(gateway, "run", "gate", at=at(10, 23))
    happen(gateway, "fight", "gate", at=at(11, 12))
    happen(gateway, "fight", "gate", at=at(20, 12))
    gateway.client.patch(f"/v1/events/{late.id}", json={"verdict": "false"}).raise_for_status()
    page = open_page(gateway, "/#/report?from=2026-03-09&to=2026-03-11", timezone_id="Europe/Berlin")

    bars = page.get_by_role("region", name="Events by day").get_by_role("link")
    expect(bars).to_have_count(3)
    assert bars.evaluate_all("all => all.map(one => one.ariaLabel)") == [
        "9 Mar 2026: no events",
        "10 Mar 2026: Fall 1",
        "11 Mar 2026: Fight 1, Run 1",
    ]
    by_kind = page.get_by_role("table", name="By kind").locator("tbody tr")
    expect(by_kind).to_have_text(["Fall1001", "Run1010", "Fight1001"])
    expect(page.get_by_role("list", name="Totals")).to_contain_text("Time on the floor2 s")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the report").click()
    assert "2026-03-11" in str(list(csv.reader(download.value.path().read_text("utf-8-sig").splitlines())))

    page.set_viewport_size(PHONE["viewport"])
    assert not overflows(page.locator("html"))
    page.get_by_role("search").get_by_label("Camera").select_option("gate")
    expect(by_kind).to_have_count(2)
    bars.last.click()
    expect(desk_cards(page).locator(".kind-tag")).to_have_text(["Fight", "Run"])


def test_owners_read_who_did_what(open_page, gateway):
    happen(gateway, "run", "<b>gate")
    viewer = open_page(gateway, "/#/events", key=gateway.viewer_key)
    viewer.get_by_role("region", name="Chosen event").get_by_role("button", name="Real").click()
    expect(desk_cards(viewer)).to_contain_text("Real")
    viewer.get_by_role("link", name="Report").click()
    expect(viewer.get_by_role("list", name="Totals")).to_be_visible()
    expect(viewer.get_by_role("link", name="Audit log")).to_have_count(0)

    page = open_page(gateway, "/#/report")
    page.get_by_role("link", name="Audit log").click()

    expect(page.get_by_role("list", name="Audit log")).to_contain_text("judged an event · <b>gate · real")
