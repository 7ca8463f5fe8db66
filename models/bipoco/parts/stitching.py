"""Carry people across the seams between parts, so that each keeps one track id."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from bipoco.arrays import Floats, interpolate_rows
from bipoco.boxes import centre, longer_side, overlap, share_inside
from bipoco.parts.changes import Changes
from bipoco.parts.plan import LEAD_IN_S
from bipoco.tracks.observations import Observations, Observed

SAME_PERSON_OVERLAP = 0.3
STAYS_WITHIN = 0.25
"""In body sizes."""

_NEAR_S = 0.5
"""Everyone who is present has a row at least this often."""

_HELD_EVERY_S = 0.4
_GETTING_UP_S = 3.0


class Stitcher:
    """Takes the parts in order. A person is the same if both parts saw them in one place at one time."""

    def __init__(self, size: tuple[int, int]) -> None:
        self._size = np.tile(size, 2)
        self._last_id = 0
        self._at_seam: list[Observations] = []
        self._staying: set[int] = set()

    def add(self, observed: Observed, own_s: tuple[float, float], changes: Changes) -> Observed:
        """The part's own frames, with track ids that hold for the whole recording."""
        from_s, until_s = own_s
        frames_s = observed.frame_times_s[
            (observed.frame_times_s >= from_s) & (observed.frame_times_s < until_s)
        ]
        if len(frames_s) == 0:
            return Observed.concatenate([])
        tracks = observed.people.by_track()
        ids = _match(self._at_seam, tracks, from_s)
        held = list(self._hold(tracks, ids, observed.frame_times_s, from_s, changes))
        is_first = from_s == -np.inf
        for track in tracks:
            if _id(track) not in ids and ((track.time_s >= from_s) & (track.time_s < until_s)).any():
                ids[_id(track)] = self._last_id = _id(track) if is_first else self._last_id + 1
        named = [
            replace(each, track_id=np.full_like(each.track_id, ids[_id(each)]))
            for each in tracks
            if _id(each) in ids
        ]
        people = Observations.concatenate([*(each[each.time_s >= from_s] for each in named), *held])
        people = people[np.lexsort((people.track_id, people.time_s))]
        self._at_seam = people[people.time_s >= until_s - LEAD_IN_S].by_track()
        self._staying = {_id(each) for each in self._at_seam if _stays(each, observed.frame_times_s[-1])}
        return Observed(frames_s, people[people.time_s < until_s])

    def _hold(
        self,
        tracks: list[Observations],
        ids: dict[int, int],
        frames_s: Floats,
        from_s: float,
        changes: Changes,
    ) -> Iterator[Observations]:
        """A tracker that saw someone go down keeps them; one that starts later may not find them at all.

        They stay for as long as the picture there doesn't change. Whoever is then found there is them.
        """
        for before in self._at_seam:
            if _id(before) not in self._staying or _id(before) in ids.values():
                continue
            last = before[-1:]
            until_s = changes.unchanged_until_s(last.box[0] / self._size)
            found = [
                track
                for track in tracks
                if _id(track) not in ids
                and track.time_s[-1] >= from_s
                and track.time_s[0] <= until_s + _GETTING_UP_S
                and _is_there(track.box[0], last.box[0])
            ]
            if found:
                ids[_id(found[0])], until_s = _id(before), found[0].time_s[0]
            time_s = frames_s[(frames_s >= from_s) & (frames_s < until_s)]
            yield _unmoved(last, time_s[np.unique(time_s // _HELD_EVERY_S, return_index=True)[1]])


def _id(track: Observations) -> int:
    return int(track.track_id[0])


def _match(earlier: list[Observations], later: list[Observations], seam_s: float) -> dict[int, int]:
    """The earlier id for each later one. What they share near the seam counts most."""
    pairs = []
    for after in later:
        for before in earlier:
            shared = (after.time_s >= before.time_s[0] - _NEAR_S) & (
                after.time_s <= before.time_s[-1] + _NEAR_S
            )
            if shared.any():
                time_s = after.time_s[shared]
                overlaps = overlap(interpolate_rows(time_s, before.time_s, before.box), after.box[shared])
                weights = np.exp(-np.abs(time_s - seam_s))
                if overlaps @ weights > SAME_PERSON_OVERLAP * weights.sum() and after.time_s[-1] >= seam_s:
                    pairs.append((-float(overlaps @ weights), _id(after), _id(before)))
    ids: dict[int, int] = {}
    for _, later_id, earlier_id in sorted(pairs):
        if later_id not in ids and earlier_id not in ids.values():
            ids[later_id] = earlier_id
    return ids


def _stays(track: Observations, end_s: float) -> bool:
    last = track.box[track.time_s >= end_s - 2 * _NEAR_S]
    if len(last) < 2:
        return False
    return bool(np.hypot(*(centre(last[-1]) - centre(last[0]))) < STAYS_WITHIN * longer_side(last[-1]))


def _is_there(box: Floats, held: Floats) -> bool:
    return bool(max(share_inside(box, held), share_inside(held, box)) > SAME_PERSON_OVERLAP)


def _unmoved(last: Observations, time_s: Floats) -> Observations:
    rows = Observations.blank(len(time_s))
    rows.time_s[:], rows.shift[:], rows.flow[:] = time_s, 0, 0
    rows.track_id[:], rows.box[:] = last.track_id, last.box
    rows.likeness[:], rows.foreground[:] = last.likeness, last.foreground
    return rows
