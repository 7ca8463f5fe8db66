"""Every screen goes on by itself after the gateway has been away."""

import numpy as np
from playwright.sync_api import expect

from tests.exports.results import result_of
from tests.page.browser import choose_files, desk_cards, event_times, job_rows, upload_rows
from tests.page.known_results import finish_with, happen


def test_uploads_pages_cards_and_the_desk_recover(open_page, gateway, clip):
    scores = np.full(200, 0.2)
    scores[25:50], scores[150:160] = 0.9, 0.6
    job_id = finish_with(gateway, clip, result_of(scores))
    places = ["/#/clips", "/#/baselines", f"/#/jobs/{job_id}", "/#/events?kind=run"]
    uploading, moving_on, review, desk = (open_page(gateway, place) for place in places)
    expect(job_rows(uploading)).to_have_count(1)
    expect(moving_on.get_by_text("No profiles yet")).to_be_visible()
    expect(event_times(review)).to_have_count(2)
    expect(desk.get_by_text("Live", exact=True)).to_be_visible()

    gateway.program.kill()
    try:
        choose_files(uploading, *[(f"{number}.mp4", clip.read_bytes()) for number in range(12)])
        moving_on.get_by_role("link", name="Cameras").click()
        review.get_by_label("Threshold").fill("0.7")
        happen(gateway, "run", "yard")
        expect(upload_rows(uploading).first).to_contain_text("Waiting for the service")
        expect(moving_on.get_by_text("This page couldn\u2019t be loaded")).to_be_visible()
        expect(review.get_by_text("The events couldn\u2019t be loaded")).to_be_visible()
        expect(event_times(review)).to_have_count(0)
        expect(desk.get_by_text("Connecting")).to_be_visible()
        review.get_by_role("button", name="Export").click()
        review.get_by_role("link", name="Download events.csv").click()
        expect(review.get_by_text("The download failed")).to_be_visible()
        review.keyboard.press("Escape")
    finally:
        gateway.program.start()
        gateway.wait_until_up()

    expect(job_rows(uploading)).to_have_count(13)
    expect(moving_on.get_by_role("heading", name="Cameras", exact=True)).to_be_visible()
    expect(event_times(review)).to_have_count(1)
    expect(desk_cards(desk)).to_contain_text(["yard"])
