"""Why someone got a score: the way of passing that decided it."""

from enum import IntEnum

from bipoco.results.kinds import Kind


class Reason(IntEnum):
    """The numbers are stored, so none may change."""

    UNKNOWN = 0
    FELL = 1
    SANK = 2
    FELL_OUT_OF_SIGHT = 3
    FOUND_DOWN = 4
    FAST = 5
    RUNNING_GAIT = 6
    BICYCLE = 7
    GLIDING = 8
    STRUGGLE = 9
    UNPREDICTED = 10
    RARE_HERE = 11
    STAYED = 12
    ENTERED = 13
    LEFT_BED = 14
    DEPARTED = 15
    STANDS_OUT = 16


_SENTENCES = {
    Reason.FELL: "Fell; on the floor for {duration}",
    Reason.SANK: "Went down slowly; on the floor for {duration}",
    Reason.FELL_OUT_OF_SIGHT: "Went down and out of sight; not seen to get up for {duration}",
    Reason.FOUND_DOWN: "Found on the floor, with no fall seen; there for {duration}",
    Reason.FAST: "Went on foot at a runner's speed",
    Reason.RUNNING_GAIT: "Moved with a runner's gait",
    Reason.BICYCLE: "Moved on a bicycle or motorcycle",
    Reason.GLIDING: "Went at a runner's speed without taking steps",
    Reason.STRUGGLE: "Moved violently at close quarters for {duration}",
    Reason.UNPREDICTED: "Moved in a way that could not be predicted",
    Reason.RARE_HERE: "Did something that is rare in this view",
    Reason.STAYED: "Stayed in {zone} past its time limit, for {duration} more",
    Reason.ENTERED: "Was in {zone} for {duration}",
    Reason.LEFT_BED: "Left {zone}",
    Reason.DEPARTED: "Departed from the learned motion for {duration}",
    Reason.STANDS_OUT: "Stood out from what is usual",
}


def sentence(reason: Reason, duration_s: float, zone: str | None = None) -> str | None:
    template = _SENTENCES.get(reason)
    return template and template.format(duration=_spoken(duration_s), zone=zone)


def witnessed(kind: Kind, reason: Reason) -> bool | None:
    """Whether a fall itself was seen. Falls that were stored without a reason all were."""
    return reason is not Reason.FOUND_DOWN if kind == Kind.FALL else None


def _spoken(duration_s: float) -> str:
    seconds = max(round(duration_s), 1)
    hours, minutes = divmod(seconds // 60, 60)
    return f"{seconds} s" if seconds < 120 else f"{hours} h {minutes} min" if hours else f"{minutes} min"
