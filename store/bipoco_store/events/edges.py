"""Tell when an event at the end of one uploaded segment goes on at the start of the next."""

import math

from bipoco.results.kinds import Kind
from bipoco_store.events.event import Part

EDGE_S = 2.0
"""Scores need a moment of video to build on, so an event may stop short of the edge that it runs over."""

SEAM_S = 3.0
"""Segments this close follow each other. File names give whole seconds, and some recorders overlap."""

FARTHEST = 0.5
"""In shares of the picture. Falls further apart are two people's."""


def edges(part: Part) -> dict[str, float]:
    """The clock times of its recording's "start" and "end", of those that the part touches."""
    if part.recording is None:
        return {}
    recorded_at, duration_s = part.started_at - part.event.start_s, part.recording.duration_s
    touched = {}
    if part.event.start_s <= EDGE_S:
        touched["start"] = recorded_at
    if part.event.end_s >= duration_s - EDGE_S:
        touched["end"] = recorded_at + duration_s
    return touched


def goes_on(earlier: Part, later: Part) -> bool:
    seam_s = edges(later).get("start", math.inf) - edges(earlier).get("end", -math.inf)
    return (
        earlier.event.kind is later.event.kind
        and abs(seam_s) <= SEAM_S
        and earlier.started_at < later.started_at
        and (earlier.event.kind is not Kind.FALL or distance(earlier, later) <= FARTHEST)
    )


def distance(one: Part, other: Part) -> float:
    if one.area is None or other.area is None:
        return 0
    x0, y0, x1, y1 = (mine - theirs for mine, theirs in zip(one.area, other.area, strict=True))
    return math.hypot(x0 + x1, y0 + y1) / 2
