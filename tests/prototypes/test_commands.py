import json

import pytest
from typer.testing import CliRunner

from benchmarks.prototypes.common import write_csv
from benchmarks.prototypes.machines import crank, run
from bipoco.errors import InputError
from bipoco.video.reader import probe_video
from bipoco_cli.main import app


def bipoco(*arguments):
    return CliRunner().invoke(app, ["prototype", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def table(tmp_path):
    return write_csv(run(crank, 0, cycles=15, rate_hz=20, fault="weak"), tmp_path / "line@2.csv")


def test_learn_from_stretches_then_score_and_export(table, tmp_path):
    model, video = tmp_path / "models" / "crank.json", tmp_path / "event.mp4"
    assert bipoco("learn", f"{table}@-2.5", f"{table}@2.5-5", f"{table}@12-", "--out", model).exit_code == 0
    done = bipoco("score", table, "--model", model, "--json", "-", "--annotate", video, "--event", 1)
    document = json.loads(done.stdout)
    [event] = document["events"]
    assert event["reason"].startswith("Departed from the learned motion")
    assert 5.5 < event["start_s"] < event["end_s"] < 9.5
    assert (len(document["frames"]), document["threshold"]) == (300, 0.5)
    assert probe_video(video).width == document["video"]["width"]


@pytest.mark.parametrize(
    ("stretch", "options", "message"),
    [
        ("@soon", [], "not a stretch of time"),
        ("@5-2", [], "must end after it starts"),
        ("@20-30", [], "runs from 0 to 14.95 s"),
        ("", ["--region", "1,2,3"], "4 or 6 numbers"),
        ("", ["--span", "2-"], "both a start and an end"),
        ("", ["--fps", "25"], "for video"),
    ],
)
def test_bad_options_get_their_cause(table, tmp_path, stretch, options, message):
    with pytest.raises(InputError, match=message):
        bipoco("learn", f"{table}{stretch}", "--out", tmp_path / "model", *options)


def test_the_model_never_overwrites_an_example(table):
    with pytest.raises(InputError, match="is an input"):
        bipoco("learn", f"{table}@0-5", "--out", table)
