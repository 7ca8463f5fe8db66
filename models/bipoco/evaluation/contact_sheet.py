"""Pictures of every miss and false event, a row for each, with the poses that were seen."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from bipoco.arrays import Image
from bipoco.drawing import Colour, clock_text, draw_text
from bipoco.errors import InputError
from bipoco.evaluation.event_measures import JudgedClip
from bipoco.exports.overlay import ALARM, WORST_JOINT, draw_tracks
from bipoco.results.result import Result
from bipoco.results.tracks_file import read_tracks
from bipoco.tracks.files.reader import is_track_file
from bipoco.video.reader import VideoReader

COLUMNS = 5
ROWS_A_PAGE = 40

_CELL = np.array([384, 240])
_CAPTION_PX = 28
_LEAST_SPAN_S = 2.0
_PAPER: Colour = (20, 22, 26)
_INK: Colour = (235, 235, 235)


@dataclass(frozen=True)
class _Mistake:
    title: str
    colour: Colour
    frames: list[int]


class ContactSheet:
    """Writes `sheet.png` and, after every 40 rows, `sheet-2.png` and so on."""

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() not in (".png", ".jpg", ".jpeg"):
            raise InputError("A contact sheet's name must end in .png or .jpg.")
        self._pages: list[Path] = []
        self._path = path
        self._rows: list[Image] = []

    def add(self, judged: JudgedClip, result: Result, tracks_path: Path) -> None:
        mistakes = list(_mistakes(judged, result))
        wanted = {frame for mistake in mistakes for frame in mistake.frames}
        cells = _cells(judged.clip.path, result, tracks_path, wanted) if wanted else {}
        for mistake in mistakes:
            caption = _caption(f"{mistake.title}   {judged.clip.name}", mistake.colour)
            self._rows.append(np.vstack([caption, np.hstack([cells[frame] for frame in mistake.frames])]))
            if len(self._rows) == ROWS_A_PAGE:
                self._write_page()

    def finish(self) -> list[Path]:
        """Gives the files that were written."""
        if not self._rows and not self._pages:
            self._rows.append(_caption("No miss, and no false event.", _INK))
        if self._rows:
            self._write_page()
        return self._pages

    def _write_page(self) -> None:
        path = (
            self._path.with_stem(f"{self._path.stem}-{len(self._pages) + 1}") if self._pages else self._path
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(cv2.imencode(path.suffix, np.vstack(self._rows)[..., ::-1])[1].tobytes())
        self._pages.append(path)
        self._rows = []


def _mistakes(judged: JudgedClip, result: Result) -> Iterator[_Mistake]:
    for label in judged.misses:
        title = f"Missed {label.kind}, {_span_text(label.start_s, label.end_s)}, row {label.row.number}"
        yield _Mistake(title, WORST_JOINT, _frames_across(result, label.start_s, label.end_s))
    for event in judged.false_events:
        title = f"False {event.kind}, {_span_text(event.start_s, event.end_s)}, peak {event.peak_score:.2f}"
        frames = _frames_across(result, event.start_s, event.end_s)
        frames[int(np.abs(np.array(frames) - event.peak_frame).argmin())] = event.peak_frame
        yield _Mistake(title, ALARM, frames)


def _span_text(start_s: float, end_s: float) -> str:
    return f"{clock_text(start_s, 1)} to {clock_text(end_s, 1)}"


def _frames_across(result: Result, start_s: float, end_s: float) -> list[int]:
    margin_s = max(_LEAST_SPAN_S - (end_s - start_s), 0) / 2
    time_s = result.frames.time_s
    moments_s = np.linspace(max(start_s - margin_s, 0), min(end_s + margin_s, time_s[-1]), COLUMNS)
    return [int(np.abs(time_s - moment_s).argmin()) for moment_s in moments_s]


def _cells(path: Path, result: Result, tracks_path: Path, wanted: set[int]) -> dict[int, Image]:
    size = np.array([result.video.width, result.video.height])
    width, height = np.maximum(size * (_CELL / size).min(), 1).astype(int).tolist()
    pictures = {frame: np.zeros((height, width, 3), np.uint8) for frame in wanted}
    if not is_track_file(path):
        with VideoReader(path) as reader:
            for _, frame in zip(range(max(wanted) + 1), reader, strict=False):
                if frame.index in wanted:
                    pictures[frame.index] = np.ascontiguousarray(frame.rgb(width, height))
    cells = {}
    for index, picture in pictures.items():
        draw_tracks(picture, read_tracks(tracks_path, index, index), (width, height) / size, result.threshold)
        cells[index] = cell = np.full((_CELL[1], _CELL[0] + 2, 3), _PAPER, np.uint8)
        cell[:height, :width] = picture
        cell[-20:, :64] = _PAPER
        draw_text(cell, clock_text(result.frames.time_s[index], 1), 4, _CELL[1] - 5, 12, _INK)
    return cells


def _caption(text: str, colour: Colour) -> Image:
    caption = np.full((_CAPTION_PX, COLUMNS * (_CELL[0] + 2), 3), _PAPER, np.uint8)
    draw_text(caption, text, 4, _CAPTION_PX - 7, 16, colour)
    return caption
