"""Even out timestamps that come in bursts, as from a recorder that stamps frames when they arrive."""

import heapq
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from statistics import median

from bipoco.video.continuity import MAX_REORDER_FRAMES
from bipoco.video.packets import TimedPacket
from bipoco.video.pauses import PAUSE_S

BURST_STEP_S = 1 / 63
"""Frames closer than this came together, unless the video is that fast throughout."""

SPAN_S = 4.0
"""Bursts differ in size, so the rate is taken over this long."""

_MOST_HELD = 1000
_STEPS_THAT_END_BURSTS = 3
_LONGEST_STEP_S = 0.5


@dataclass(order=True)
class _Slot:
    stamp_s: float
    number: int
    timed: TimedPacket = field(compare=False)
    settled: bool = field(default=False, compare=False)


def spread_bursts(
    packets: Iterable[TimedPacket],
    nominal_fps: float,
    *,
    reorder: int = MAX_REORDER_FRAMES,
    span_s: float = SPAN_S,
) -> Iterator[TimedPacket]:
    """Holds `reorder` packets and one more, and up to `span_s` and a burst while they are bunched."""
    waiting = deque[_Slot]()
    pace = _Pace(1 / nominal_fps)
    for group, next_s in _groups(_by_time(packets, waiting, reorder), span_s):
        pace.settle(group, next_s)
        while waiting and waiting[0].settled:
            yield waiting.popleft().timed


def _by_time(packets: Iterable[TimedPacket], waiting: deque[_Slot], reorder: int) -> Iterator[_Slot]:
    """Also adds each to `waiting`, in the order in which they came."""
    heap: list[_Slot] = []
    stamp_s = 0.0
    for number, timed in enumerate(packets):
        stamp_s = stamp_s if timed.time_s is None else timed.time_s
        waiting.append(_Slot(stamp_s, number, timed))
        heapq.heappush(heap, waiting[-1])
        if len(heap) > reorder:
            yield heapq.heappop(heap)
    yield from sorted(heap)


def _groups(slots: Iterable[_Slot], span_s: float) -> Iterator[tuple[list[_Slot], float | None]]:
    """Single frames and runs of bursts, each with the stamp that follows."""
    group: list[_Slot] = []
    long_steps = 0
    for slot in slots:
        step_s = slot.stamp_s - group[-1].stamp_s if group else 0
        long_steps = 0 if 0 <= step_s < BURST_STEP_S else long_steps + 1
        # Spans end at multiples of their length, so a reader that starts later finds the same ones.
        if len(group) == _MOST_HELD or (
            long_steps
            and (
                len(group) == 1
                or long_steps == _STEPS_THAT_END_BURSTS
                or not 0 <= step_s <= PAUSE_S
                or not span_s
                or slot.stamp_s // span_s != group[0].stamp_s // span_s
            )
        ):
            yield group, slot.stamp_s
            group = []
        group.append(slot)
    if group:
        yield group, None


class _Pace:
    def __init__(self, nominal_step_s: float) -> None:
        self._nominal_step_s = nominal_step_s
        self._steps_s = deque[float](maxlen=15)
        self._last_s: float | None = None

    def settle(self, group: list[_Slot], next_s: float | None) -> None:
        if len(group) > 1 and all(slot.timed.time_s is not None for slot in group):
            self._spread(group, next_s)
        for slot in group:
            slot.settled = True
            if self._last_s is not None and slot.stamp_s > self._last_s:
                self._steps_s.append(slot.stamp_s - self._last_s)
            self._last_s = slot.stamp_s

    def _spread(self, group: list[_Slot], next_s: float | None) -> None:
        """Share out the time between the frames on either side, leaving a pause there as it is."""
        count, first_s, last_s = len(group), group[0].stamp_s, group[-1].stamp_s
        usual_s = median(self._steps_s) if len(self._steps_s) > 2 else None
        pause_s = max(PAUSE_S, count * (2 * usual_s if usual_s else _LONGEST_STEP_S))
        if last_s - first_s > BURST_STEP_S * count:  # Several bursts, none of which waited that long.
            pause_s = min(pause_s, PAUSE_S + 2 * _longest_burst(group) * (last_s - first_s) / count)
        before_s = (
            self._last_s if self._last_s is not None and 0 < first_s - self._last_s <= pause_s else None
        )
        if next_s is not None and 0 < next_s - last_s <= pause_s:
            step_s = (next_s - first_s) / count if before_s is None else (next_s - before_s) / (count + 1)
        else:
            step_s = _step_between_bursts(group) or usual_s or self._nominal_step_s
            if next_s is not None and first_s + count * step_s > next_s:
                return
        # Fast video, and a clock that was set back a little, also put frames close together.
        if step_s < BURST_STEP_S or (usual_s and step_s < 0.6 * usual_s):
            return
        start_s = first_s if before_s is None else before_s + step_s
        for place, slot in enumerate(group):
            slot.stamp_s = start_s + place * step_s
            slot.timed = replace(slot.timed, time_s=slot.stamp_s)


def _burst_starts(group: list[_Slot]) -> list[int]:
    steps_s = (later.stamp_s - earlier.stamp_s for earlier, later in pairwise(group))
    return [0, *(place for place, step_s in enumerate(steps_s, 1) if step_s >= BURST_STEP_S)]


def _longest_burst(group: list[_Slot]) -> int:
    return max(stop - start for start, stop in pairwise([*_burst_starts(group), len(group)]))


def _step_between_bursts(group: list[_Slot]) -> float | None:
    last = _burst_starts(group)[-1]
    return (group[last].stamp_s - group[0].stamp_s) / last if last else None
