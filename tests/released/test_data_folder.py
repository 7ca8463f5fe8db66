"""Today's `bipoco serve` on the data folder that 0.1.0 left, after a power cut on top."""

import hashlib
import json
import shutil

import pytest
from redis import Redis

from bipoco_store import keys
from tests.released.files import FALL_SHA256, RELEASE, restore_footage, shared_part
from tests.service.harness import eventually, run_bipoco, running_service

ANSWERS = json.loads((RELEASE / "answers.json").read_text())
JOBS = ANSWERS["jobs"]
UNFINISHED = ["running", "queued", "queued_crank", "queued_clip"]
SCORED = ["fall", "profiled", "expired", "crank"]


def copy_data(folder):
    """Returns Redis's log in the copy."""
    shutil.copytree(RELEASE / "data", folder / "data")
    return next((folder / "data" / "redis" / "appendonlydir").glob("*.incr.aof"))


@pytest.fixture(scope="module")
def served(tmp_path_factory, released_fall):
    folder = tmp_path_factory.mktemp("released")
    with copy_data(folder).open("ab") as log:
        log.write(b"*1\r\n$5\r\nMULTI\r\n*3\r\n$3\r\nSET\r\n$9\r\nhalf" + bytes(5000))
    restore_footage(folder / "data" / "files", released_fall)
    with running_service(folder, RECENT_SCORES_BYTES=0) as service:
        redis = Redis(unix_socket_path=str((service.data_dir / "redis" / "redis.sock").resolve()))
        eventually(lambda: redis.exists(keys.LAYOUT) and not redis.exists(keys.frames(JOBS["fall"]["id"])))
        yield service


@pytest.mark.parametrize("role", [role for role in JOBS if role not in UNFINISHED])
def test_ended_jobs_are_as_they_were(served, role):
    assert shared_part(served.get(JOBS[role]["links"]["self"]), JOBS[role]) == JOBS[role]


@pytest.mark.parametrize("role", SCORED)
def test_results_and_tracks_open_whole(served, role):
    links, then = JOBS[role]["links"], ANSWERS[role]
    now = {
        "result": served.get(links["result"]) | {"format": 1},
        "low_events": served.get(links["events"], threshold=0.2),
        "tracks": served.get(links["tracks"], start=20, end=22),
    }
    assert shared_part(now, then) == then
    assert all((event["kind"], event["box"]) == ("unusual", None) for event in now["result"]["events"])
    assert served.get(links["scores"], start=10, limit=5)["frames"] == now["result"]["frames"][10:15]


def test_their_events_join_the_one_list(served):
    listed = {(each["kind"], each["peak_score"]) for each in served.get("/v1/events")["events"]}
    stored = {
        ("unusual", each["peak_score"]) for role in SCORED for each in ANSWERS[role]["result"]["events"]
    }
    assert len(stored) == 2
    assert stored <= listed


def test_videos_previews_and_clips_are_served(served):
    for role in ("fall", "profiled", "clip"):
        assert b"ftyp" in served.client.get(JOBS[role]["links"]["video"]).content[:12]
    assert served.client.get(JOBS["profiled"]["links"]["thumbnail"]).content.startswith(b"\xff\xd8")


def test_profiles_and_prototypes_are_listed_and_named_in_their_jobs(served):
    for things in ("profiles", "prototypes"):
        assert shared_part(served.get(f"/v1/{things}")[things], ANSWERS[things]) == ANSWERS[things]
    assert served.get(JOBS["profiled"]["links"]["self"])["profile_name"] == "home"
    assert served.get(JOBS["crank"]["links"]["self"])["prototype_name"] == "crank"
    assert [job["id"] for job in served.get("/v1/jobs", q="NOTES")["jobs"]] == [JOBS["failed"]["id"]]


@pytest.mark.parametrize("role", UNFINISHED)
def test_unfinished_jobs_are_done_with_the_old_profile_and_prototype(served, role):
    job = served.wait(JOBS[role]["id"])
    assert (job["status"], job["error"]) == ("succeeded", None)
    assert role == "queued_clip" or job["result"]["peak_score"] > (0.5 if role == "queued_crank" else 0)


def test_an_upload_repeated_across_the_upgrade_is_the_same_job(served, released_fall):
    if hashlib.sha256(released_fall.read_bytes()).hexdigest() != FALL_SHA256:
        pytest.skip("this FFmpeg doesn't make the bytes that 0.1.0 was given")
    repeat = served.post_file(released_fall, {"Idempotency-Key": "fall"})
    assert repeat.json()["id"] == JOBS["fall"]["id"]


def test_old_jobs_are_scored_again_from_their_video(served):
    def rescore(role):
        return served.client.post(f"/v1/jobs/{JOBS[role]['id']}/rescore", json={})

    job = served.wait(rescore("fall").json()["id"])
    assert job["result"]["video"] == JOBS["fall"]["result"]["video"]
    assert job["result"]["model"]["tracker"]
    assert (rescore("expired").status_code, rescore("crank").status_code) == (410, 409)


def test_the_log_was_copied_before_its_repair(served):
    [copy] = (served.data_dir / "redis").glob("before-repair-*")
    assert copy.read_bytes().endswith(b"half" + bytes(5000))
    assert "Cut 5000 zero bytes" in served.program.log


def test_damage_in_the_middle_of_the_log_stops_serve_with_instructions(tmp_path):
    log = copy_data(tmp_path)
    whole = log.read_bytes()
    log.write_bytes(damaged := whole[:2000] + bytes(4096) + whole[6096:])

    outcome = run_bipoco("serve", DATA_DIR=tmp_path / "data")

    assert outcome.returncode == 1
    assert "redis-check-aof" in outcome.stderr
    assert log.read_bytes() == damaged


def test_a_predictor_that_a_user_trained_still_scores(tmp_path, released_fall):
    options = {"PREDICTOR": RELEASE / "predictor.onnx"}
    outcome = run_bipoco("score", released_fall, "--json", tmp_path / "result.json", **options)
    assert outcome.returncode == 0, outcome.stderr
    assert json.loads((tmp_path / "result.json").read_text())["frames"][20]["score"] is not None
