"""What a false verdict teaches a camera: to mute events of that kind, on that path, of like strength."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Self

import numpy as np

from bipoco.results.events import DEFAULT_THRESHOLD, Event
from bipoco.results.frames import FrameScores, Raised
from bipoco.results.kinds import Kind
from bipoco_store.events.event import Area, Muting, Part
from bipoco_store.record import Record

REACH = 0.05
"""How far, in shares of the picture, an event's middle may lie outside the other's box."""

ODDS_MARGIN = 2.0
"""The same scene scores a little differently each time. This takes 0.6 to 0.75, and 0.9 to 0.95."""

_LONGEST_TRAIL = 60


class Lesson(Record):
    format: int = 2
    """Format 1 has no `trail`."""

    id: str
    """That of the event which was marked false."""

    kind: Kind
    area: Area
    trail: list[Area] = []  # noqa: RUF012
    """A live event is announced or muted where it starts, which for a runner is far from `area`."""

    peak_score: float
    created_at: float

    def covers(self, part: Part) -> bool:
        score, area = part.event.peak_score, part.area
        return (
            area is not None
            and part.event.kind is self.kind
            and score * (1 - self.peak_score) <= ODDS_MARGIN * self.peak_score * (1 - score)
            and any(_same_place(each, area) for each in (self.area, *self.trail))
        )

    def turned(self, degrees: int) -> Self:
        """Clockwise."""
        areas = [self.area, *self.trail]
        for _ in range(degrees // 90 % 4):
            areas = [(1 - y1, x0, 1 - y0, x1) for x0, y0, x1, y1 in areas]
        return self.model_copy(update={"area": areas[0], "trail": areas[1:]})


def lesson_from(event_id: str, part: Part, now: float) -> Lesson | None:
    """A fall teaches nothing: the next one in that place may be real."""
    event = part.event
    if not event.kind.info.can_mute or part.area is None:
        return None
    return Lesson(
        id=event_id,
        kind=event.kind,
        area=part.area,
        trail=part.trail,
        peak_score=event.peak_score,
        created_at=now,
    )


def muting(part: Part, lessons: Iterable[Lesson]) -> Muting | None:
    covering = [lesson for lesson in lessons if lesson.covers(part)]
    if not covering:
        return None
    lesson = min(covering, key=lambda lesson: lesson.created_at)
    reason = (
        f"An event of this kind in this place, with a score of {lesson.peak_score:.2f}, was marked false."
    )
    return Muting(lesson=lesson.id, reason=reason)


def trail_of(
    event: Event,
    frames: FrameScores,
    size: tuple[int, int],
    first_frame: int = 0,
    so_far: Sequence[Area] = (),
) -> list[Area]:
    """`so_far`, and each new place of the event in `frames`, which count from `first_frame`."""
    trail = list(so_far)
    if not event.kind.info.can_mute:
        return trail
    rows = frames[max(event.start_frame - first_frame, 0) : event.end_frame - first_frame + 1].raised
    rows = rows[(rows["kind"] == event.kind.column) & (rows["score"] > DEFAULT_THRESHOLD)]
    for x0, y0, x1, y1 in _places(rows[~np.isnan(rows["box"]).any(axis=1)], size):
        if len(trail) == _LONGEST_TRAIL:
            break
        if not any(_same_place(each, (x0, y0, x1, y1), 0) for each in trail):
            trail.append((x0, y0, x1, y1))
    return trail


def _places(rows: Raised, size: tuple[int, int]) -> Iterator[list[float]]:
    """In each frame, the box around everyone and each person's own: a crowd's event may start with one."""
    for boxes in np.split(rows["box"] / (size * 2), np.flatnonzero(np.diff(rows["frame"])) + 1):
        if len(boxes):
            around = np.concatenate([boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)])
            yield from np.vstack([around, boxes]).round(3).tolist()


def _same_place(one: Area, other: Area, reach: float = REACH) -> bool:
    """Each must hold the other's middle, or a crowd's large box would mute each person within it."""
    return all(
        outer[axis] - reach <= (inner[axis] + inner[axis + 2]) / 2 <= outer[axis + 2] + reach
        for outer, inner in ((one, other), (other, one))
        for axis in (0, 1)
    )
