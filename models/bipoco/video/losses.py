"""Find the stretches of a recording that are missing or damaged, and put them into words."""

from bipoco.results.result import Gap
from bipoco.video.decoding import Decoded
from bipoco.video.timing import FrameClock

PAUSE_S = 2.0
"""Variable-rate video holds a frame for a while; a longer wait is a hole, whatever its cause."""

STEADY_PAUSE_S = 0.25
"""At a constant rate a much shorter wait stands out. Some demuxers skip damage without a word."""

_NAMED_AT_MOST = 5
_SAME_PLACE_S = 0.5


class Losses:
    def __init__(self) -> None:
        self.gaps: list[Gap] = []
        self._missing: list[Gap] = []
        self._damage: list[Gap] = []
        self._last_s: float | None = None
        self._near_damage = False

    def observe(self, frame: Decoded, time_s: float, clock: FrameClock) -> None:
        if self._last_s is not None and self._is_hole(time_s - self._last_s, frame, clock):
            self.add_gap(self._last_s + clock.step_s, time_s)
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

    @staticmethod
    def _is_hole(wait_s: float, frame: Decoded, clock: FrameClock) -> bool:
        if not frame.near_damage and wait_s <= STEADY_PAUSE_S:
            return False
        if frame.near_damage:
            return wait_s > 1.75 * clock.step_s
        return wait_s > 4.5 * clock.step_s and (wait_s > PAUSE_S or clock.is_steady)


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
