import csv
import json
import os
from pathlib import Path

import cv2
import numpy as np
import pytest

from tests.cli.running import run_in_process
from tests.video.clips import difference, moving_square, read_pictures, write_clip


@pytest.fixture
def score(monkeypatch, capsys, tmp_path, video_scorer):
    """`bipoco score`, in a folder with a.mp4, and with the models already loaded."""
    monkeypatch.setattr("bipoco.pipeline.VideoScorer", lambda: video_scorer)
    monkeypatch.chdir(tmp_path)
    write_clip(tmp_path / "a.mp4", moving_square(3))
    return lambda *arguments: run_in_process(monkeypatch, capsys, "score", *arguments)


def rows(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def test_every_output_of_a_real_clip(score, shared_data):
    run = score(
        *(shared_data / "video" / "avenue-test-21.avi", "--json", "r.json", "--csv", "scores.csv"),
        *("--events-csv", "events.csv", "--timeline", "new/t.png", "--annotate", "e.mp4", "--event", 1),
        *("--threshold", 0.2),
    )
    assert run.code == 0
    document = json.loads(Path("r.json").read_text())
    event = document["events"][0]
    assert f"{event['start_frame']}-{event['end_frame']}" in run.out
    assert len(rows("scores.csv")) == len(document["frames"]) == 76
    assert float(rows("events.csv")[0]["peak_score"]) == event["peak_score"]
    assert rows("events.csv")[0]["box"] == "|".join(map(str, event["box"]))
    assert rows("events.csv")[0]["kind"] == event["kind"]
    assert event["kind"] in run.out
    assert cv2.imread("new/t.png").std() > 10
    assert len(read_pictures("e.mp4")) > event["end_frame"] - event["start_frame"]


def test_shape_and_turn_reach_the_result_and_the_annotated_video(score):
    run = score("a.mp4", "--aspect", "2:1", "--rotate", 90, "--json", "-", "--annotate", "e.mp4")
    video = json.loads(run.out)["video"]
    assert (video["width"], video["height"]) == (120, 240)
    turned = np.rot90(next(moving_square()), -1)
    assert difference(read_pictures("e.mp4")[0][:640], cv2.resize(turned, (320, 640))) < 4


def test_standard_output_holds_only_the_document(score, video_scorer):
    run = score("a.mp4", "--json", "-", "--fps", 10, "--threshold", 0.8)
    assert json.loads(run.out) == {**video_scorer.score("a.mp4", fps=10).to_dict(), "threshold": 0.8}
    assert "3 frames, no events" in run.err


def test_a_folder_is_scored_past_a_bad_file(score):
    Path("in/deep").mkdir(parents=True)
    Path("in/broken.mp4").write_text("not a video")
    Path("in/notes.txt").write_text("not a video either")
    Path("in/._a.mp4").write_text("left by macOS")
    Path("a.mp4").rename("in/deep/recording.x17")
    run = score("in", "--json", "-", "--annotate", "in", "--csv", "out/")
    assert run.code == 1
    assert [(each["file"], "error" in each) for each in json.loads(run.out)] == [
        ("in/broken.mp4", True),
        ("in/deep/recording.x17", False),
    ]
    assert "Error: in/broken.mp4: The file is not a video" in run.err
    assert "Scored 1 of 2 files" in run.err
    assert len(rows("out/deep/recording.x17.scores.csv")) == 3
    assert len(read_pictures("in/deep/recording.x17.annotated.mp4")) == 3
    assert "Scored 1 of 2 files" in score("in").out, "the annotated video is not an input"


def test_names_stay_text_in_tables_and_on_the_terminal(score):
    names = ['=SUM(1,"2").mp4', "[red]\x1b[2J.mp4"]
    for name in names:
        Path(name).write_bytes(Path("a.mp4").read_bytes())
    run = score(*names, "--csv", "all.csv")
    assert [row["file"] for row in rows("all.csv")[::3]] == ['./=SUM(1,"2").mp4', "[red]\\x1b[2J.mp4"]
    assert "[red]\\x1b[2J.mp4" in run.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.mp4", "--annotate", "./a.mp4"], "is an input"),
        (["a.mp4", "--json", "link"], "is an input"),
        (["a.mp4", "--profile", "old.json", "--json", "old.json"], "is an input"),
        (["--json", "b.mp4", "a.mp4"], "is a video"),
        (["--annotate", "b.mp4", "a.mp4", "link"], "need a folder"),
        (["a.mp4", "--json", "x", "--csv", "x"], "Two outputs"),
        (["a.mp4", "--json", "-", "--csv", "-"], "Only one output"),
        (["a.mp4", "--timeline", "-"], "name a file"),
        (["a.mp4", "--json", "old.json/r.json"], "can't be written"),
        (["a.mp4", "--event", "1"], "give both"),
        (["a.mp4", "--annotate", "e.mp4", "--event", "1"], "no event 1"),
        (["a.mp4", "--threshold", "nan"], "between 0 and 1"),
        (["a.mp4", "--aspect", "wide"], "such as 16:9"),
        (["a.mp4", "--rotate", "45"], "0, 90, 180 or 270"),
        (["missing.mp4", "--json", "old.json"], "no such file"),
        (["b.mp4", "--json", "old.json"], "not a video"),
        (["empty"], "no videos in"),
    ],
)
def test_a_mistake_is_named_and_changes_no_file(arguments, message, score):
    os.link("a.mp4", "link")
    Path("b.mp4").write_text("precious")
    Path("old.json").write_text("{}")
    Path("empty").mkdir()
    before = {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}
    run = score(*arguments)
    assert run.code == 1
    assert message in run.err
    assert {path: path.read_bytes() for path in Path().iterdir() if path.is_file()} == before
