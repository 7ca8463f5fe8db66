import json
from functools import partial

import cv2
import pytest

from tests.cli.running import run_in_process
from tests.tracks.people import as_alphapose, crowd, walker
from tests.video.clips import write_clip

HEADER = "file,camera,kind,start_s,end_s\n"


@pytest.fixture
def bipoco(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    runner = walker(seconds=2, start_s=3, speed=2.5, track_id=9)
    (tmp_path / "run.json").write_text(json.dumps(as_alphapose([*crowd(1, seconds=12), runner])))
    (tmp_path / "unlabelled.json").write_text((tmp_path / "run.json").read_text())
    (tmp_path / "labels.csv").write_text(
        HEADER + "run.json,gate,run,3,5\nrun.json,gate,fall,9,10\nunlabelled.json,yard,,,\n"
    )
    return partial(run_in_process, monkeypatch, capsys, "evaluate")


def test_a_catch_a_miss_and_a_false_event(bipoco):
    run = bipoco("labels.csv", "--fps", 25, "--json", "-", "--contact-sheet", "sheet.png")
    report = json.loads(run.out)
    kinds = report["overall"]["kinds"]
    assert (kinds["run"]["caught"], kinds["fall"]["happenings"], kinds["fall"]["caught"]) == (1, 1, 0)
    assert {name: own["false_events"] for name, own in report["cameras"].items()} == {"gate": 0, "yard": 1}
    assert "False events: 1 in 17 s of normal time, or 211.8 an hour." in run.err
    assert cv2.imread("sheet.png").shape[0] == 2 * 268


def test_a_threshold_and_a_camera(bipoco):
    report = json.loads(bipoco("labels.csv", "--threshold", 1, "--camera", "g*", "--json", "-").out)
    assert (list(report["cameras"]), report["overall"]["caught"]) == (["gate"], 0)


def test_a_list_of_clips(bipoco, tmp_path):
    (tmp_path / "clips.csv").write_text("file,role,anomalous_frames\nrun.json,auc,75-124\n")
    assert json.loads(bipoco("clips.csv", "--json", "-").out)["auc"]["all_frames"] > 0.9


def test_a_label_past_a_videos_end_names_its_row(bipoco, tmp_path):
    write_clip(tmp_path / "clip.mp4")
    (tmp_path / "labels.csv").write_text(HEADER + "clip.mp4,gate,fall,1,60\n")
    run = bipoco("labels.csv")
    assert (run.code, "row 2: 1 to 60 s is past the end of clip.mp4" in run.err) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["labels.csv", "--threshold", 2], "between 0 and 1"),
        (["labels.csv", "--contact-sheet", "sheet.txt"], ".png or .jpg"),
        (["labels.csv", "--json", "labels.csv"], "won't be overwritten"),
        (["labels.csv", "--profile", "run.json"], "not a camera profile"),
        (["labels.csv", "--fit-profile"], "needs a track set"),
        ([".", "--camera", "gate"], "--camera is for a labels.csv"),
    ],
)
def test_bad_options_name_the_cause(bipoco, arguments, message):
    run = bipoco(*arguments)
    assert (run.code, message in run.err) == (1, True)
