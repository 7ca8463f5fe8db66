"""Which falls wait for someone to answer, and when they are sent again."""

import math
from dataclasses import dataclass

from bipoco.results.kinds import Kind
from bipoco_store.events.event import Clock, StoredEvent, Verdict


@dataclass(frozen=True)
class ReminderTimes:
    """`max_age_s` is the age from which a recorder's footage no longer tells of the present."""

    first_s: float
    escalate_s: float
    max_age_s: float

    def reminders_after(self, waited_s: float) -> int:
        """The intervals double, so they fall due after 1, 3, 7... times the first."""
        return int(math.log2(max(0, waited_s) / self.first_s + 1))


def lateness_s(event: StoredEvent, now: float) -> float:
    """How far the event lies from `now`. An upload without a time of recording could be from any day."""
    if event.clock is not Clock.RECORDED:
        return 0 if event.clock is Clock.LIVE else math.inf
    return max(0, event.started_at - now, now - (event.ended_at or now))


def unanswered_lateness_s(event: StoredEvent) -> float:
    """For a fall that nobody has acknowledged or called false, how late it was announced. Else infinite."""
    if event.kind is not Kind.FALL or event.acknowledged or event.verdict is Verdict.FALSE:
        return math.inf
    return math.inf if event.announced_at is None else lateness_s(event, event.announced_at)


def last_seen_down(event: StoredEvent) -> float | None:
    """For an unanswered fall from which nobody was seen to get up; infinite while it is open."""
    if math.isinf(unanswered_lateness_s(event)):
        return None
    if event.open:
        return math.inf
    return event.ended_at if event.clock is Clock.RECORDED and event.is_cut_short else None


def needs_reminding(event: StoredEvent, now: float, times: ReminderTimes) -> bool:
    is_news = unanswered_lateness_s(event) <= times.max_age_s
    return is_news and (last_seen_down(event) or 0) >= now - times.max_age_s
