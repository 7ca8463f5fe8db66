import json
from functools import partial

import pytest

from tests.cli.running import run_in_process
from tests.tracks.people import as_alphapose, walker
from tests.video.clips import write_clip


@pytest.fixture
def bipoco(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    return partial(run_in_process, monkeypatch, capsys)


def test_the_published_sample_shows_its_cyclist(bipoco, shared_data):
    sample = shared_data / "tracks" / "01_0014_alphapose_tracked_person.json"
    result = json.loads(bipoco("tracks", "score", sample, "--json", "-").out)
    (event,) = result["events"]
    assert (event["start_frame"], event["end_frame"]) == pytest.approx((154, 229), abs=12)
    assert len(result["frames"]) == 265
    assert "25 fps was assumed" in result["warnings"][0]


def test_an_exported_fall_is_a_fall_when_read_back(bipoco, shared_data):
    assert (
        bipoco("tracks", "export", shared_data / "video" / "fall-forward.mp4", "--out", "fall.json").code == 0
    )
    result = json.loads(bipoco("tracks", "score", "fall.json", "--fps", 15, "--json", "-").out)
    assert [35 <= event["peak_frame"] <= 93 for event in result["events"]] == [True]


def test_untracked_poses_are_refused_not_merged(bipoco, shared_data):
    run = bipoco("tracks", "score", shared_data / "faults" / "alphapose-untracked.json")
    assert (run.code, "untracked" in run.err) == (1, True)


def test_a_profile_from_track_files(bipoco, tmp_path):
    (tmp_path / "normal").mkdir()
    street = [walker(start_s=6 * n, speed=0.5 + n / 30, seed=n, track_id=n) for n in range(6)]
    for name, tracks in {"normal/a": street, "normal/b": street, "stray": [walker(at=(50, 290))]}.items():
        (tmp_path / f"{name}.json").write_text(json.dumps(as_alphapose(tracks)))
    assert "--size" in bipoco("calibrate", "normal", "--fps", 25, "--out", "gate.json").err
    picture = ("--fps", 25, "--size", "640x360")
    assert "the same recording" in bipoco("calibrate", "normal", *picture, "--out", "gate.json").err
    result = json.loads(
        bipoco("tracks", "score", "stray.json", *picture, "--profile", "gate.json", "--json", "-").out
    )
    assert ([event["kind"] for event in result["events"]], result["warnings"]) == (["unusual"], [])
    assert "bipoco tracks score" in bipoco("score", "stray.json").err


def test_two_cameras_make_no_profile(bipoco, shared_data):
    clips = [shared_data / "video" / name for name in ("fall-forward.mp4", "avenue-test-21.avi")]
    run = bipoco("calibrate", *clips, "--aspect", "16:9", "--out", "both.json")
    assert (run.code, "show different views" in run.err) == (1, True)


def test_a_file_without_people_gives_null_scores(bipoco, tmp_path):
    (tmp_path / "empty.json").write_text("{}")
    result = json.loads(bipoco("tracks", "score", "empty.json", "--fps", 25, "--json", "-").out)
    assert [frame["score"] for frame in result["frames"]] == [None]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["calibrate", "clip.mp4", "--out", "profile.json"], "Too little footage"),
        (["calibrate", "clip.mp4", "notes.txt", "--out", "profile.json"], "notes.txt"),
        (["calibrate", "clip.mp4", "--out", "clip.mp4"], "won't be overwritten"),
        (["calibrate", "clip.mp4", "--out", "p.json", "--false-alarms-per-hour", -1], "above 0"),
        (["tracks", "export", "clip.mp4", "--out", "clip.mp4"], "won't be overwritten"),
        (["tracks", "score", "notes.txt"], "not valid JSON"),
        (["tracks", "score", "notes.txt", "--size", "big"], "856x480"),
        (["tracks", "score", "notes.txt", "--fps", 0], "frame rate"),
        (["evaluate", "."], "no testing/trajectories"),
    ],
)
def test_bad_input_names_the_cause(bipoco, tmp_path, arguments, message):
    write_clip(tmp_path / "clip.mp4")
    (tmp_path / "notes.txt").write_text("Not a video.")
    run = bipoco(*arguments)
    assert run.code == 1
    assert message in run.err
    assert not (tmp_path / "profile.json").exists()
