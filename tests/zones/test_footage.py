"""Zones on real video, from Python and from the command line."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

from bipoco.results.kinds import Kind
from tests.cli.running import run_in_process
from tests.video.clips import read_pictures, write_clip

CLIPS = Path(__file__).parents[1] / "clips"
FPS = 15
BED = {"name": "bed", "role": "bed", "area": [[0.2, 0.42], [0.78, 0.42], [0.78, 0.65], [0.2, 0.65]]}
FLOOR = [[0.1, 0.66], [0.9, 0.66], [0.9, 1], [0.1, 1]]


def test_toppling_onto_a_bed_is_no_fall_and_getting_up_again_is_an_exit(video_scorer, tmp_path):
    topples_onto_bed = read_pictures(CLIPS / "bed.mp4")
    clip = write_clip(tmp_path / "clip.mp4", topples_onto_bed + topples_onto_bed[::-1], fps=FPS)
    [event] = video_scorer.score(clip, camera={"zones": [BED], "kinds": ["fall"]}).events
    on_their_feet_s = 2 * len(topples_onto_bed) / FPS - 3.4
    assert (event.kind, event.reason) == ("bed_exit", "Left bed")
    assert event.start_s == pytest.approx(on_their_feet_s, abs=2)


def test_bending_in_front_of_a_bed_and_falling_beside_it_is_only_a_fall(video_scorer):
    [event] = video_scorer.score(CLIPS / "fall-backward.mp4", camera={"zones": [BED]}).events
    assert event.kind == "fall"


def test_someone_who_keeps_quite_still_loiters_within_the_zones_hours(tmp_path, monkeypatch, capsys):
    pictures = read_pictures(CLIPS / "fall-backward.mp4")
    clip = write_clip(tmp_path / "clip.mp4", pictures[:15:3] + pictures[15:16] * 200, fps=5)
    zone = {"name": "=door", "role": "loiter", "after_s": 20, "area": FLOOR, "hours": ["22:00-06:00"]}
    (tmp_path / "camera.json").write_text(json.dumps({"zones": [zone], "timezone": "Europe/Berlin"}))
    options = ["--camera", tmp_path / "camera.json", "--recorded-at", "2026-03-14T05:59:25"]
    outputs = ["--events-csv", tmp_path / "events.csv", "--annotate", tmp_path / "event.mp4", "--event", "1"]

    run_in_process(monkeypatch, capsys, "score", clip, *options, *outputs)

    [event] = csv.DictReader((tmp_path / "events.csv").read_text().splitlines())
    assert (event["kind"], event["zone"]) == ("loiter", "'=door")
    assert (float(event["start_s"]), float(event["end_s"])) == pytest.approx((20.5, 35), abs=1)
    outline = (
        np.abs(read_pictures(tmp_path / "event.mp4")[0].astype(int) - Kind.LOITER.info.rgb).max(axis=2) < 70
    )
    assert outline[:, : outline.shape[1] // 8].any()
