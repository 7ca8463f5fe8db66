"""The strip under an annotated video: time, score, legend, and a chart with a moving cursor."""

from dataclasses import replace

import numpy as np

from bipoco.arrays import Floats, Image
from bipoco.drawing import clock_text, draw_text, text_width
from bipoco.exports import overlay
from bipoco.results.chart import DARK, TimeColumns, draw_chart
from bipoco.results.kinds import KINDS
from bipoco.results.result import Gap, Result

_PEOPLE_LEGEND = (
    ("observed", overlay.OBSERVED),
    ("predicted", overlay.PREDICTED),
    ("alarm", overlay.ALARM),
    ("worst joints", overlay.WORST_JOINT),
)
_POINTS_LEGEND = (("usual", overlay.OBSERVED), ("unusual", overlay.ALARM), ("background", overlay.UNSCORED))


class ScoreStrip:
    """The chart follows `played_s`, the time at which each frame plays; the text gives the true time."""

    def __init__(
        self, result: Result, played_s: Floats, first: int, last: int, width: int, shows_people: bool
    ) -> None:
        self._time_s, self._played_s, self._threshold = result.frames.time_s, played_s, result.threshold
        self._score, self._kind_column = result.frames.score, result.frames.worst_column
        result = _as_played(result, played_s)
        self._text_px = text_px = max(13, round(width / 60))
        self._margin = margin = text_px // 2 + 2
        self._top = 2 * text_px
        self.height = 6 * text_px
        self._columns = TimeColumns.spanning(result, width - 2 * margin, first, last)
        self._base = np.full((self.height, width, 3), DARK.background, np.uint8)
        chart = draw_chart(result, self._columns, self.height - margin - self._top, DARK)
        self._base[self._top : -margin, margin:-margin] = chart
        taken = margin + text_width("0:00:00.0     Intrusion 0.00", text_px)
        x = width - margin
        for label, colour in reversed(_PEOPLE_LEGEND if shows_people else _POINTS_LEGEND):
            x -= text_width(label, text_px)
            if x > taken:
                draw_text(self._base, label, x, 1.4 * text_px, text_px, colour)
            x -= text_px

    def at(self, index: int) -> Image:
        time_s, score = float(self._time_s[index]), float(self._score[index])
        strip, text_px = self._base.copy(), self._text_px
        x = self._margin + int(self._columns.at(self._played_s[index]))
        strip[self._top : -self._margin, x - 1 : x + 1] = 255
        kind = KINDS[self._kind_column[index]].info
        name, colour = (kind.title, kind.rgb) if score > self._threshold else ("score", DARK.text)
        text = f"{clock_text(time_s, 1)}     " + ("not scored" if np.isnan(score) else f"{name} {score:.2f}")
        draw_text(strip, text, self._margin, 1.4 * text_px, text_px, colour)
        return strip


def _as_played(result: Result, played_s: Floats) -> Result:
    def played(time_s: float) -> float:
        return float(np.interp(time_s, result.frames.time_s, played_s, right=np.inf))

    gaps = [Gap(played(gap.start_s), played(gap.end_s)) for gap in result.gaps]
    return replace(result, frames=replace(result.frames, time_s=played_s), gaps=gaps)
