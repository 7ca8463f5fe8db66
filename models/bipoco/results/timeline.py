"""The scores of a whole recording as one picture."""

import math

import cv2
import numpy as np

from bipoco.arrays import Image
from bipoco.drawing import clock_text, draw_text, text_width
from bipoco.results.chart import DARK, ERROR_RANGE, LIGHT, Charted, TimeColumns, draw_chart
from bipoco.results.events import Event
from bipoco.results.kinds import Kind

WIDTH, HEIGHT = 1400, 380
LEFT, RIGHT, TOP, BOTTOM = 64, 1360, 84, 334
_TEXT_PX = 15
_TICK_STEPS_S = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200)
_MOST_TICKS = 12


def timeline_png(result: Charted) -> bytes:
    image = np.full((HEIGHT, WIDTH, 3), LIGHT.background, np.uint8)
    columns = TimeColumns.spanning(result, RIGHT - LEFT)
    image[TOP:BOTTOM, LEFT:RIGHT] = draw_chart(result, columns, BOTTOM - TOP, LIGHT)
    image[BOTTOM, LEFT:RIGHT] = LIGHT.text
    _draw_heading(image, result)
    _name_events(image, result.events, columns)
    _draw_score_axis(image, result.threshold)
    if _has_errors(result):
        for error, y in zip(ERROR_RANGE, (BOTTOM, TOP), strict=True):
            draw_text(image, f"{error:+}", RIGHT + 8, y + 5, _TEXT_PX, LIGHT.error)
    _draw_time_axis(image, columns)
    return cv2.imencode(".png", cv2.cvtColor(image, cv2.COLOR_RGB2BGR))[1].tobytes()


def _has_errors(result: Charted) -> bool:
    return not np.isnan(result.frames.prediction_error).all()


def _draw_heading(image: Image, result: Charted) -> None:
    count = len(result.events)
    title = f"{count or 'No'} event{'' if count == 1 else 's'} in {clock_text(result.video.duration_s)}"
    draw_text(image, title, LEFT, 40, 22, LIGHT.alarm if count else LIGHT.text)
    legend = [
        ("usual motion", LIGHT.calm),
        ("over the threshold", LIGHT.alarm),
        ("not scored", LIGHT.unscored),
    ]
    if _has_errors(result):
        legend.append(("prediction error", LIGHT.error))
    if result.gaps:
        legend.append(("no frames", LIGHT.missing))
    x = RIGHT - 160 * len(legend)
    for label, colour in legend:
        image[27:41, x : x + 14] = colour
        x = draw_text(image, label, x + 22, 40, _TEXT_PX, LIGHT.text) + 36


def _name_events(image: Image, events: list[Event], columns: TimeColumns) -> None:
    """Over their starts. Events that start too close to name apart share a label."""
    labels: list[tuple[int, list[Kind]]] = []
    for event in events:
        x = LEFT + int(columns.at(event.start_s))
        if not labels or x > labels[-1][0] + sum(map(_label_width, labels[-1][1])):
            labels.append((x, []))
        if event.kind not in labels[-1][1]:
            labels[-1][1].append(event.kind)
    for start, kinds in labels:
        x = min(start, WIDTH - sum(map(_label_width, kinds)))
        for kind in kinds:
            image[TOP - 26 : TOP - 4, x : x + _label_width(kind) - 3] = kind.info.rgb
            draw_text(image, kind.info.title, x + 5, TOP - 10, _TEXT_PX, DARK.background)
            x += _label_width(kind)


def _label_width(kind: Kind) -> int:
    return text_width(kind.info.title, _TEXT_PX) + 13


def _draw_score_axis(image: Image, threshold: float) -> None:
    for score in [threshold, *(end for end in (0, 1) if abs(end - threshold) > 0.07)]:
        y = BOTTOM - score * (BOTTOM - TOP)
        draw_text(image, f"{score:.3g}", LEFT - 10, y + 5, _TEXT_PX, LIGHT.text, align=1)


def _draw_time_axis(image: Image, columns: TimeColumns) -> None:
    least_s = (columns.end_s - columns.start_s) / _MOST_TICKS
    step_s = next((step for step in _TICK_STEPS_S if step >= least_s), 3600 * math.ceil(least_s / 3600))
    for tick in range(math.ceil(columns.start_s / step_s), math.floor(columns.end_s / step_s) + 1):
        x = LEFT + int(columns.at(tick * step_s))
        image[BOTTOM : BOTTOM + 6, x] = LIGHT.text
        draw_text(
            image, clock_text(tick * step_s, int(step_s < 1)), x, BOTTOM + 26, _TEXT_PX, LIGHT.text, 0.5
        )
