"""Find the falls that run from one of a recorder's files into the next.

A cut in the second that someone goes down hides the fall from both files. Their observations still show it.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, product
from pathlib import Path
from typing import IO

import numpy as np

from bipoco.boxes import distance
from bipoco.results.events import MERGE_GAP_S, Event, find_events
from bipoco.results.frames import FrameScores
from bipoco.results.kinds import Kind
from bipoco.rules import NO_RULES, Rules
from bipoco.scoring.evidence import HISTORY_S
from bipoco.scoring.scorer import Adjustment, Scorer
from bipoco.tracks.observations import Observations, Observed
from bipoco.tracks.observations_file import iter_observations, read_header

REACH_S = 2.0
"""A fall that starts later than this in a file is found in that file alone."""

SAME_PERSON = 0.9
"""In body sizes. A falling person's box changes fast, and a tracker needs a moment to find them."""

_FRESH_IDS = 1_000_000

Half = tuple[Event, float]
"""An event in one file's own frames and seconds, and the time of its peak."""


def falls_over_seam(
    scorer: Scorer,
    earlier: Path | IO[bytes],
    later: Path | IO[bytes],
    *,
    since_s: float = np.inf,
    profile: Adjustment | None = None,
    rules: Rules = NO_RULES,
) -> list[tuple[Half | None, Half]]:
    """Each fall's share of both files. `since_s` is the start of one that is known to last to the seam."""
    video, next_video = read_header(earlier).video, read_header(later).video
    size, seam_s = (video.width, video.height), video.duration_s
    tail = _tail(earlier, min(since_s, seam_s) - HISTORY_S - REACH_S)
    at_seam = tail.between(seam_s - REACH_S, np.inf).people
    if size != (next_video.width, next_video.height) or (len(at_seam) == 0 and since_s > seam_s):
        return []
    pieces = iter_observations(later)
    opening = _opening(pieces)
    earlier_ids = _match(at_seam, opening.between(-np.inf, REACH_S).people)
    moved = (_moved(piece, seam_s, earlier_ids) for piece in chain([opening], pieces))
    only_falls = Rules(rules.ignore, [kind for kind in rules.kinds if kind is Kind.FALL])
    settled_frames: list[FrameScores] = []
    lasting: set[int] = set()
    for settled in scorer.stream(chain([tail], moved), size, profile=profile, rules=only_falls):
        settled_frames.append(settled.frames)
        for change in settled.changes:
            if change.event.start_s <= seam_s + REACH_S:
                (lasting.discard if change.ended else lasting.add)(change.number)
        if not lasting and np.any(settled.frames.time_s > seam_s + REACH_S):
            break
    frames, count = FrameScores.concatenate(settled_frames), len(tail.frame_times_s)
    before = {
        event.track_ids[0]: _half(event, frames[:count], video.frames - count, 0, event.track_ids[0])
        for event in find_events(frames[:count])
        if event.end_s >= seam_s - MERGE_GAP_S
    }
    later_ids = {earlier_id: later_id for later_id, earlier_id in earlier_ids.items()}
    return [
        (
            before.get(person),
            _half(event, frames[count:], 0, -seam_s, later_ids.get(person, person % _FRESH_IDS)),
        )
        for event in find_events(frames[count:])
        if event.start_s <= seam_s + REACH_S
        for person in event.track_ids
    ]


def _tail(observations: Path | IO[bytes], after_s: float) -> Observed:
    pieces = []
    for piece in iter_observations(observations, backwards=True):
        pieces.append(piece)
        if np.any(piece.frame_times_s <= after_s):
            break
    return Observed.concatenate(pieces[::-1]).between(after_s, np.inf)


def _opening(pieces: Iterator[Observed]) -> Observed:
    taken = []
    for piece in pieces:
        taken.append(piece)
        if np.any(piece.frame_times_s >= REACH_S):
            break
    return Observed.concatenate(taken)


def _match(earlier: Observations, later: Observations) -> dict[int, int]:
    """The earlier id for each later one, nearest first."""
    pairs = sorted(
        (distance(before.box[-1], after.box[0]), int(after.track_id[0]), int(before.track_id[0]))
        for before, after in product(earlier.by_track(), later.by_track())
    )
    ids: dict[int, int] = {}
    for apart, later_id, earlier_id in pairs:
        if apart <= SAME_PERSON and later_id not in ids and earlier_id not in ids.values():
            ids[later_id] = earlier_id
    return ids


def _moved(piece: Observed, by_s: float, ids: dict[int, int]) -> Observed:
    people = piece.people
    track_id = np.array([ids.get(each, each + _FRESH_IDS) for each in people.track_id.tolist()], np.int32)
    return Observed(
        piece.frame_times_s + by_s, replace(people, time_s=people.time_s + by_s, track_id=track_id)
    )


def _half(event: Event, frames: FrameScores, by_frames: int, by_s: float, track_id: int) -> Half:
    moved = replace(
        event,
        start_frame=event.start_frame + by_frames,
        end_frame=event.end_frame + by_frames,
        peak_frame=event.peak_frame + by_frames,
        start_s=round(event.start_s + by_s, 6),
        end_s=round(event.end_s + by_s, 6),
        track_ids=[track_id],
    )
    return moved, float(frames.time_s[event.peak_frame]) + by_s
