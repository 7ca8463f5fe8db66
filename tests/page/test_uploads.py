"""The drop zone and the upload queue."""

import re

from playwright.sync_api import expect

from tests.page.browser import choose_files, drop_files, job_rows, upload_rows, wait_until
from tests.video.clips import moving_square, write_clip

UPLOADS = "**/v1/jobs?*name=*"


def jobs_by_name(gateway):
    return {job["name"]: job for job in gateway.get("/v1/jobs")["jobs"]}


def test_dropped_files_and_folders_become_jobs_and_bad_ones_are_explained(open_page, gateway, clip, tmp_path):
    for name in ("site/gate/0001.mp4", "site/yard/0001.mp4", "site/.hidden.mp4", "10.mp4", "2.mp4"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(clip.read_bytes())
    (tmp_path / "3.txt").write_text("not a video")
    (tmp_path / "4.csv").write_text(
        "track,time_s,x,y\n" + "".join(f"a,{step},{step},0\n" for step in range(9))
    )
    page = open_page(gateway)
    expect(page.get_by_text("No clips yet")).to_be_visible()
    expect(page.get_by_text("The service isn\u2019t ready to analyse")).to_be_visible()

    drop_files(page, page.get_by_text("Drop footage here"), tmp_path.iterdir())

    newest_first = ["site/yard/0001.mp4", "site/gate/0001.mp4", "10.mp4", "2.mp4"]
    expect(job_rows(page).get_by_role("link")).to_have_text(newest_first)
    expect(upload_rows(page)).to_contain_text(["not a video", "choose a motion prototype"])
    page.reload()
    expect(page.get_by_text("2 files not uploaded")).to_be_visible()
    expect(upload_rows(page)).to_contain_text(["not a video", "choose a motion prototype"])
    page.get_by_role("button", name="Remove 3.txt").click()
    expect(upload_rows(page)).to_have_count(1)


def test_an_upload_whose_answer_was_lost_goes_again_without_a_second_job(open_page, gateway, clip):
    page = open_page(gateway)

    def lose_the_answer(route):
        headers = {"Idempotency-Key": route.request.headers["idempotency-key"]}
        gateway.client.post(route.request.url, content=clip.read_bytes(), headers=headers).raise_for_status()
        route.abort()

    page.route(UPLOADS, lose_the_answer, times=1)
    choose_files(page, ("gate.mp4", clip.read_bytes()))

    expect(upload_rows(page)).to_contain_text("Waiting for the service")
    expect(upload_rows(page)).to_have_count(0)
    assert [job["name"] for job in gateway.get("/v1/jobs")["jobs"]] == ["gate.mp4"]


def test_a_file_that_always_breaks_the_connection_doesnt_hold_up_the_rest(open_page, gateway, clip):
    page = open_page(gateway)
    page.clock.install()
    page.route("**/v1/jobs?name=bad.mp4", lambda route: route.abort())
    choose_files(page, ("bad.mp4", clip.read_bytes()), ("good.mp4", clip.read_bytes()))

    retry = page.get_by_role("button", name="Try again")
    wait_until(page, lambda: page.clock.fast_forward(5000) or retry.is_visible())
    expect(job_rows(page).get_by_role("link")).to_have_text(["good.mp4"])
    page.unroute_all()
    retry.click()
    expect(job_rows(page)).to_have_count(2)


def test_a_slow_upload_shows_its_time_left_and_can_be_cancelled(open_page, gateway):
    page = open_page(gateway)
    expect(page.get_by_text("No clips yet")).to_be_visible()
    slow_line = {"offline": False, "latency": 0, "downloadThroughput": -1, "uploadThroughput": 20_000}
    page.context.new_cdp_session(page).send("Network.emulateNetworkConditions", slow_line)

    choose_files(page, ("long.mp4", bytes(1_500_000)))

    expect(upload_rows(page)).to_contain_text(re.compile(r"Uploading \d+% · \d+ (s|min) left"))
    page.get_by_role("button", name="Remove long.mp4").click()
    expect(upload_rows(page)).to_have_count(0)
    assert jobs_by_name(gateway) == {}


def test_an_upload_cancelled_while_it_is_checked_leaves_no_job(open_page, gateway, clip):
    page = open_page(gateway)
    devtools = page.context.new_cdp_session(page)
    answers = []
    devtools.on("Fetch.requestPaused", lambda paused: answers.append(paused["requestId"]))
    devtools.send("Fetch.enable", {"patterns": [{"urlPattern": "*name=*", "requestStage": "Response"}]})
    choose_files(page, ("gate.mp4", clip.read_bytes()))
    expect(upload_rows(page)).to_contain_text("Checking the file")
    wait_until(page, lambda: answers)
    assert list(jobs_by_name(gateway)) == ["gate.mp4"]

    page.get_by_role("button", name="Remove gate.mp4").click()
    devtools.send("Fetch.disable")

    wait_until(page, lambda: jobs_by_name(gateway) == {})


def test_corrections_apply_to_one_batch_and_the_frame_rate_only_to_raw_streams(
    open_page, gateway, clip, tmp_path
):
    raw = write_clip(tmp_path / "raw.h264", moving_square(10), container="h264")
    gateway.client.put("/v1/cameras/gate", json={}).raise_for_status()
    page = open_page(gateway)
    zone = page.get_by_role("region", name="Upload")
    zone.get_by_label("Camera").first.select_option("gate")
    zone.get_by_label("Aspect").select_option("4:3")
    zone.get_by_label("Rotate").select_option(label="90° left")
    zone.get_by_label("Frame rate").fill("12")

    choose_files(page, ("timed", clip.read_bytes()), ("raw", raw.read_bytes()))
    expect(zone.get_by_label("Frame rate")).to_have_value("")
    choose_files(page, ("later", raw.read_bytes()))

    expect(job_rows(page)).to_have_count(3)
    expect(job_rows(page).last).to_contain_text("Camera: gate · Aspect 4:3 · Rotated 270°")
    jobs = jobs_by_name(gateway)
    assert {
        name: (job["camera"], job["aspect"], job["rotate"] or 0, job["fps"]) for name, job in jobs.items()
    } == {
        "timed": ("gate", "4:3", 270, None),
        "raw": ("gate", "4:3", 270, 12),
        "later": ("gate", None, 0, None),
    }
