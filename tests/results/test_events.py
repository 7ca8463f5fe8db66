from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bipoco.results.events import MERGE_GAP_S, EventFinder, find_events
from bipoco.results.frames import FrameScores
from bipoco.results.kinds import KINDS, Kind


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
        ([0.6, 0.7], 1 / 600, [(0, 0), (1, 1)]),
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
        worst = sorted(score[(frame == index) & ~np.isnan(score)], reverse=True)[:1]
        assert [entry["score"]] == (worst or [None])
        assert entry["people"] == np.count_nonzero(frame == index)
        assert entry["score"] == (score[entry["track_id"]] if worst else None)


def frames_with(*rows, frames=50):
    """Each row is a track id, a kind, and the first and last frame, at 10 fps."""
    frame = np.concatenate([np.arange(first, last + 1) for _, _, first, last in rows])
    track_id = np.concatenate([[who] * (last + 1 - first) for who, _, first, last in rows])
    score = np.concatenate([[np.eye(len(KINDS))[kind.column] * 0.9] * (b + 1 - a) for _, kind, a, b in rows])
    box = track_id[:, None] * 100.0 + [0, 0, 20, 50]
    return FrameScores.from_people(np.arange(frames) / 10, frame, track_id, score, box)


def test_a_scattering_crowd_is_one_event_that_lists_everyone():
    (event,) = find_events(frames_with(*((who, Kind.RUN, 0, 20 + who) for who in range(1, 16))))
    assert (event.kind, event.track_ids) == (Kind.RUN, list(range(1, 16)))
    assert event.box == [100, 100, 1520, 1550]


@pytest.mark.parametrize(
    ("kind", "pause_s", "count"), [(Kind.FIGHT, 4, 1), (Kind.FIGHT, 6, 2), (Kind.RUN, 4, 2)]
)
def test_a_fight_with_a_short_pause_is_one_event(kind, pause_s, count):
    assert (
        len(find_events(frames_with((1, kind, 0, 10), (2, kind, 10 + 10 * pause_s, 90), frames=99))) == count
    )


def test_each_fall_is_its_own_event_beside_a_runner():
    events = find_events(frames_with((1, Kind.FALL, 0, 40), (2, Kind.RUN, 5, 20), (3, Kind.FALL, 10, 30)))
    assert [(event.kind, event.track_ids, event.box[0]) for event in events] == [
        ("fall", [1], 100),
        ("run", [2], 200),
        ("fall", [3], 300),
    ]


@given(
    st.lists(
        st.tuples(st.sampled_from(KINDS), st.integers(0, 40), st.integers(0, 9)), min_size=1, max_size=6
    ),
    st.integers(1, 50),
)
def test_frames_in_pieces_give_the_same_events(rows, size):
    frames = frames_with(*((who, kind, first, first + more) for who, (kind, first, more) in enumerate(rows)))
    pieces = [frames[first : first + size] for first in range(0, len(frames), size)]
    finder = EventFinder()
    changes = [change for piece in pieces for change in finder.push(piece)] + finder.finish()
    ended = sorted((change for change in changes if change.ended), key=lambda change: change.number)
    assert [change.event for change in ended] == find_events(frames)
    assert find_events(FrameScores.concatenate(pieces)) == find_events(frames)
