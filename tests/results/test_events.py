from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bipoco.results.events import MERGE_GAP_S, find_events
from bipoco.results.frames import RANKS, FrameScores


def one_person(scores, fps):
    scores = np.array(scores, np.float32)
    frames = np.arange(len(scores))
    return FrameScores.from_people(frames / fps, frames, np.ones_like(frames), scores)


@pytest.mark.parametrize(
    ("scores", "fps", "expected"),
    [
        ([], 25, []),
        ([0.5, np.nan], 25, []),
        ([0.1, 0.6, 0.7, 0.1], 25, [(1, 2)]),
        ([0.6, np.nan, 0.1, 0.7], 25, [(0, 3)]),
        ([0.6, 0.1, 0.1, 0.7], 2, [(0, 0), (3, 3)]),
        ([0.6, 0.7], 0.1, [(0, 1)]),
    ],
)
def test_runs(scores, fps, expected):
    assert [
        (event.start_frame, event.end_frame) for event in find_events(one_person(scores, fps))
    ] == expected


def test_an_event_names_everyone_over_the_threshold_worst_first():
    frame, track_id = np.array([0, 0, 0, 1]), np.array([4, 5, 6, 7])
    frames = FrameScores.from_people(np.array([0, 0.04]), frame, track_id, np.array([0.6, 0.2, 0.7, 0.9]))
    (event,) = find_events(frames)
    assert (event.track_ids, event.peak_frame) == ([7, 6, 4], 1)


@given(
    st.lists(st.floats(0, 1, width=32) | st.just(np.nan), max_size=80),
    st.sampled_from([1, 4, 25]),
    st.floats(0, 1),
)
def test_events_cover_just_the_frames_over_the_threshold(scores, fps, threshold):
    events = find_events(one_person(scores, fps), threshold)
    over = {frame for frame, score in enumerate(scores) if score > threshold}
    assert over <= {frame for event in events for frame in range(event.start_frame, event.end_frame + 1)}
    for event in events:
        assert {event.start_frame, event.end_frame, event.peak_frame} <= over
        assert event.peak_score == np.nanmax(scores[event.start_frame : event.end_frame + 1])
    assert all(later.start_s - earlier.end_s >= MERGE_GAP_S for earlier, later in pairwise(events))


@given(st.lists(st.tuples(st.integers(0, 3), st.floats(0, 1, width=32) | st.just(np.nan)), max_size=30))
def test_frames_keep_their_worst_people_through_packing(rows):
    frame, score = np.array([row[0] for row in rows], int), np.array([row[1] for row in rows], np.float32)
    packed = FrameScores.from_people(np.arange(4.0), frame, np.arange(len(rows)), score).to_bytes()
    frames = FrameScores.from_bytes(packed)
    for index, entry in enumerate(frames.to_dicts()):
        worst = sorted(score[(frame == index) & ~np.isnan(score)], reverse=True)[:RANKS]
        assert frames.scores[index, : len(worst)].tolist() == worst
        assert entry["people"] == np.count_nonzero(frame == index)
        assert entry["score"] == (score[entry["track_id"]] if worst else None)
