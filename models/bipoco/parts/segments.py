"""Score a recorder's file as the continuation of the one before it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, product
from pathlib import Path
from typing import IO, Any

import numpy as np

from bipoco.boxes import distance
from bipoco.results.carryover import Carryover
from bipoco.results.events import find_events
from bipoco.results.frames import FrameScores
from bipoco.results.kinds import Kind
from bipoco.scoring.evidence import HISTORY_S
from bipoco.scoring.scorer import Scorer
from bipoco.tracks.observations import Observations, Observed
from bipoco.tracks.observations_file import iter_observations, read_header

REACH_S = 2.0
"""On both sides of a seam, people are matched over this long."""

SAME_PERSON = 0.9
"""In body sizes. A falling person's box changes fast, and a tracker needs a moment to find them."""

_UNMATCHED_IDS = 1_000_000

Source = Path | IO[bytes]


@dataclass(frozen=True)
class Continued:
    """The later file's scores. `continued` gives the event id of each carried fall, by its track there."""

    frames: FrameScores
    carryover: Carryover
    continued: dict[int, str | None]


def score_after(
    scorer: Scorer, earlier: Source | None, later: Source, carried: Carryover, **options: Any
) -> Continued | None:
    """From both files' observations. None if nothing crosses the seam. `options` are `Scorer.stream`'s.

    A cut in the second that someone goes down hides the fall from both files. So where nothing is carried,
    the end of the earlier file is scored again in front of the later one, at negative times.
    """
    video = read_header(later).video
    size, pieces = (video.width, video.height), iter_observations(later)
    lead_in: list[Observed] = []
    if carried == Carryover():
        if earlier is None or not (tail := _tail(earlier, size)):
            return None
        opening = _opening(pieces)
        lead_in = [_renamed(tail, opening), opening]
    frames = []
    for settled in scorer.stream(chain(lead_in, pieces), size, carried=carried, **options):
        frames.append(settled.frames)
        if (
            lead_in
            and settled.frames.time_s.max(initial=0) > REACH_S
            and not _may_go_on(frames, settled.carryover)
        ):
            return None
    own = FrameScores.concatenate(frames)
    return Continued(own[len(own) - video.frames :], settled.carryover, settled.continued)


def _may_go_on(frames: list[FrameScores], carryover: Carryover) -> bool:
    """Where nobody fell at the seam, the rest of the file scores as it did alone."""
    return bool(carryover.falls) or any(
        event.kind == Kind.FALL and event.start_s <= REACH_S and event.end_s >= 0
        for event in find_events(FrameScores.concatenate(frames))
    )


def _tail(observations: Source, size: tuple[int, int]) -> Observed | None:
    """It ends at 0 s. None if nobody is in view then."""
    video, pieces = read_header(observations).video, []
    from_s = video.duration_s - HISTORY_S - REACH_S
    for piece in iter_observations(observations, backwards=True):
        pieces.append(piece)
        if np.any(piece.frame_times_s <= from_s):
            break
    tail = Observed.concatenate(pieces[::-1]).between(from_s, np.inf)
    people = replace(tail.people, time_s=tail.people.time_s - video.duration_s)
    if size != (video.width, video.height) or not np.any(people.time_s > -REACH_S):
        return None
    return Observed(tail.frame_times_s - video.duration_s, people)


def _opening(pieces: Iterator[Observed]) -> Observed:
    taken = []
    for piece in pieces:
        taken.append(piece)
        if np.any(piece.frame_times_s >= REACH_S):
            break
    return Observed.concatenate(taken)


def _renamed(tail: Observed, opening: Observed) -> Observed:
    """With the track ids that the same people have in the later file."""
    later_ids = _match(tail.between(-REACH_S, np.inf).people, opening.between(-np.inf, REACH_S).people)
    ids = [later_ids.get(each, each + _UNMATCHED_IDS) for each in tail.people.track_id.tolist()]
    return Observed(tail.frame_times_s, replace(tail.people, track_id=np.array(ids, np.int32)))


def _match(earlier: Observations, later: Observations) -> dict[int, int]:
    """The later id for each earlier one, nearest first."""
    pairs = sorted(
        (distance(before.box[-1], after.box[0]), int(before.track_id[0]), int(after.track_id[0]))
        for before, after in product(earlier.by_track(), later.by_track())
    )
    ids: dict[int, int] = {}
    for apart, earlier_id, later_id in pairs:
        if apart <= SAME_PERSON and earlier_id not in ids and later_id not in ids.values():
            ids[earlier_id] = later_id
    return ids
