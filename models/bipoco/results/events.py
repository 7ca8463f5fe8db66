"""Merge people's scores over the threshold into events, as the frames arrive."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from bipoco.arrays import Bools, Floats, Ints
from bipoco.errors import InputError
from bipoco.results.frames import NOBODY, RAISED_SCORE, FrameScores, Raised, raised_records
from bipoco.results.kinds import KINDS, Kind
from bipoco.results.reasons import Reason, sentence, witnessed

DEFAULT_THRESHOLD = 0.5

MERGE_GAP_S = min(kind.info.gap_s for kind in KINDS)
"""A dip shorter than this, as when a runner passes behind someone, splits no event of any kind."""

PAUSE_S = 10.0
"""Neighbouring frames further apart than this lie on two sides of a pause in the recording."""


@dataclass(frozen=True)
class Event:
    """Both ends are inclusive. `track_ids` are the people over the threshold, worst first.

    `box` is x0, y0, x1, y1 in pixels around those people at the peak, if that is known.
    `witnessed` is for a fall: whether the fall itself was seen. `reason` is `reason_code` as a sentence.
    """

    start_frame: int
    end_frame: int
    start_s: float
    end_s: float
    peak_frame: int
    peak_score: float
    track_ids: list[int]
    kind: Kind = Kind.UNUSUAL
    box: list[int] | None = None
    witnessed: bool | None = None
    reason: str | None = None
    zone: str | None = None
    reason_code: Reason = Reason.UNKNOWN

    def __post_init__(self) -> None:
        # A document gives these as text and a number.
        object.__setattr__(self, "kind", Kind(self.kind))
        object.__setattr__(self, "reason_code", Reason(self.reason_code))
        if self.witnessed is None:
            object.__setattr__(self, "witnessed", witnessed(self.kind, self.reason_code))
        if self.reason is None:
            object.__setattr__(self, "reason", self.reason_after(self.end_s - self.start_s))

    def reason_after(self, duration_s: float) -> str | None:
        """The sentence for a longer event that this is a part of."""
        return sentence(self.reason_code, duration_s, self.zone)


@dataclass(frozen=True)
class EventChange:
    """An event as it now stands. `number` counts from 0 in the order of starting, and stays with it."""

    number: int
    event: Event
    ended: bool


_Key = tuple[Kind, int, str]
"""What an event's rows share: the kind, the person or NOBODY, and the zone or ""."""


@dataclass
class _Open:
    number: int
    kind: Kind
    zone: str | None
    start: tuple[int, float]
    end: tuple[int, float]
    peak_frame: int = 0
    peak_score: float = -np.inf
    box: list[int] | None = None
    reason: Reason = Reason.UNKNOWN
    worst: dict[int, float] = field(default_factory=dict)

    def extend(self, rows: Raised, time_s: Floats) -> None:
        self.end = int(rows["frame"][-1]), float(time_s[-1])
        peak = rows[rows["score"].argmax()]
        if peak["score"] > self.peak_score:
            self.peak_frame, self.peak_score = int(peak["frame"]), float(peak["score"])
            self.reason = Reason(peak["reason"])
            self.box = _around(rows["box"][rows["frame"] == peak["frame"]])
        for track_id in np.unique(rows["track_id"]).tolist():
            score = float(rows["score"][rows["track_id"] == track_id].max())
            self.worst[track_id] = max(score, self.worst.get(track_id, score))

    def change(self, *, ended: bool) -> EventChange:
        event = Event(
            start_frame=self.start[0],
            end_frame=self.end[0],
            start_s=round(self.start[1], 6),
            end_s=round(self.end[1], 6),
            peak_frame=self.peak_frame,
            peak_score=self.peak_score,
            track_ids=sorted(self.worst, key=lambda track_id: (-self.worst[track_id], track_id)),
            kind=self.kind,
            box=self.box,
            zone=self.zone,
            reason_code=self.reason,
        )
        return EventChange(self.number, event, ended)


def check_threshold(threshold: float) -> None:
    if not 0 <= threshold <= 1:
        raise InputError("The threshold must lie between 0 and 1.")


class EventFinder:
    """Everyone who does one thing at one time in one zone shares an event, unless its kind is per person."""

    def __init__(self, threshold: float = DEFAULT_THRESHOLD) -> None:
        self._threshold = threshold
        self._frames_seen = 0
        self._started = 0
        self._open: dict[_Key, _Open] = {}

    def push(self, frames: FrameScores) -> list[EventChange]:
        """Take the next frames. Gives one change for each event that they start, extend or end."""
        if len(frames) == 0:
            return []
        changes: dict[int, EventChange] = {}
        runs = sorted(self._runs(frames), key=lambda run: (run[1]["frame"][0], run[0][0].column, run[0]))
        for key, rows, time_s in runs:
            start = int(rows["frame"][0]), float(time_s[0])
            event = self._open.get(key)
            if event and _apart(event.kind, start[0] - event.end[0], start[1] - event.end[1]):
                changes[event.number], event = event.change(ended=True), None
            if event is None:
                event = self._open[key] = _Open(self._started, key[0], key[2] or None, start, start)
                self._started += 1
            event.extend(rows, time_s)
            changes[event.number] = event.change(ended=False)
        self._frames_seen += len(frames)
        for key, event in list(self._open.items()):
            if frames.time_s[-1] - event.end[1] > event.kind.info.gap_s:
                changes[event.number] = self._open.pop(key).change(ended=True)
        return [changes[number] for number in sorted(changes)]

    def finish(self) -> list[EventChange]:
        """End whatever is still open."""
        still_open, self._open = self._open.values(), {}
        return [event.change(ended=True) for event in sorted(still_open, key=lambda event: event.number)]

    def _runs(self, frames: FrameScores) -> Iterator[tuple[_Key, Raised, Floats]]:
        rows = _over(frames, self._threshold)
        time_s = frames.time_s[rows["frame"]]
        rows["frame"] += self._frames_seen
        per_person = np.array([kind.info.per_person for kind in KINDS])
        owner = np.where(per_person[rows["kind"]], rows["track_id"], NOBODY)
        for column, track_id, zone in set(
            zip(rows["kind"].tolist(), owner.tolist(), rows["zone"], strict=True)
        ):
            own = np.flatnonzero((rows["kind"] == column) & (owner == track_id) & (rows["zone"] == zone))
            splits = _apart(KINDS[column], np.diff(rows["frame"][own]), np.diff(time_s[own]))
            for run in np.split(own, np.flatnonzero(splits) + 1):
                yield (KINDS[column], track_id, zone or ""), rows[run], time_s[run]


def find_events(frames: FrameScores, threshold: float = DEFAULT_THRESHOLD) -> list[Event]:
    finder = EventFinder(threshold)
    latest = {change.number: change.event for change in [*finder.push(frames), *finder.finish()]}
    return [latest[number] for number in sorted(latest)]


def _over(frames: FrameScores, threshold: float) -> Raised:
    rows, score = frames.raised, frames.score
    low = np.flatnonzero((score <= RAISED_SCORE) & (score.astype(np.float64) > threshold))
    if len(low):
        worst = raised_records(low, frames.track_id[low], frames.worst_column[low], score[low], None)
        rows = np.concatenate([rows, worst])
        rows = rows[np.argsort(rows["frame"], kind="stable")]
    return rows[rows["score"].astype(np.float64) > threshold]


def _apart(kind: Kind, frames: Ints | int, seconds: Floats | float) -> Bools:
    return np.asarray(seconds > np.where(np.greater(frames, 1), kind.info.gap_s, PAUSE_S))


def _around(boxes: Floats) -> list[int] | None:
    boxes = boxes[~np.isnan(boxes).any(axis=1)]
    if len(boxes) == 0:
        return None
    return [round(float(edge)) for edge in (*boxes[:, :2].min(axis=0), *boxes[:, 2:].max(axis=0))]
