"""Find the stretches of a recording that are missing or damaged, and put them into words."""

from bipoco.results.result import Gap
from bipoco.video.decoding import Decoded
from bipoco.video.timing import FrameClock

PAUSE_S = 2.0
"""Variable-rate video holds a frame for a while; a longer wait is a hole, whatever its cause."""

STEADY_PAUSE_S = 0.25
"""At a constant rate a much shorter wait stands out. Some demuxers skip damage without a word."""

_NAMED_AT_MOST = 5
_SAME_PLACE_S = 1.0


class Losses:
    def __init__(self) -> None:
        self.gaps: list[Gap] = []
        self._damage: list[Gap] = []
        self._last_s: float | None = None
        self._near_damage = False

    def observe(self, frame: Decoded, time_s: float, clock: FrameClock) -> None:
        if self._last_s is not None and self._is_hole(time_s - self._last_s, frame, clock):
            self.add_gap(self._last_s + clock.step_s, time_s)
        if frame.patched or (frame.near_damage and not self._near_damage):
            continues = self._damage and time_s - self._damage[-1].end_s <= _SAME_PLACE_S
            self._damage.append(Gap(self._damage.pop().start_s if continues else time_s, time_s))
        self._last_s, self._near_damage = time_s, frame.near_damage

    def add_gap(self, start_s: float, end_s: float) -> None:
        self.gaps.append(Gap(round(start_s, 3), round(end_s, 3)))

    def describe(self) -> list[str]:
        warnings = []
        if self._damage:
            warnings.append(f"The video is damaged near {_name(self._damage)}; scores there are less sure.")
        if self.gaps:
            warnings.append(f"No frames could be read for {_name(self.gaps)}.")
        return warnings

    @staticmethod
    def _is_hole(wait_s: float, frame: Decoded, clock: FrameClock) -> bool:
        if not frame.near_damage and wait_s <= STEADY_PAUSE_S:
            return False
        if frame.near_damage:
            return wait_s > 1.75 * clock.step_s
        return wait_s > 4.5 * clock.step_s and (wait_s > PAUSE_S or clock.is_steady)


def _name(stretches: list[Gap]) -> str:
    names = [
        f"{stretch.start_s:.2f} s"
        if stretch.start_s == stretch.end_s
        else f"{stretch.start_s:.2f}-{stretch.end_s:.2f} s"
        for stretch in stretches[:_NAMED_AT_MOST]
    ]
    more = len(stretches) - len(names)
    return ", ".join(names) + (f" and {more} more" if more else "")
