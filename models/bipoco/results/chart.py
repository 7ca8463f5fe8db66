"""Scores over time, as bars: the body of the timeline picture, of the video's strip and of the terminal's."""

from dataclasses import dataclass
from typing import Protocol, Self

import cv2
import numpy as np

from bipoco.arrays import Bools, Floats, Image, Ints
from bipoco.drawing import Colour
from bipoco.results.events import Event
from bipoco.results.frames import FrameScores
from bipoco.video.pauses import before_pauses
from bipoco.video_info import Gap, VideoInfo

ERROR_RANGE = (-2, 6)
"""Prediction errors at the foot and the top of a chart, in standard deviations."""


class Charted(Protocol):
    """What a chart needs of a `Result`, which draws itself with one."""

    @property
    def video(self) -> VideoInfo: ...
    @property
    def frames(self) -> FrameScores: ...
    @property
    def threshold(self) -> float: ...
    @property
    def events(self) -> list[Event]: ...
    @property
    def gaps(self) -> list[Gap]: ...


@dataclass(frozen=True)
class Theme:
    background: Colour
    text: Colour
    unscored: Colour
    missing: Colour
    event: Colour
    calm: Colour
    alarm: Colour
    error: Colour


LIGHT = Theme(
    background=(255, 255, 255),
    text=(70, 78, 90),
    unscored=(234, 237, 241),
    missing=(247, 222, 160),
    event=(253, 228, 225),
    calm=(72, 168, 153),
    alarm=(201, 47, 36),
    error=(40, 72, 150),
)
DARK = Theme(
    background=(14, 17, 22),
    text=(214, 220, 229),
    unscored=(38, 43, 53),
    missing=(96, 76, 26),
    event=(72, 32, 33),
    calm=(52, 178, 156),
    alarm=(255, 96, 84),
    error=(110, 170, 255),
)


@dataclass(frozen=True)
class TimeColumns:
    """A stretch of time in equal parts."""

    start_s: float
    end_s: float
    count: int

    @classmethod
    def spanning(cls, result: Charted, count: int, first: int = 0, last: int = -1) -> Self:
        time_s = result.frames.time_s
        return cls(float(time_s[first]), float(time_s[last]) + 1 / result.video.fps, count)

    def at(self, time_s: float | Floats) -> Ints:
        share = (np.asarray(time_s) - self.start_s) / (self.end_s - self.start_s)
        return np.asarray(np.clip(share * self.count, 0, self.count - 1), np.int64)

    def covered_by(self, stretches_s: list[tuple[float, float]]) -> Bools:
        covered = np.zeros(self.count, bool)
        for start_s, end_s in stretches_s:
            if start_s < self.end_s and end_s > self.start_s:
                covered[self.at(start_s) : self.at(end_s) + 1] = True
        return covered

    def peaks(self, result: Charted, score: Floats | None = None) -> Floats:
        """The highest score in each column, so that no brief alarm is averaged away. NaN without any."""
        time_s, score = result.frames.time_s, result.frames.score if score is None else score
        middles_s = self.start_s + (np.arange(self.count) + 0.5) * (self.end_s - self.start_s) / self.count
        peaks = score[np.maximum(np.searchsorted(time_s, middles_s, "right") - 1, 0)].astype(np.float64)
        pauses_s = [
            (time_s[index] + 1 / result.video.fps, time_s[index + 1]) for index in before_pauses(time_s)
        ]
        peaks[self.covered_by([(gap.start_s, gap.end_s) for gap in result.gaps] + pauses_s)] = np.nan
        inside = (time_s >= self.start_s) & (time_s < self.end_s)
        np.fmax.at(peaks, self.at(time_s[inside]), score[inside])
        return peaks


def draw_chart(result: Charted, columns: TimeColumns, height: int, theme: Theme) -> Image:
    """One pixel for each column; 0 is at the bottom, 1 at the top, and the threshold is dashed."""
    peaks = columns.peaks(result)
    frame_s = 1 / result.video.fps
    backdrop = np.full((columns.count, 3), theme.background, np.uint8)
    backdrop[np.isnan(peaks)] = theme.unscored
    backdrop[columns.covered_by([(gap.start_s, gap.end_s) for gap in result.gaps])] = theme.missing
    backdrop[columns.covered_by([(each.start_s, each.end_s + frame_s) for each in result.events])] = (
        theme.event
    )
    bars = np.where((peaks > result.threshold)[:, None], theme.alarm, theme.calm)
    bar_heights = np.where(np.isnan(peaks), 0, np.maximum(peaks * height, 1))
    filled = np.clip(bar_heights - np.arange(height)[::-1, None], 0, 1)[..., None]
    chart = np.asarray(np.rint(filled * bars + (1 - filled) * backdrop), np.uint8)
    _draw_error_line(chart, columns.peaks(result, result.frames.prediction_error), theme)
    chart[round((1 - result.threshold) * (height - 1)), np.arange(columns.count) % 10 < 5] = theme.text
    return chart


def _draw_error_line(chart: Image, errors: Floats, theme: Theme) -> None:
    known = np.flatnonzero(~np.isnan(errors))
    points = np.column_stack([known, np.interp(errors[known], ERROR_RANGE, (len(chart) - 1, 0))]).astype(
        np.int32
    )
    if len(points):
        runs = np.split(points, np.flatnonzero(np.diff(known) > 1) + 1)
        for colour, width_px in ((theme.background, 3), (theme.error, 1)):  # It must show over the bars.
            cv2.polylines(chart, runs, False, colour, width_px, cv2.LINE_AA)
