"""Follow the scores of one segment of a stream, and decide what to keep and when."""

import math
from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np

from bipoco.results.scored_tracks import ScoredTracks
from bipoco.scoring.continuation import EventUpdate
from bipoco.scoring.scorer import Settled
from bipoco.video.frame import Frame
from bipoco.video.stream import LiveSegment
from bipoco_store.events.event import LONGEST_CLIP_S, Clock, Part, StoredEvent, clip_span
from bipoco_store.events.lessons import trail_of
from bipoco_worker.live.writer import CameraWriter, LiveEvent, Moment

PICTURE_EVERY_S = 0.13
"""Frames wait for their scores as candidates for a snapshot. All of them would segment too much memory."""

RECORD_EVERY_S = 2
"""How much of an open event's length a crash can lose."""

FOOTAGE_EVERY_S = 4
"""An open event's clip grows in such steps, for whoever looks at once."""


@dataclass
class _Followed:
    event: LiveEvent
    recorded_s: float = -math.inf
    filmed_s: float = -math.inf


class EventRecorder:
    """Give `frames()` to the scorer, and each piece that it settles to `note`.

    The falls with `carried_ids` began in an earlier segment, and have their pictures from there.
    """

    def __init__(
        self, writer: CameraWriter, segment: LiveSegment, carried_ids: Collection[str | None]
    ) -> None:
        self._writer = writer
        self.segment = segment
        self.scored_s = 0.0
        self.latest: Moment | None = None
        self._unsettled: deque[Frame] = deque()
        self._tracks: deque[ScoredTracks] = deque()
        self._followed: dict[str, _Followed] = {}
        self._continued_s = dict.fromkeys(carried_ids, -math.inf)

    @property
    def event_ids(self) -> list[str]:
        return list(self._followed)

    def frames(self) -> Iterator[Frame]:
        held_s = -math.inf
        for frame in self.segment:
            if frame.time_s - held_s >= PICTURE_EVERY_S:
                held_s = frame.time_s
                self._unsettled.append(frame)
            yield frame

    def note(self, settled: Settled, updates: list[EventUpdate]) -> None:
        moments = [self.latest] if self.latest else []
        if len(settled.frames):
            self.scored_s = float(settled.frames.time_s[-1])
            wall_times = np.array([self.segment.wall_time(time_s) for time_s in settled.frames.time_s])
            self._writer.keep_scores(replace(settled.frames, time_s=wall_times))
        while self._unsettled and self._unsettled[0].time_s <= self.scored_s:
            frame = self._unsettled.popleft()
            self.latest = Moment(frame, settled.tracks[settled.tracks.frame == frame.index])
            moments.append(self.latest)
        self._remember(settled.tracks)
        for update in updates:
            if update.event is None or update.id in self._continued_s:
                self._continue(update)
                continue
            peak = update.event.peak_frame
            nearest = next((each for each in moments if each.frame.index >= peak), moments[-1])
            self._apply(update, nearest if peak >= settled.first_frame else None, settled)
        for event_id in list(self._followed):
            self._film(event_id)

    def finish(self, updates: list[EventUpdate]) -> None:
        """The segment is over, perhaps because the scorer failed. Open falls stay open."""
        for update in updates:
            if update.id in self._followed:
                self._apply(update, None, None)
            else:
                self._continue(update)
        for event_id, followed in list(self._followed.items()):
            self._writer.keep_event(followed.event)
            self._film(event_id, last=True)

    def _remember(self, tracks: ScoredTracks) -> None:
        if len(tracks):
            self._tracks.append(tracks)
        while (
            self._tracks and self._tracks[0].time_s.max() < self.scored_s - LONGEST_CLIP_S - FOOTAGE_EVERY_S
        ):
            self._tracks.popleft()

    def _continue(self, update: EventUpdate) -> None:
        if update.ended or self.scored_s - self._continued_s[update.id] >= RECORD_EVERY_S:
            self._continued_s[update.id] = self.scored_s
            until = self.segment.wall_time(update.event.end_s) if update.event else None
            self._writer.continue_fall(update, until)

    def _apply(self, update: EventUpdate, new_peak: Moment | None, settled: Settled | None) -> None:
        assert update.event
        followed, event, size = self._followed.get(update.id), update.event, self.segment.size
        peak = new_peak or self._followed[update.id].event.peak
        before = followed.event.seen.parts[0] if followed else None
        # Read once: the stream's tie to the time of day is corrected now and then.
        started_at = before.started_at if before else self.segment.wall_time(event.start_s)
        trail = before.trail if before else []
        if settled:
            trail = trail_of(event, settled.frames, size, settled.first_frame, trail)
        camera = self._writer.camera
        seen = StoredEvent(
            id=update.id,
            owner=camera.owner,
            camera=camera.name,
            clock=Clock.LIVE,
            parts=[
                Part(event=event, started_at=started_at, peak_s=peak.frame.time_s, size=size, trail=trail)
            ],
            open=not update.ended,
            interrupted=update.interrupted,
        )
        if followed is None:
            followed = self._followed[update.id] = _Followed(LiveEvent(seen, peak))
        followed.event.seen, followed.event.peak = seen, peak
        if update.ended or new_peak or self.scored_s - followed.recorded_s >= RECORD_EVERY_S:
            followed.recorded_s = self.scored_s
            self._writer.keep_event(followed.event)

    def _film(self, event_id: str, *, last: bool = False) -> None:
        followed = self._followed[event_id]
        seen = followed.event.seen
        start_s, end_s = clip_span(seen.parts[0].event)
        is_whole = last or self.scored_s >= end_s
        if followed.filmed_s < end_s and (is_whole or self.scored_s - followed.filmed_s >= FOOTAGE_EVERY_S):
            followed.filmed_s = self.scored_s
            tracks = ScoredTracks.concatenate(self._tracks)
            tracks = tracks[(tracks.time_s >= start_s) & (tracks.time_s <= end_s)]
            self._writer.keep_footage(
                followed.event, self.segment, tracks, (start_s, min(end_s, self.scored_s))
            )
        if is_whole and not seen.open:
            del self._followed[event_id]
