"""Store one camera's events, with their pictures, and its scores."""

import threading
import time
from collections import deque
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from redis import RedisError

from bipoco.errors import InputError
from bipoco.exports.excerpt import still_jpeg
from bipoco.results.carryover import Carryover
from bipoco.results.frames import FrameScores
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.results.tracks_file import TracksWriter
from bipoco.scoring.continuation import EventUpdate
from bipoco.video.frame import Frame
from bipoco.video.stream import LiveSegment
from bipoco_store.backend import Backend
from bipoco_store.cameras.camera import Camera
from bipoco_store.cameras.memory import CameraMemory
from bipoco_store.cameras.sample import add_minute
from bipoco_store.cameras.status import CameraCondition
from bipoco_store.events.event import KeptClip, StoredEvent
from bipoco_worker.live.write_queue import WriteQueue

PICTURE_PATIENCE_S = 1
"""An alert should carry its snapshot, but must not wait for a file store that is away."""

_WAITING_PIECES = 2000
"""Scores that are held while Redis is away: a quarter of an hour or more."""


@dataclass(frozen=True)
class Moment:
    frame: Frame
    tracks: ScoredTracks


@dataclass
class LiveEvent:
    """`seen` and `peak` are the scoring thread's to set, and the others the queues'."""

    seen: StoredEvent
    peak: Moment
    footage: KeptClip | None = None
    is_stored: bool = False
    has_pictures: threading.Event = field(default_factory=threading.Event)


class CameraWriter:
    """Writes wait in queues, so that scoring never waits for a store."""

    def __init__(self, backend: Backend, camera: Camera) -> None:
        self._backend = backend
        self.camera = camera
        self._records, self._files = WriteQueue(), WriteQueue()
        self._scores: deque[FrameScores] = deque(maxlen=_WAITING_PIECES)

    def keep_event(self, event: LiveEvent) -> None:
        self._records.submit(event.seen.id, partial(self._store_event, event))

    def continue_fall(self, update: EventUpdate, until: float | None) -> None:
        ending = {"ended": update.ended, "interrupted": update.interrupted}
        task = partial(self._backend.events.continue_fall, update.id, until, **ending)
        self._records.submit(f"{update.id} goes on" if until else f"{update.id} is lost", task)

    def keep_carryover(self, carryover: Carryover, seen_at: float) -> None:
        task = partial(self._backend.events.save_carryover, self.camera, carryover, seen_at)
        self._records.submit("carryover", task)

    def end_orphans(self, own_ids: Collection[str | None], before: float) -> None:
        """The open events that an earlier watcher left, and that this one doesn't continue."""
        self._records.submit("orphans", partial(self._backend.events.interrupt, self.camera, own_ids, before))

    def remember(self, what: str, learn: Callable[[CameraMemory], None]) -> None:
        self._records.submit(what, partial(self._backend.cameras.remember, self.camera, learn))

    def keep_footage(
        self, event: LiveEvent, segment: LiveSegment, tracks: ScoredTracks, span_s: tuple[float, float]
    ) -> None:
        self._files.submit(event.seen.id, partial(self._store_footage, event, segment, tracks, span_s))

    def keep_scores(self, frames: FrameScores) -> None:
        """They are stored with the next report."""
        self._scores.append(frames)

    def keep_minute(self, minute: bytes | None) -> None:
        """Of the sample for a profile. While Redis is away, only the latest one waits."""
        if minute:
            task = partial(add_minute, self._backend.redis, self.camera, minute, time.time())
            self._records.submit("minute", task)

    def report(self, condition: CameraCondition | None) -> None:
        self._records.submit("report", partial(self._store_report, condition))

    def finish(self) -> None:
        """The watch is over. Its open falls are the next one's, unless the camera or its address is gone."""

        def end_if_gone() -> None:
            latest = self._backend.cameras.by_id(self.camera.id)
            if not (latest and latest.settings.url):
                self._backend.events.interrupt(self.camera)

        self.report(None)
        self._records.submit("finish", end_if_gone)

    def ended(self, event_ids: Collection[str]) -> list[str]:
        """Those that someone has closed or deleted, as far as Redis can tell at once."""
        is_all_stored = self._records.is_idle
        with suppress(RedisError):
            is_open = {event.id: event.open for event in self._backend.events.get_many(event_ids)}
            return [each for each in event_ids if not is_open.get(each, not is_all_stored)]
        return []

    def join(self, deadline: float) -> None:
        self._files.join(deadline)
        self._records.join(deadline)

    def _store_event(self, event: LiveEvent) -> None:
        if not event.is_stored:
            event.has_pictures.wait(PICTURE_PATIENCE_S)
        seen = event.seen.model_copy(update={"footage": event.footage})
        self._backend.events.save_live(seen, is_new=not event.is_stored)
        event.is_stored = True

    def _store_report(self, condition: CameraCondition | None) -> None:
        if condition:
            self._backend.cameras.report(self.camera, condition)
        pieces = [self._scores.popleft() for _ in range(len(self._scores))]
        try:
            if pieces and self._backend.cameras.by_id(self.camera.id):
                self._backend.camera_scores.append(self.camera.id, FrameScores.concatenate(pieces))
        except RedisError:
            self._scores.extendleft(reversed(pieces))
            raise

    def _store_footage(
        self, event: LiveEvent, segment: LiveSegment, tracks: ScoredTracks, span_s: tuple[float, float]
    ) -> None:
        backend, settings, seen, peak = self._backend, self.camera.settings, event.seen, event.peak
        private, video_start_s = self._is_private(), None
        backend.scratch.require_free(backend.settings.min_free_bytes // 2)
        with backend.scratch.folder() as folder:
            (folder / "snapshot").write_bytes(
                still_jpeg(None if private else peak.frame, peak.tracks, segment.size, None, settings.zones)
            )
            backend.files.put(seen.snapshot_key(private), folder / "snapshot")
            with TracksWriter(folder / "tracks") as writer:
                writer.write(tracks)
            backend.files.put(seen.tracks_key, folder / "tracks")
            if not private:
                with suppress(InputError):  # The store was so slow that the packets are gone.
                    video_start_s = segment.save(folder / "video", *span_s)
                    backend.files.put(seen.video_key, folder / "video")
        event.footage = KeptClip(
            start_s=max(span_s[0], video_start_s or 0),
            end_s=span_s[1],
            video_start_s=video_start_s,
            aspect=settings.aspect,
            rotate=settings.rotate or 0,
        )
        event.has_pictures.set()
        self.keep_event(event)

    def _is_private(self) -> bool:
        """Also if it has become so since this watch began."""
        latest = None
        with suppress(RedisError):
            latest = self._backend.cameras.by_id(self.camera.id)
        return self.camera.settings.private or bool(latest and latest.settings.private)
