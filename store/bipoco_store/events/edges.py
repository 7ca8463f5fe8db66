"""Tell when an event at the end of one uploaded segment goes on at the start of the next."""

import math

from bipoco.results.kinds import Kind
from bipoco_store.events.event import Part

EDGE_S = 2.0
"""Scores need a moment of video to build on, so an event may stop short of the edge that it runs over."""

SEAM_S = 3.0
"""Segments this close follow each other. File names give whole seconds, and some recorders overlap."""


def edges(part: Part) -> dict[str, float]:
    """The clock times of its recording's "start" and "end", of those that the part touches."""
    if part.recording is None:
        return {}
    recorded_at, duration_s = part.started_at - part.event.start_s, part.recording.duration_s
    touched, reach_s = {}, max(EDGE_S, part.event.kind.info.gap_s)
    if part.event.start_s <= reach_s:
        touched["start"] = recorded_at
    if part.event.end_s >= duration_s - reach_s:
        touched["end"] = recorded_at + duration_s
    return touched


def goes_on(earlier: Part, later: Part) -> bool:
    """Never for a fall, which is one person's and goes on through the scorer's carryover."""
    seam_s = edges(later).get("start", math.inf) - edges(earlier).get("end", -math.inf)
    return (
        earlier.event.kind is later.event.kind is not Kind.FALL
        and earlier.event.zone == later.event.zone
        and abs(seam_s) <= SEAM_S
        and earlier.started_at < later.started_at
    )
