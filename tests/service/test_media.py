"""Video for the review page, and files to hand to a colleague."""

import csv
import io

import av
import cv2
import numpy as np
import pytest

from bipoco_service.downloads import attachment


def decode_video(content):
    with av.open(io.BytesIO(content)) as container:
        return container.streams.video[0].codec.name, [frame.time for frame in container.decode(video=0)]


def decode_image(response):
    return cv2.imdecode(np.frombuffer(response.raise_for_status().content, np.uint8), cv2.IMREAD_COLOR)


def test_a_playable_upload_is_served_as_it_is_and_in_ranges(service, scored, clip):
    assert scored["playback"] == "ready"
    part = service.client.get(scored["links"]["video"], headers={"Range": "bytes=10-99"})
    assert (part.status_code, part.headers["content-type"]) == (206, "video/mp4")
    assert part.content == clip.read_bytes()[10:100]


def test_an_avi_gets_a_preview_with_the_same_frame_times(service, avi_clip):
    job = service.upload(avi_clip)
    assert job["playback"] == "preparing"
    job = service.wait(job["id"], lambda job: job["playback"] != "preparing")

    assert (job["status"], job["playback"]) == ("succeeded", "ready")
    codec, times = decode_video(service.client.get(job["links"]["video"]).content)
    assert codec == "h264"
    assert times == pytest.approx(
        [frame["time_s"] for frame in service.get(job["links"]["scores"])["frames"]]
    )
    assert {job["kind"] for job in service.get("/v1/jobs")["jobs"]} <= {"score", "learn"}


def test_thumbnails_show_the_frame_that_was_asked_for(service, scored):
    address = scored["links"]["thumbnail"]
    first, last = (
        decode_image(service.client.get(address, params={"frame": n, "width": 80})) for n in (0, 9)
    )
    assert first.shape == (60, 80, 3)
    assert first[18, 5].min() > 220 > last[18, 5].min()  # The white square has moved on.
    assert service.client.get(address, params={"frame": 10}).status_code == 404


def test_exports_hold_the_result(service, cyclist):
    def export(name, **query):
        response = service.client.get(f"/v1/jobs/{cyclist['id']}/exports/{name}", params=query)
        ending = name.replace(".", f"-{query.get('threshold', 0.5):.2f}.")
        assert response.headers["content-disposition"].endswith(f"shanghaitech-01_0014-{ending}")
        return response

    def rows(response):
        return list(csv.DictReader(io.StringIO(response.text)))

    result = service.get(cyclist["links"]["result"])
    assert export("scores.json").json() == result
    assert export("events.json").json()["events"] == result["events"]
    assert len(rows(export("scores.csv"))) == 265
    assert len(rows(export("events.csv"))) == len(result["events"])
    assert rows(export("events.csv", threshold=1)) == []
    assert decode_image(export("timeline.png")).std() > 0


def test_an_annotated_clip_is_made_once_and_again_after_a_delete(service, scored):
    def request(**query):
        return service.client.post(f"/v1/jobs/{scored['id']}/clips", params=query)

    for _ in range(2):
        response = request(start_frame=2, end_frame=6)
        assert response.status_code == 202
        made = service.wait(response.json()["id"])
        codec, times = decode_video(service.client.get(made["links"]["video"]).content)
        assert (codec, len(times)) == ("h264", 5)
        assert request(start_frame=2, end_frame=6).json() == made
        assert service.client.delete(made["links"]["self"]).status_code == 204
    assert service.client.get(scored["links"]["video"]).status_code == 200
    assert request(start_frame=10).status_code == 422


@pytest.mark.parametrize(
    ("name", "stem"),
    [
        ("", "bipoco"),
        ("Cam 10.0.0.12", "Cam%2010.0.0.12"),
        ("gate/0001.MP4", "gate_0001"),
        ("a.b.264", "a.b"),
    ],
)
def test_a_download_keeps_all_of_the_name_but_a_file_suffix(name, stem):
    assert attachment(name, "events.csv")["Content-Disposition"].endswith(f"''{stem}-events.csv")


def test_a_stretched_and_turned_upload_is_shown_as_it_was_scored(service, clip):
    job = service.score(clip, aspect="2:1", rotate=90)
    job = service.wait(job["id"], lambda job: job["playback"] == "ready")
    annotated = service.wait(service.client.post(f"/v1/jobs/{job['id']}/clips?end_frame=1").json()["id"])

    def shape(address):
        with av.open(io.BytesIO(service.client.get(address).content)) as container:
            return container.streams.video[0].height, container.streams.video[0].width

    assert (job["result"]["video"]["height"], job["result"]["video"]["width"]) == (240, 120)
    assert decode_image(service.client.get(job["links"]["thumbnail"])).shape[:2] == (240, 120)
    assert shape(job["links"]["video"]) == (240, 120)
    assert shape(annotated["links"]["video"])[1] == 320
