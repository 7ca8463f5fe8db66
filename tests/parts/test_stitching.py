"""Scripted people, with a seam at 10 s and another at 20 s."""

import numpy as np
import pytest

from bipoco.parts.changes import CELLS, Changes
from bipoco.parts.stitching import Stitcher
from bipoco.tracks.observations import Observations, Observed

SIZE = (640, 360)
OWN_S = [(-np.inf, 10), (10, 20), (20, np.inf)]
READ_S = [(0, 12), (6, 22), (16, 30)]
LYING = (60, 30)


def person(track_id, from_s, until_s, x, speed=0, size=(30, 80)):
    """`x` is where they are at 10 s."""
    time_s = np.arange(round(from_s * 10), round(until_s * 10)) / 10
    rows = Observations.blank(len(time_s))
    left = x + speed * (time_s - 10)
    rows.time_s[:], rows.track_id[:] = time_s, track_id
    rows.box[:] = np.stack([left, 0 * left + 280 - size[1], left + size[0], 0 * left + 280], axis=1)
    return rows


def stitched(*parts, changed_s=(0, 0)):
    """Each track by its id. The whole picture differs during `changed_s`."""
    stitcher, pieces = Stitcher(SIZE), []
    for people, own_s, (from_s, until_s) in zip(parts, OWN_S, READ_S, strict=False):
        rows = Observations.concatenate(people)
        observed = Observed(np.arange(from_s * 10, until_s * 10) / 10, rows[np.argsort(rows.time_s)])
        seconds = np.arange(max(own_s[0], 0), until_s)
        differs = (seconds >= changed_s[0]) & (seconds < changed_s[1])
        changes = Changes(seconds, np.broadcast_to(differs[:, None, None], (len(seconds), *CELLS[::-1])))
        pieces.append(stitcher.add(observed, own_s, changes))
    whole = Observed.concatenate(pieces)
    assert whole.frame_times_s == pytest.approx(np.arange(len(whole.frame_times_s)) / 10)
    assert (np.diff(whole.people.time_s) >= 0).all()
    tracks = {int(track.track_id[0]): track for track in whole.people.by_track()}
    assert all((np.diff(track.time_s) > 0).all() for track in tracks.values())
    return tracks


def spans(tracks):
    return {number: (round(track.time_s[0]), round(track.time_s[-1])) for number, track in tracks.items()}


def test_nobody():
    assert stitched([], [], []) == {}


def test_people_who_cross_at_the_seam_keep_their_ids():
    tracks = stitched(
        [person(1, 0, 12, 300, speed=20), person(2, 0, 12, 302, speed=-20)],
        [person(1, 6, 22, 300, speed=-20), person(2, 6, 22, 302, speed=20)],
    )
    assert spans(tracks) == {1: (0, 20), 2: (0, 20)}
    assert tracks[1].box[-1, 0] > 480


def test_ids_count_on_and_none_is_spent_on_the_overlap():
    tracks = stitched(
        [person(1, 0, 8, 100, speed=20), person(2, 11, 12, 500, speed=-20)],
        [person(1, 6, 8, 100, speed=20), person(2, 11, 22, 500, speed=-20), person(3, 15, 17, 50)],
        [person(1, 16, 17, 50), person(2, 16, 30, 500, speed=-20), person(3, 25, 30, 50)],
    )
    assert spans(tracks) == {1: (0, 8), 2: (11, 30), 3: (15, 17), 4: (25, 30)}


@pytest.mark.parametrize(
    ("changed_s", "until_s"),
    [((0, 0), 30), ((13, 15), 30), ((14, 99), 14)],
    ids=["still", "passer-by", "gone"],
)
def test_someone_whom_later_parts_cannot_find_lies_there_until_the_picture_changes(changed_s, until_s):
    tracks = stitched([person(1, 0, 12, 300, size=LYING)], [], [], changed_s=changed_s)
    assert spans(tracks) == {1: (0, until_s)}


def test_whoever_gets_up_there_is_the_same_person():
    later = [person(1, 24, 30, 100), person(2, 25, 30, 310)]
    tracks = stitched([person(1, 0, 12, 300, size=LYING)], [], later, changed_s=(24, 99))
    assert spans(tracks) == {1: (0, 30), 2: (24, 30)}


def test_a_walker_whom_the_next_part_misses_is_not_held():
    assert spans(stitched([person(1, 0, 12, 300, speed=50)], [])) == {1: (0, 10)}
