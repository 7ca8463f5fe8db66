from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from bipoco.evaluation.event_measures import judge_clip, measure_cameras, measure_events, measure_whole_clips
from bipoco.evaluation.labels import ClipLabels, Label
from bipoco.evaluation.tables import Row


def judged(labels, events, duration_s=60.0, camera="hall", **more):
    row = Row(Path("labels.csv"), 2, {})
    clip = ClipLabels("a.mp4", Path("a.mp4"), camera, tuple(Label(*label, row) for label in labels))
    found = [SimpleNamespace(kind=kind, start_s=start_s, end_s=end_s) for kind, start_s, end_s in events]
    return judge_clip(clip, found, duration_s, **more)


@pytest.mark.parametrize(
    ("events", "caught", "named", "false", "delay_s"),
    [
        ([], 0, 0, 0, None),
        ([("fall", 11, 12)], 1, 1, 0, 1),
        ([("run", 8, 9.5)], 1, 0, 0, -2),
        ([("run", 10.5, 11), ("fall", 14.5, 20)], 1, 1, 0, 0.5),
        ([("fall", 14.75, 16)], 0, 0, 0, None),
        ([("fall", 15.25, 16)], 0, 0, 1, None),
        ([("fall", 28, 29)], 0, 0, 0, None),
    ],
)
def test_caught_named_and_false(events, caught, named, false, delay_s):
    measures = measure_events([judged([("fall", 10, 14), ("ignore", 30, 31)], events)])
    falls = measures["kinds"]["fall"]
    assert (falls["happenings"], falls["caught"], falls["named"]) == (1, caught, named)
    assert (measures["happenings"], measures["false_events"]) == (1, false)
    assert falls["median_delay_s"] == delay_s


def test_normal_time_counts_nothing_twice():
    labels = [("run", 0, 4), ("ignore", 3, 9), ("fall", 58, 60)]
    events = [("run", 2, 12), ("fall", 20, 23), ("ride", 22, 24)]
    measures = measure_events([judged(labels, events, gaps=[(30, 37)])])
    assert measures["normal_s"] == 40
    assert measures["false_events_per_hour"] == 180
    assert measures["alarm_share"] == pytest.approx((2 + 4) / 40)


def test_no_normal_time_gives_no_rate():
    measures = measure_events([judged([("fight", 0, 2)], [], duration_s=2.0)])
    assert measures["false_events_per_hour"] is measures["alarm_share"] is None


def test_each_camera_is_measured_alone():
    clips = [judged([], [("run", 1, 2)], camera="yard"), judged([], [], camera="yard"), judged([], [])]
    rates = {name: measures["false_events_per_hour"] for name, measures in measure_cameras(clips).items()}
    assert rates == {"hall": 0, "yard": 30}


def test_whole_clips_rank_by_their_peak():
    fight, event = [("fight", 0, 2)], [("fight", 0, 1)]
    clips = [
        judged(fight, event, peak_score=0.9),
        judged(fight, [], peak_score=0.3),
        judged([], [], peak_score=0.4),
        judged([], [], peak_score=np.nan),
        judged([("ignore", 0, 2)], event, peak_score=1.0),
    ]
    measures = measure_whole_clips(clips)
    assert (measures["auc"], measures["eventful"]["share"], measures["ordinary"]["share"]) == (0.75, 0.5, 0)
