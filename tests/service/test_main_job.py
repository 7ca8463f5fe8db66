"""Upload, poll and read the result, through gateway, Redis, worker and the real models."""

import base64
import hashlib
import hmac
import json

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.service.harness import eventually, run_bipoco
from tests.service.receiver import SECRET


def all_frames(service, job, limit):
    frames, start = [], 0
    while start is not None:
        page = service.get(job["links"]["scores"], start=start, limit=limit)
        frames, start = frames + page["frames"], page["next"]
    return frames


def test_the_cyclist_is_an_event_just_as_in_the_library(service, cyclist, cyclist_clip, video_scorer):
    frames = all_frames(service, cyclist, limit=100)
    events = service.get(cyclist["links"]["events"])["events"]

    assert [frame["index"] for frame in frames] == list(range(265))
    assert any(event["start_frame"] <= 229 and event["end_frame"] >= 154 for event in events)
    expected = video_scorer.score(cyclist_clip).to_dict()
    assert (frames, events) == (expected["frames"], expected["events"])
    assert service.get(cyclist["links"]["result"]) == expected


def test_tracks_show_the_person_behind_the_peak(service, cyclist):
    peak = cyclist["result"]["peak_frame"]
    [frame] = service.get(cyclist["links"]["scores"], start=peak, limit=1)["frames"]
    page = service.get(cyclist["links"]["tracks"], start=peak, end=peak)

    [person] = [row for row in page["tracks"] if row["track_id"] == frame["track_id"]]
    assert len(page["tracks"]) == frame["people"]
    assert person["score"] == pytest.approx(cyclist["result"]["peak_score"], abs=1e-5)
    assert len(person["observed"]) == len(page["joints"]) == 17


def test_the_threshold_changes_the_events(service, cyclist):
    assert service.get(cyclist["links"]["events"], threshold=1) == {"threshold": 1, "events": []}
    assert service.get(cyclist["links"]["result"], threshold=1)["events"] == []


def test_a_generated_clip_without_people_succeeds_with_null_scores(service, clip):
    response = service.client.post("/v1/jobs", content=clip.read_bytes())
    assert response.status_code == 202
    assert response.headers["location"] == response.json()["links"]["self"]

    job = service.wait(response.json()["id"])
    assert (job["status"], job["progress"], job["error"]) == ("succeeded", 1, None)
    assert job["result"]["model"]["device"] in ("cpu", "cuda")
    frames = all_frames(service, job, limit=5)
    assert [(frame["score"], frame["people"]) for frame in frames] == [(None, 0)] * 10
    assert service.get(job["links"]["events"])["events"] == []
    assert service.get(job["links"]["tracks"])["tracks"] == []


def test_the_frame_rate_can_be_overridden(service, clip):
    job = service.score(clip, fps=5)
    assert job["result"]["video"]["duration_s"] == pytest.approx(2)
    assert (
        job["playback"] != "ready" or service.client.get(job["links"]["video"]).content != clip.read_bytes()
    )


def test_an_idempotency_key_makes_a_repeat_the_same_job(service, neighbour, clip, avi_clip):
    key = {"Idempotency-Key": "morning"}
    first, repeat = service.post_file(clip, key), service.post_file(clip, key)

    assert (repeat.status_code, repeat.json()["id"]) == (202, first.json()["id"])
    assert service.post_file(avi_clip, key).status_code == 422
    assert service.post_file(clip, key, fps=10).status_code == 422
    assert neighbour.post_file(clip, key).json()["id"] != first.json()["id"]
    service.client.delete(first.headers["location"])
    assert service.post_file(clip, key).json()["id"] != first.json()["id"]


def test_progress_is_streamed_until_the_job_ends(service, clip):
    with service.client.stream("GET", service.upload(clip)["links"]["progress"]) as stream:
        assert stream.headers["content-type"].startswith("text/event-stream")
        jobs = [json.loads(line[5:]) for line in stream.iter_lines() if line.startswith("data:")]
    progress = [job["progress"] for job in jobs]
    assert progress == sorted(progress)
    assert jobs[-1]["status"] == "succeeded"


def test_a_finished_job_cannot_be_canceled(service, scored):
    assert service.client.post(f"/v1/jobs/{scored['id']}/cancel").status_code == 409


def test_the_webhook_is_signed_and_retried(service, receiver, clip):
    job = service.score(clip, name="refuse-once")
    eventually(lambda: len(receiver.about(job["id"])) == 2)

    refused, taken = receiver.about(job["id"])
    assert refused.headers["webhook-id"] == taken.headers["webhook-id"]
    signed = f"{taken.headers['webhook-id']}.{taken.headers['webhook-timestamp']}.".encode() + taken.body
    signature = hmac.new(base64.b64decode(SECRET[len("whsec_") :]), signed, hashlib.sha256).digest()
    assert taken.headers["webhook-signature"] == "v1," + base64.b64encode(signature).decode()
    assert json.loads(taken.body)["type"] == "job.succeeded"
    assert taken.job == {**job, "owner": "default"}


def test_metrics_tell_the_speed_and_the_device(service, scored):
    families = text_string_to_metric_families(service.client.get("/metrics").text)
    samples = {
        (each.name, *each.labels.values()): each.value for family in families for each in family.samples
    }
    device = scored["result"]["model"]["device"]
    assert samples["bipoco_workers", device] == 1
    assert samples["bipoco_frames_total", device] >= 10
    assert samples["bipoco_frames_per_second", device] > 0


def test_logs_are_json_with_the_job_id(service, scored):
    def messages():
        lines = [line for line in service.program.log.splitlines() if scored["id"] in line]
        return {entry["message"] for entry in map(json.loads, lines) if entry["job_id"] == scored["id"]}

    eventually(lambda: messages() == {"Job queued", "Job started", "Job succeeded"}, 30)


def test_doctor_and_the_health_check_find_the_running_service(service):
    report = run_bipoco("doctor", **service.settings)
    assert report.returncode == 0, report.stdout
    assert "answers" in report.stdout
    assert "none has" not in report.stdout
    assert run_bipoco("worker", "--check", **service.settings).returncode == 0
