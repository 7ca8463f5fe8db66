"""Find the stretches of a recording that are missing, damaged or blind, and put them into words."""

from dataclasses import dataclass, field

import numpy as np
from av.video.frame import VideoFrame

from bipoco.video.blindness import DESCRIPTIONS, Blindness, ViewMonitor
from bipoco.video.decoding import Decoded
from bipoco.video.frame import Scalers
from bipoco.video.pauses import PAUSE_S
from bipoco.video.timing import FrameClock
from bipoco.video_info import Gap, VideoInfo

STEADY_PAUSE_S = 0.25
"""At a constant rate a wait this long stands out: frames were lost, unless it is a whole pause."""

BLIND_S = 15.0
"""A recorder's files may be as short as this."""

_STILL_SHARE = 0.004
_NAMED_AT_MOST = 5
_SAME_PLACE_S = 0.5
_ROUNDING_S = 6e-4


@dataclass
class Losses:
    """`resets_s` are where the clock was set anew, and `cut_at_s` is where a broken file ends."""

    gaps: list[Gap] = field(default_factory=list)
    damage: list[Gap] = field(default_factory=list)
    pauses: list[Gap] = field(default_factory=list)
    resets_s: list[float] = field(default_factory=list)
    cut_at_s: float | None = None
    blind: dict[Blindness, list[Gap]] = field(default_factory=dict)

    def add_blind(self, monitor: ViewMonitor, time_s: float) -> None:
        if monitor.fault:
            stretches = self.blind.setdefault(monitor.fault, [])
            _extend(stretches, Gap(max(time_s - monitor.fault_s, 0), time_s))

    def add_gap(self, start_s: float, end_s: float) -> None:
        self.gaps.append(Gap(round(start_s, 3), round(end_s, 3)))

    def add(self, other: "Losses", from_s: float, until_s: float, shift_s: float) -> None:
        """Take over what `other` met from its frame at `from_s` to before that at `until_s`, and shift it."""

        def met(time_s: float) -> bool:
            return from_s - _ROUNDING_S <= time_s < until_s - _ROUNDING_S

        for gap in other.gaps:
            if met(gap.end_s):
                self.add_gap(gap.start_s + shift_s, gap.end_s + shift_s)
        self.pauses += [
            Gap(each.start_s + shift_s, each.end_s + shift_s) for each in other.pauses if met(each.end_s)
        ]
        self.resets_s += [time_s + shift_s for time_s in other.resets_s if met(time_s)]
        blind = ((self.blind.setdefault(fault, []), stretches) for fault, stretches in other.blind.items())
        for mine, theirs in ((self.damage, other.damage), *blind):
            for each in theirs:
                if each.end_s >= from_s and each.start_s < until_s:
                    _extend(
                        mine, Gap(max(each.start_s, from_s) + shift_s, min(each.end_s, until_s) + shift_s)
                    )
        if other.cut_at_s is not None and met(other.cut_at_s):
            self.cut_at_s = other.cut_at_s + shift_s

    def info(
        self, size: tuple[int, int], frames: int, span_s: tuple[float, float], step_s: float
    ) -> VideoInfo:
        """The rate is the mean over what could be read, without pauses. A lone frame lasts `step_s`."""
        first_s, last_s = span_s
        unread = (each for each in self.gaps + self.pauses if each.start_s < last_s)
        read_s = last_s - first_s - sum(each.end_s - each.start_s for each in unread)
        fps = (frames - 1) / read_s if read_s > 0 else 1 / step_s
        return VideoInfo(*size, frames, round(fps, 3), round(last_s + 1 / fps, 3))

    def describe(self) -> list[str]:
        warnings = []
        if self.cut_at_s is not None:
            warnings.append(f"The file is cut short or broken: it could be read up to {self.cut_at_s:.2f} s.")
        if self.damage:
            warnings.append(f"The video is damaged near {_name(self.damage)}; scores there are less sure.")
        if self.gaps:
            missing: list[Gap] = []
            for gap in self.gaps:
                _extend(missing, gap)
            warnings.append(f"Frames are missing or unreadable at {_name(missing)}.")
        if self.resets_s:
            warnings.append(
                f"The video's clock jumps at {self.resets_s[0]:.2f} s; times count on without it."
            )
        for fault, stretches in self.blind.items():
            if lasting := [each for each in stretches if each.end_s - each.start_s >= BLIND_S]:
                warnings.append(f"{DESCRIPTIONS[fault]} at {_name(lasting, 0)}; events there may be missed.")
        return warnings


class LossFinder:
    def __init__(self, losses: Losses) -> None:
        self._losses, self._scalers = losses, Scalers()
        self._last_s: float | None = None
        self._last_picture: VideoFrame | None = None
        self._near_damage = False

    def observe(self, frame: Decoded, time_s: float, clock: FrameClock) -> None:
        if self._last_s is not None:
            self._explain_wait(self._last_s, time_s, frame, clock)
        if frame.patched or (frame.near_damage and not self._near_damage):
            _extend(self._losses.damage, Gap(time_s, time_s))
        self._last_s, self._near_damage = time_s, frame.near_damage
        self._last_picture = frame.picture

    def _explain_wait(self, last_s: float, time_s: float, frame: Decoded, clock: FrameClock) -> None:
        wait_s = time_s - last_s
        if not frame.near_damage and wait_s <= STEADY_PAUSE_S:
            return
        step_s = clock.step_s
        if wait_s <= (1.75 if frame.near_damage else 4.5) * step_s:
            return
        if not frame.near_damage and wait_s > PAUSE_S:
            self._losses.pauses.append(Gap(last_s + step_s, time_s))
        elif frame.near_damage or (clock.is_steady and not self._is_still(frame.picture)):
            self._losses.add_gap(last_s + step_s, time_s)

    def _is_still(self, picture: VideoFrame) -> bool:
        """A smart codec sends few frames while nothing moves."""
        assert self._last_picture
        before, after = (
            self._scalers.scale(each, 96, 64, "gray").to_ndarray().astype(int)
            for each in (self._last_picture, picture)
        )
        return bool(np.mean(np.abs(after - before) > 12) < _STILL_SHARE)


def _extend(stretches: list[Gap], stretch: Gap) -> None:
    continues = stretches and stretch.start_s - stretches[-1].end_s <= _SAME_PLACE_S
    stretches.append(Gap(stretches.pop().start_s, stretch.end_s) if continues else stretch)


def _name(stretches: list[Gap], digits: int = 2) -> str:
    names = [
        f"{each.start_s:.{digits}f}-{each.end_s:.{digits}f} s"
        if each.end_s > each.start_s
        else f"{each.start_s:.{digits}f} s"
        for each in stretches[:_NAMED_AT_MOST]
    ]
    more = len(stretches) - len(names)
    return ", ".join(names) + (f" and {more} more" if more else "")
