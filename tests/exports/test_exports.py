import csv
from dataclasses import replace

import cv2
import numpy as np
import pytest

from bipoco.drawing import clock_text
from bipoco.exports import events_csv, frames_csv, timeline_png
from bipoco.results import timeline
from bipoco.results.chart import LIGHT
from bipoco.results.frames import FrameScores
from bipoco.results.result import Gap
from tests.exports.results import result_of


def test_the_frames_table_holds_what_the_document_does():
    result = result_of([np.nan, 0.25, 0.7000001])
    rows = [
        {key: (cell if key == "kind" else float(cell)) if cell else None for key, cell in row.items()}
        for row in csv.DictReader(frames_csv(result))
    ]
    assert rows == result.to_dict()["frames"]


def test_the_events_table_follows_the_threshold_and_names_everyone():
    frames = FrameScores.from_people(
        np.array([0, 0.04]),
        np.array([1, 1]),
        np.array([3, 4]),
        np.array([0.625, 0.75]),
        np.array([[-2, 5, 30, 60], [20, 10, 50, 70]]),
    )
    result = replace(result_of([0, 0]), frames=frames)
    assert list(events_csv(result)) == [
        "start_frame,end_frame,start_s,end_s,peak_frame,peak_score,track_ids,kind,box,witnessed,reason,zone\r\n",
        "1,1,0.04,0.04,1,0.75,4|3,unusual,0|5|50|70,,,\r\n",
    ]
    assert len(list(events_csv(replace(result, threshold=0.8)))) == 1


@pytest.mark.parametrize(
    ("time_s", "decimals", "text"),
    [(0, 0, "0:00"), (59.97, 1, "1:00.0"), (65.24, 1, "1:05.2"), (3725, 0, "1:02:05")],
)
def test_clock_text(time_s, decimals, text):
    assert clock_text(time_s, decimals) == text


def where(result, colour):
    """The shares of the timeline's width at which its lowest tenth has that colour."""
    image = cv2.imdecode(np.frombuffer(timeline_png(result), np.uint8), cv2.IMREAD_COLOR_RGB)
    row = image[timeline.BOTTOM - 10, timeline.LEFT : timeline.RIGHT]
    return np.flatnonzero((row == colour).all(axis=1)) / len(row)


def test_one_alarming_frame_in_an_hour_shows_on_the_timeline():
    scores = np.full(90_000, 0.2)
    scores[22_500], scores[45_000:54_000] = 0.9, np.nan
    result = result_of(scores, gaps=[Gap(1980, 2160)])
    assert where(result, LIGHT.alarm) == pytest.approx([0.25], abs=0.002)
    assert where(result, LIGHT.unscored)[[0, -1]] == pytest.approx([0.5, 0.55], abs=0.002)
    assert where(result, LIGHT.missing)[[0, -1]] == pytest.approx([0.55, 0.6], abs=0.002)


@pytest.mark.parametrize(
    ("score", "threshold", "colour"),
    [(np.nan, 0.5, LIGHT.unscored), (0.3, 1, LIGHT.calm), (0.3, 0, LIGHT.alarm)],
)
def test_a_single_frame_fills_the_timeline(score, threshold, colour):
    assert len(where(result_of([score], threshold=threshold), colour)) == timeline.RIGHT - timeline.LEFT


def test_a_pause_is_not_drawn_with_the_score_before_it():
    result = result_of([0.9] * 100)
    result = replace(result, frames=replace(result.frames, time_s=np.r_[0:50, 15_000:15_050] / 25))
    assert len(where(result, LIGHT.alarm)) < 20
    assert where(result, LIGHT.unscored)[[0, -1]] == pytest.approx([0, 1], abs=0.01)
