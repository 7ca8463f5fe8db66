"""A recording in parts, on one worker's two scoring processes, with real people and the real models."""

import json
import os
import signal

import pytest

from tests.service.harness import eventually, paused, running_service
from tests.video.clips import read_pictures, write_clip


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with running_service(tmp_path_factory.mktemp("parts"), PART_S=3, PROCESSES=2, LEASE_S=2) as service:
        yield service


def started(served, kind):
    """The log's entries for the jobs of that kind that have started, in order."""
    entries = [json.loads(line) for line in served.program.log.splitlines() if "Job started" in line]
    return [entry for entry in entries if entry["kind"] == kind]


def test_parts_are_shared_survive_a_kill_give_way_and_join_as_one_run(
    served, cyclist_clip, clip, video_scorer, tmp_path
):
    recording = write_clip(tmp_path / "long.mp4", read_pictures(cyclist_clip), fps=25, options={"g": "25"})
    inference = served.program.child("bipoco_worker.inference")
    with paused([inference]):
        job = served.upload(recording)
        eventually(lambda: len(started(served, "part")) == 2)
        first, second = sorted(started(served, "part"), key=lambda entry: entry["job_id"])
        short = served.upload(clip)
        assert served.get(job["links"]["scores"], partial=True) == {"frames": [], "next": None}
        assert first["pid"] != second["pid"]
        os.kill(second["pid"], signal.SIGKILL)

    so_far = eventually(lambda: served.get(job["links"]["scores"], partial=True)["frames"])
    assert served.get(job["links"]["events"], partial=True)["threshold"] == 0.5
    assert served.client.get(job["links"]["scores"]).status_code == 409
    job, short = served.wait(job["id"]), served.wait(short["id"])

    assert (job["status"], job["attempts"], job["parts"]["done"]) == ("succeeded", 2, 3)
    assert len(started(served, "part")) == 3 + 1
    [last] = [entry for entry in started(served, "part") if entry["job_id"].endswith("-2")]
    first_done = next(json.loads(line) for line in served.program.log.splitlines() if "Job succeeded" in line)
    # The last part was queued before the short clip, so it gives way only once a part has ended.
    assert not first_done["time"] < last["time"] < short["started_at"]
    result, in_one_run = served.get(job["links"]["result"]), video_scorer.score(recording).to_dict()
    times = [frame["time_s"] for frame in in_one_run["frames"]]
    assert [frame["time_s"] for frame in result["frames"]] == times
    assert [frame["time_s"] for frame in so_far] == times[: len(so_far)] != times
    assert len(result["events"]) == len(in_one_run["events"]) > 0
    for event, expected in zip(result["events"], in_one_run["events"], strict=True):
        assert (event["kind"], event["start_s"]) == (
            expected["kind"],
            pytest.approx(expected["start_s"], abs=1),
        )
    again = served.wait(served.client.post(f"/v1/jobs/{job['id']}/rescore").json()["id"])
    assert served.get(again["links"]["result"]) == result
