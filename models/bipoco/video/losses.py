"""Find the stretches of a recording that are missing or damaged, and put them into words."""

from bipoco.results.result import Gap
from bipoco.video.decoding import Decoded
from bipoco.video.pauses import PAUSE_S
from bipoco.video.timing import FrameClock

STEADY_PAUSE_S = 0.25
"""At a constant rate a wait this long stands out: frames were lost, unless it is a whole pause."""

_NAMED_AT_MOST = 5
_SAME_PLACE_S = 0.5


class Losses:
    def __init__(self) -> None:
        self.gaps: list[Gap] = []
        self.paused_s = 0.0
        self._missing: list[Gap] = []
        self._damage: list[Gap] = []
        self._last_s: float | None = None
        self._near_damage = False

    def observe(self, frame: Decoded, time_s: float, clock: FrameClock) -> None:
        if self._last_s is not None:
            self._explain_wait(self._last_s, time_s, frame, clock)
        if frame.patched or (frame.near_damage and not self._near_damage):
            _extend(self._damage, Gap(time_s, time_s))
        self._last_s, self._near_damage = time_s, frame.near_damage

    def add_gap(self, start_s: float, end_s: float) -> None:
        self.gaps.append(Gap(round(start_s, 3), round(end_s, 3)))
        _extend(self._missing, self.gaps[-1])

    def describe(self) -> list[str]:
        warnings = []
        if self._damage:
            warnings.append(f"The video is damaged near {_name(self._damage)}; scores there are less sure.")
        if self.gaps:
            warnings.append(f"Frames are missing or unreadable at {_name(self._missing)}.")
        return warnings

    def _explain_wait(self, last_s: float, time_s: float, frame: Decoded, clock: FrameClock) -> None:
        wait_s = time_s - last_s
        if not frame.near_damage and wait_s <= STEADY_PAUSE_S:
            return
        step_s = clock.step_s
        if wait_s <= (1.75 if frame.near_damage else 4.5) * step_s:
            return
        if not frame.near_damage and wait_s > PAUSE_S:
            self.paused_s += wait_s - step_s
        elif frame.near_damage or clock.is_steady:
            self.add_gap(last_s + step_s, time_s)


def _extend(stretches: list[Gap], stretch: Gap) -> None:
    continues = stretches and stretch.start_s - stretches[-1].end_s <= _SAME_PLACE_S
    stretches.append(Gap(stretches.pop().start_s, stretch.end_s) if continues else stretch)


def _name(stretches: list[Gap]) -> str:
    names = [
        f"{each.start_s:.2f}-{each.end_s:.2f} s" if each.end_s > each.start_s else f"{each.start_s:.2f} s"
        for each in stretches[:_NAMED_AT_MOST]
    ]
    more = len(stretches) - len(names)
    return ", ".join(names) + (f" and {more} more" if more else "")
