"""Follow the scores of one unbroken run of a stream, and decide what to keep and when."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from bipoco.results.events import MERGE_GAP_S, EventChange
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.scoring.scorer import Settled
from bipoco.video.frame import Frame
from bipoco.video.stream import Take
from bipoco_store.events.event import LONGEST_CLIP_S, Clock, Part, StoredEvent, clip_span
from bipoco_worker.live.keeper import Keeper, LiveEvent, Moment

PICTURE_EVERY_S = 0.13
"""Frames wait for their scores as candidates for a snapshot. All of them would take too much memory."""

RECORD_EVERY_S = 2
"""How much of an open event's length a crash can lose."""

FOOTAGE_EVERY_S = 4
"""An open event's clip grows in such steps, for whoever looks at once."""


@dataclass
class _Followed:
    event: LiveEvent
    recorded_s: float = -math.inf
    filmed_s: float = -math.inf


class Recorder:
    """Give `frames()` to the scorer, and each piece that it settles to `note`."""

    def __init__(self, keeper: Keeper, take: Take) -> None:
        self._keeper = keeper
        self.take = take
        self.scored_s = 0.0
        self.latest: Moment | None = None
        self._unsettled: deque[Frame] = deque()
        self._tracks: deque[ScoredTracks] = deque()
        self._followed: dict[int, _Followed] = {}

    @property
    def has_open_event(self) -> bool:
        return bool(self._followed)

    def frames(self) -> Iterator[Frame]:
        held_s = -math.inf
        for frame in self.take:
            if frame.time_s - held_s >= PICTURE_EVERY_S:
                held_s = frame.time_s
                self._unsettled.append(frame)
            yield frame

    def note(self, settled: Settled) -> None:
        moments = [self.latest] if self.latest else []
        if len(settled.frames):
            self.scored_s = float(settled.frames.time_s[-1])
            wall_times = np.array([self.take.wall_time(time_s) for time_s in settled.frames.time_s])
            self._keeper.keep_scores(replace(settled.frames, time_s=wall_times))
        while self._unsettled and self._unsettled[0].time_s <= self.scored_s:
            frame = self._unsettled.popleft()
            self.latest = Moment(frame, settled.tracks[settled.tracks.frame == frame.index])
            moments.append(self.latest)
        self._remember(settled.tracks)
        for change in settled.changes:
            peak = change.event.peak_frame
            nearest = next((each for each in moments if each.frame.index >= peak), moments[-1])
            self._apply(change, nearest if peak >= settled.first_frame else None)
        for number in list(self._followed):
            self._film(number)

    def finish(self) -> None:
        """The take is over, perhaps because the scorer failed."""
        for number, followed in list(self._followed.items()):
            if followed.event.seen.open:
                self._apply(EventChange(number, followed.event.seen.parts[0].event, ended=True), None)
            self._film(number, last=True)

    def _remember(self, tracks: ScoredTracks) -> None:
        if len(tracks):
            self._tracks.append(tracks)
        while (
            self._tracks and self._tracks[0].time_s.max() < self.scored_s - LONGEST_CLIP_S - FOOTAGE_EVERY_S
        ):
            self._tracks.popleft()

    def _apply(self, change: EventChange, new_peak: Moment | None) -> None:
        followed = self._followed.get(change.number)
        peak = new_peak or self._followed[change.number].event.peak
        # Read once: the stream's tie to the time of day is corrected now and then.
        started_at = followed.event.seen.started_at if followed else self.take.wall_time(change.event.start_s)
        camera = self._keeper.camera
        seen = StoredEvent(
            owner=camera.owner,
            camera=camera.name,
            clock=Clock.LIVE,
            parts=[
                Part(event=change.event, started_at=started_at, peak_s=peak.frame.time_s, size=self.take.size)
            ],
            open=not change.ended,
            interrupted=change.ended and self.scored_s - change.event.end_s <= MERGE_GAP_S,
        )
        if followed is None:
            followed = self._followed[change.number] = _Followed(LiveEvent(seen, peak))
        seen.id = followed.event.seen.id
        followed.event.seen, followed.event.peak = seen, peak
        if change.ended or new_peak or self.scored_s - followed.recorded_s >= RECORD_EVERY_S:
            followed.recorded_s = self.scored_s
            self._keeper.keep_event(followed.event)

    def _film(self, number: int, *, last: bool = False) -> None:
        followed = self._followed[number]
        seen = followed.event.seen
        start_s, end_s = clip_span(seen.parts[0].event)
        is_whole = last or self.scored_s >= end_s
        if followed.filmed_s < end_s and (is_whole or self.scored_s - followed.filmed_s >= FOOTAGE_EVERY_S):
            followed.filmed_s = self.scored_s
            tracks = ScoredTracks.concatenate(self._tracks)
            tracks = tracks[(tracks.time_s >= start_s) & (tracks.time_s <= end_s)]
            self._keeper.keep_footage(followed.event, self.take, tracks, (start_s, min(end_s, self.scored_s)))
        if is_whole and not seen.open:
            del self._followed[number]
