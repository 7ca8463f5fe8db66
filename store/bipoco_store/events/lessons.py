"""What a false verdict teaches a camera: to mute events of that kind, in that place, that are no stronger."""

from collections.abc import Iterable

from bipoco.results.kinds import Kind
from bipoco_store.events.event import Area, Muting, Part
from bipoco_store.record import Record

REACH = 0.05
"""How far, in shares of the picture, an event's middle may lie outside the other's box."""


class Lesson(Record):
    id: str
    """That of the event which was marked false."""

    kind: Kind
    area: Area
    peak_score: float
    created_at: float

    def covers(self, part: Part) -> bool:
        area = part.area
        return (
            area is not None
            and part.event.kind is self.kind
            and part.event.peak_score <= self.peak_score
            # Both ways, or a crowd's large box would mute each person within it.
            and _holds_middle(self.area, area)
            and _holds_middle(area, self.area)
        )


def lesson_from(event_id: str, part: Part, now: float) -> Lesson | None:
    """A fall teaches nothing: the next one in that place may be real."""
    if part.event.kind is Kind.FALL or part.area is None:
        return None
    return Lesson(
        id=event_id, kind=part.event.kind, area=part.area, peak_score=part.event.peak_score, created_at=now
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


def _holds_middle(outer: Area, inner: Area) -> bool:
    return all(
        outer[axis] - REACH <= (inner[axis] + inner[axis + 2]) / 2 <= outer[axis + 2] + REACH
        for axis in (0, 1)
    )
