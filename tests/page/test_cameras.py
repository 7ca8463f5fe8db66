"""A camera's settings, zones and ignore areas. Watching one is in test_whole_service.py."""

import time

import numpy as np
import pytest
from playwright.sync_api import expect

import bipoco
from bipoco.profiles.live_sample import MinuteSampler
from bipoco_store.cameras.sample import add_minute
from bipoco_store.cameras.status import CameraCondition
from tests.alerts.receivers import HttpReceiver
from tests.exports.results import result_of
from tests.page.browser import PHONE, overflows, wait_until
from tests.page.known_results import backend_of, finish_with, happen
from tests.service.harness import Cluster
from tests.tracks.people import crowd


@pytest.fixture
def page(open_page, gateway, clip):
    """The screen of a camera that has a picture from an upload."""
    finish_with(gateway, clip, result_of([0.2] * 200, (320, 180)), camera="Front door")
    page = open_page(gateway, "/#/cameras", timezone_id="Asia/Tokyo")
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
    for kind in ("Run", "Ride", "Unusual"):
        page.get_by_role("checkbox", name=kind).uncheck()
    gateway.client.put("/v1/cameras/Front door", json={"aspect": "4:3"}).raise_for_status()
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


def test_a_zone_is_drawn_named_and_given_hours_and_a_refusal_names_it(page, gateway):
    page.get_by_role("button", name="Draw a zone").click()
    drag(page, (0.1, 0.4), (0.5, 0.8))
    page.get_by_label("Role").select_option("loiter")
    page.get_by_label("Zone name").fill("<i>back door")
    page.get_by_label("Time limit").fill("30")
    page.get_by_label("Hours", exact=True).fill("10pm-6am")
    page.get_by_label("Fight sensitivity").select_option("high")
    page.get_by_label("Run hours").fill("Mon,Wed 08:00-17:00, Sat")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("form").get_by_role("alert")).to_contain_text(
        "Zone “<i>back door”, Hours: '10pm-6am'"
    )

    page.get_by_label("Hours", exact=True).fill("22:00-06:00")
    camera = save(page, gateway)

    [zone] = camera["zones"]
    assert_areas({"ignore": [zone.pop("area")]}, [(0.1, 0.4), (0.5, 0.4), (0.5, 0.8), (0.1, 0.8)])
    assert zone == {"name": "<i>back door", "role": "loiter", "after_s": 30, "hours": ["22:00-06:00"]}
    assert (camera["sensitivity"], camera["hours"]) == (
        {"fight": "high"},
        {"run": ["Mon,Wed 08:00-17:00", "Sat"]},
    )
    assert camera["timezone"] == "Asia/Tokyo"
    expect(page.locator(".zone-name")).to_have_text("<i>back door")


def test_by_keyboard_an_ignore_area_warns_of_falls_and_becomes_a_bed(page, gateway):
    page.get_by_role("button", name="Draw an ignore area").press("Enter")
    for key in ("Enter", "ArrowLeft", "Enter", "ArrowUp"):
        page.keyboard.press(key)
    expect(page.get_by_text("An ignore area hides falls too")).to_be_visible()
    page.get_by_role("button", name="Make it a bed zone").press("Enter")

    camera = save(page, gateway)
    area = [[0.34, 0.34], [0.64, 0.35], [0.64, 0.65], [0.34, 0.65]]
    assert [(zone["name"], zone["role"], zone["area"]) for zone in camera["zones"]] == [("bed", "bed", area)]
    assert camera["ignore"] == []
    page.get_by_role("button", name="Zone bed").press("Delete")
    assert save(page, gateway)["zones"] == []


def test_by_touch_an_outline_that_is_still_open_is_saved(open_page, page, gateway):
    page = open_page(gateway, "/#/cameras/Front%20door", device=PHONE)
    expect(page.get_by_role("region", name="Picture").get_by_role("img")).to_be_visible()
    page.get_by_role("button", name="Draw a zone").tap()
    for corner in [(0.1, 0.5), (0.6, 0.5)]:
        page.touchscreen.tap(*at(page, *corner))
    page.get_by_role("button", name="Save").tap()
    expect(page.get_by_text("fewer than three corners")).to_be_visible()

    page.locator(".camera-picture canvas").scroll_into_view_if_needed()
    page.touchscreen.tap(*at(page, 0.3, 0.9))

    assert len(save(page, gateway)["zones"][0]["area"]) == 3
    assert not overflows(page.locator("html"))


def test_drawn_areas_outlast_leaving_and_a_colleagues_save(page, gateway):
    page.get_by_role("button", name="Draw an ignore area").click()
    drag(page, (0.7, 0.1), (0.9, 0.4))
    page.get_by_role("link", name="Clips").click()
    page.get_by_role("dialog", name="Leave without").get_by_role("button", name="Cancel").click()
    assert page.url.endswith("#/cameras/Front%20door")

    theirs = [[0, 0], [0.2, 0], [0.2, 0.2]]
    gateway.client.put("/v1/cameras/Front door", json={"ignore": [theirs], "rotate": 180}).raise_for_status()
    page.get_by_role("button", name="Save").click()
    page.get_by_role("dialog", name="Someone else saved").get_by_role("button", name="Save both").click()
    expect(page.get_by_text("Unsaved changes")).to_be_hidden()
    assert_areas(
        gateway.get("/v1/cameras/Front door"), theirs, [(0.3, 0.9), (0.1, 0.9), (0.1, 0.6), (0.3, 0.6)]
    )

    page.get_by_role("button", name="Ignore area 1").press("Delete")
    page.get_by_role("link", name="Clips").click()
    page.get_by_role("dialog").get_by_role("button", name="Leave").click()
    expect(page.get_by_text("Drop footage here")).to_be_visible()


def test_watching_for_nothing_asks_first_and_is_then_a_warning(page, gateway):
    for box in page.get_by_role("group", name="Watch for").get_by_role("checkbox").all():
        box.uncheck()
    page.get_by_role("button", name="Save").click()
    assert gateway.get("/v1/cameras/Front door")["kinds"] is None
    page.get_by_role("dialog", name="Watch for nothing").get_by_role("button", name="Save anyway").click()
    expect(page.get_by_text("Unsaved changes")).to_be_hidden()
    expect(page.locator("main .notice")).to_have_count(1)


def test_a_double_click_forgets_one_lesson(open_page, gateway):
    for kind in ("run", "ride"):
        event = happen(gateway, kind, "hall")
        gateway.client.patch(f"/v1/events/{event.id}", json={"verdict": "false"}).raise_for_status()
    page = open_page(gateway, "/#/cameras/hall")
    lessons = page.get_by_role("region", name="Lessons").get_by_role("listitem")

    lessons.first.get_by_role("button", name="Forget").click()
    expect(lessons).to_have_count(1)
    lessons.get_by_role("button", name="Forget").dispatch_event("click", {"detail": 2})

    page.reload()
    expect(lessons).to_have_count(1)


def test_an_owner_picks_receivers_learns_a_profile_and_accepts_a_new_view_and_certificate(
    open_page, tmp_path
):
    with (
        HttpReceiver() as phone,
        Cluster(tmp_path, API_KEY="key", NOTIFY_URLS=f"ward-3={phone.apprise_url}") as cluster,
    ):
        # No worker runs, so nothing connects to this address, and the test reports in the worker's place.
        api, cameras = cluster.gateway, backend_of(cluster.gateway).cameras
        api.client.put(
            "/v1/cameras/hall", json={"url": phone.url.replace("http", "rtsps")}
        ).raise_for_status()
        page = open_page(api, "/#/cameras/hall")
        page.get_by_role("group", name="Tell").get_by_label("ward-3").check()
        page.get_by_role("button", name="Save").click()
        wait_until(page, lambda: api.get("/v1/cameras/hall")["notify"] == ["ward-3"])

        page.get_by_role("button", name="Learn what is normal").click()
        learn = page.get_by_role("dialog").get_by_role("button", name="Learn", exact=True)
        learn.click()
        expect(page.get_by_role("dialog")).to_contain_text("has not been watched for a whole minute")
        walkers = [np.dstack([each.joints, each.confidence]) for each in crowd(2, seconds=40)]
        seen = bipoco.score_tracks(dict(enumerate(walkers)), 25)
        sampler = MinuteSampler(seen.model, (seen.video.width, seen.video.height))
        sampler.add(seen.tracks, 60)
        redis, now = backend_of(api).redis, time.time()
        add_minute(redis, cameras.get("default", "hall"), sampler.pack(now - 60), now)
        learn.click()
        page.get_by_role("dialog", name="now uses its new profile").get_by_label("Close").click()
        expect(page.get_by_role("form").get_by_label("Profile").locator("option:checked")).to_have_text(
            "hall"
        )

        def accept(thing, shown, **status):
            condition = CameraCondition(reason=f"Its {thing} has changed.", **status)
            button = page.get_by_role("button", name=f"Accept the new {thing}")
            wait_until(
                page, lambda: cameras.report(cameras.get("default", "hall"), condition) or button.count()
            )
            expect(page.locator("main .notice")).to_contain_text(condition.reason)
            button.click()
            expect(page.locator("body")).to_contain_text(shown)
            cameras.report(cameras.get("default", "hall"), condition)
            page.get_by_role("dialog").get_by_role("button", name="Accept").click()
            expect(page.get_by_role("dialog")).to_be_hidden()
            assert api.get("/v1/audit")["entries"][0]["detail"] == f"accepted its new {thing}"

        accept("view", "BlindThe picture is turned", state="blind", blind="turned")
        accept("certificate", "ab" * 32, state="offline", certificate="ab" * 32)
        page.close()
