"""Turn interlaced pictures into progressive ones, one for one."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import groupby

import av
from av.filter import Graph

from bipoco.video.decoding import Decoded


def deinterlace(frames: Iterable[Decoded]) -> Iterator[Decoded]:
    """Combing would tear every moving limb in two. Progressive frames pass untouched and at no cost."""
    for _, alike in groupby(frames, _layout):
        yield from _from_first_interlaced(alike)


def _from_first_interlaced(frames: Iterator[Decoded]) -> Iterator[Decoded]:
    for frame in frames:
        if frame.picture.interlaced_frame:
            yield from _filter(frame, frames)
        else:
            yield frame


def _layout(frame: Decoded) -> tuple[int, int, str]:
    return frame.picture.width, frame.picture.height, frame.picture.format.name


def _filter(first: Decoded, rest: Iterator[Decoded]) -> Iterator[Decoded]:
    width, height, pixel_format = _layout(first)
    graph = Graph()
    graph.threads = 1
    graph.link_nodes(
        graph.add_buffer(width=width, height=height, format=pixel_format, time_base=Fraction(1)),
        graph.add("bwdif", mode="send_frame", deint="interlaced"),
        graph.add("buffersink"),
    ).configure()
    waiting = deque[Decoded]()
    frame: Decoded | None = first
    while frame is not None or waiting:
        if frame is not None:
            waiting.append(frame)
        graph.vpush(None if frame is None else frame.picture)
        try:
            while waiting:
                picture = graph.vpull()
                yield replace(waiting.popleft(), picture=picture)
        except av.BlockingIOError:
            pass  # The filter looks one frame ahead.
        frame = next(rest, None)
