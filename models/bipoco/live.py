"""Score a camera's stream, segment after segment, as one camera. The worker and `bipoco watch` run this."""

import time
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import Any

from bipoco.pipeline import VideoScorer
from bipoco.results.carryover import NOTHING_CARRIED, Carryover, OpenFall
from bipoco.rules import NO_RULES, Rules
from bipoco.scoring.continuation import Continuation, EventUpdate
from bipoco.scoring.scorer import Settled
from bipoco.tracking.orientation import sideways_warning
from bipoco.video.blindness import Blindness, ViewMonitor
from bipoco.video.frame import Frame
from bipoco.video.stream import LiveSegment, LiveStream

_LOST_AFTER_S = {Blindness.COVERED: 1.0, Blindness.TURNED: 4.0}
"""Someone who is down can't be seen in such a picture, so it counts as lost and their fall waits."""

_STAYS_LAST_S = 60
"""After a longer break, whoever is in a zone may be someone else. A bed keeps its occupant."""


class LiveScorer:
    """Call `score` for each of the stream's segments, and `finish` after it, also if it failed."""

    def __init__(
        self,
        scorer: VideoScorer,
        stream: LiveStream,
        monitor: ViewMonitor,
        carried: Carryover = NOTHING_CARRIED,
        seen_at: float = 0,
    ) -> None:
        """`carried` is an earlier watch's `carryover`, as of `seen_at` in seconds since 1970."""
        self._scorer, self._stream, self._monitor = scorer, stream, monitor
        self._continuation = Continuation(carried)
        self._set_aside: list[OpenFall] = []
        self._turn: int | None = None
        self.seen_at = seen_at

    @property
    def carryover(self) -> Carryover:
        latest = self._continuation.carryover
        return latest.model_copy(update={"falls": [*self._set_aside, *latest.falls]})

    @property
    def warnings(self) -> list[str]:
        return [sideways_warning(self._turn, self._stream.rotate)] if self._turn else []

    def score(
        self,
        segment: LiveSegment,
        frames: Iterable[Frame] | None = None,
        *,
        rules: Rules = NO_RULES,
        ended: Collection[str] = (),
        **options: Any,
    ) -> Iterator[tuple[Settled, list[EventUpdate]]]:
        """`frames` are the segment's, if the caller must see them pass. `options` are `VideoScorer.stream`'s.

        `ended` are the ids of carried falls that someone has closed meanwhile.
        """
        started_at, before = segment.wall_time(0), self.carryover
        falls = [each for each in before.falls if each.event_id not in ended]
        self._set_aside, falls = (falls, []) if self._is_lost else ([], falls)
        visitors = [
            each for each in before.visitors if each.beds or started_at - self.seen_at < _STAYS_LAST_S
        ]
        carried = Carryover(falls=falls, visitors=visitors)
        self._continuation = Continuation(carried)
        watched, rules = self._watched(frames or segment), replace(rules, recorded_at=started_at)
        options |= {"is_busy": self._is_busy, "on_sideways": self._note_turn}
        for settled in self._scorer.stream(watched, segment.size, rules=rules, carried=carried, **options):
            self.seen_at = time.time()
            yield settled, self._continuation.follow(settled)

    def finish(self) -> list[EventUpdate]:
        return self._continuation.finish()

    def _is_busy(self) -> bool:
        return self._stream.is_thinning

    def _note_turn(self, turn: int | None) -> None:
        self._turn = turn

    @property
    def _is_lost(self) -> bool:
        fault = self._monitor.fault
        return fault in _LOST_AFTER_S and self._monitor.fault_s >= _LOST_AFTER_S[fault]

    def _watched(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        was_lost = self._is_lost
        for frame in frames:
            self._monitor.watch(frame)
            if self._is_lost != was_lost and self.carryover.falls:
                self._stream.split()
            was_lost = self._is_lost
            yield frame
