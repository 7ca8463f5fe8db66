"""A camera's settings and ignore areas. Watching one is in test_whole_service.py."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.exports.results import result_of
from tests.page.browser import PHONE, overflows
from tests.page.known_results import finish_with


@pytest.fixture
def page(open_page, gateway, clip):
    """The screen of a camera that has a picture from an upload."""
    finish_with(gateway, clip, result_of([0.2] * 200, (320, 180)), camera="Front door")
    page = open_page(gateway, "/#/cameras")
    page.get_by_role("link", name="Front door").click()
    expect(page.get_by_role("region", name="Picture").get_by_role("img")).to_be_visible()
    return page


def at(page, x, y):
    box = page.locator(".camera-picture canvas").bounding_box()
    return box["x"] + x * box["width"], box["y"] + y * box["height"]


def drag(page, start, end):
    page.mouse.move(*at(page, *start))
    page.mouse.down()
    page.mouse.move(*at(page, *end), steps=3)
    page.mouse.up()


def save(page, gateway):
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Unsaved changes")).to_be_hidden()
    return gateway.get("/v1/cameras/Front door")


def assert_areas(camera, *areas):
    assert len(camera["ignore"]) == len(areas)
    for saved, expected in zip(camera["ignore"], areas, strict=True):
        assert np.array(saved) == pytest.approx(np.array(expected), abs=0.005)


def test_ignore_areas_are_drawn_edited_turned_and_removed(page, gateway):
    draw = page.get_by_role("button", name="Draw an ignore area")
    draw.click()
    drag(page, (0.7, 0.1), (1.05, 0.4))
    draw.click()
    triangle = [(0.1, 0.5), (0.4, 0.5), (0.2, 0.9)]
    for corner in [*triangle, triangle[0]]:
        page.mouse.click(*at(page, *corner))
    assert_areas(save(page, gateway), [(0.7, 0.1), (1, 0.1), (1, 0.4), (0.7, 0.4)], triangle)

    drag(page, (0.8, 0.2), (0.7, 0.2))
    drag(page, (0.6, 0.1), (0.5, 0.2))
    drag(page, (0.75, 0.4), (0.75, 0.6))
    page.mouse.dblclick(*at(page, 0.9, 0.1))
    page.get_by_role("button", name="Corner 1", exact=True).press("ArrowLeft")
    page.get_by_role("button", name="Ignore area 2").press("Delete")
    edited = [(0.49, 0.2), (0.9, 0.4), (0.75, 0.6), (0.6, 0.4)]
    assert_areas(save(page, gateway), edited)

    page.get_by_label("Rotate").select_option("270")
    assert_areas(save(page, gateway), [(y, 1 - x) for x, y in edited])


def test_settings_are_saved_without_undoing_a_colleagues_and_privacy_asks_first(page, gateway):
    expect(page.get_by_label("Address")).to_be_disabled()
    gateway.client.put("/v1/cameras/Front door", json={"aspect": "4:3"}).raise_for_status()
    for kind in ("Run", "Ride", "Unusual"):
        page.get_by_role("checkbox", name=kind).uncheck()
    camera = save(page, gateway)
    assert (camera["kinds"], camera["aspect"]) == (["fall", "fight"], "4:3")

    page.get_by_label("Privacy").select_option(label="Skeletons only")
    page.get_by_role("button", name="Save").click()
    assert gateway.get("/v1/cameras/Front door")["privacy"] is None
    page.get_by_role("button", name="Erase pictures").click()
    expect(page.locator(".view-header")).to_contain_text("Skeletons only")

    page.set_viewport_size(PHONE["viewport"])
    assert not overflows(page.locator("html"))
    page.get_by_role("button", name="Delete this camera").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.get_by_text("No cameras yet")).to_be_visible()


def test_adding_a_camera_never_replaces_one(open_page, gateway):
    gateway.client.put("/v1/cameras/gate", json={"kinds": ["fall"]}).raise_for_status()
    page = open_page(gateway, "/#/cameras")
    page.get_by_role("button", name="Alerts").click()
    expect(page.get_by_role("dialog")).to_contain_text("Alerts go nowhere")
    page.keyboard.press("Escape")

    page.get_by_role("button", name="Add a camera").click()
    page.get_by_label("Name").fill("gate")
    page.get_by_label("Name").press("Enter")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_be_visible()
    page.get_by_label("Name").fill("Büro #2? 50%")
    page.get_by_label("Name").press("Enter")

    expect(page.get_by_role("heading", level=1)).to_have_text("Büro #2? 50%")
    assert gateway.get("/v1/cameras/gate")["kinds"] == ["fall"]
