"""Compare events with labels: what was caught and named, and how often the alarm rang for nothing."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any

import numpy as np

from bipoco.evaluation.auc import roc_auc
from bipoco.evaluation.labels import ClipLabels, Label
from bipoco.results.events import Event
from bipoco.results.kinds import KINDS

CATCH_SLACK_S = 0.5
"""An event this near to an incident catches it."""

NORMAL_MARGIN_S = 1.0
"""Time is normal, and an event false, further than this from every label."""

Span = tuple[float, float]


@dataclass(frozen=True)
class Incident:
    """A label, and the events that caught it."""

    label: Label
    events: list[Event]

    @property
    def caught(self) -> bool:
        return bool(self.events)

    @property
    def named(self) -> bool:
        return any(event.kind == self.label.kind for event in self.events)

    @property
    def delay_s(self) -> float | None:
        """From the label's start to the first event's; negative if the event came first."""
        return min(event.start_s for event in self.events) - self.label.start_s if self.events else None


@dataclass(frozen=True)
class JudgedClip:
    """`alarm_s` is the part of `normal_s` that lies under any event."""

    clip: ClipLabels
    events: list[Event]
    happenings: list[Incident]
    false_events: list[Event]
    normal_s: float
    alarm_s: float
    peak_score: float

    @property
    def misses(self) -> list[Label]:
        return [happening.label for happening in self.happenings if not happening.caught]


def judge_clip(
    clip: ClipLabels,
    events: Sequence[Event],
    duration_s: float,
    peak_score: float = np.nan,
    gaps: Sequence[Span] = (),
) -> JudgedClip:
    """`peak_score` is NaN if nobody was scored. `gaps` have no pictures, so they aren't normal time."""
    clip.check_duration(duration_s)
    not_normal = [(label.start_s - NORMAL_MARGIN_S, label.end_s + NORMAL_MARGIN_S) for label in clip.labels]
    not_normal += gaps
    not_normal_s = _covered_s(not_normal, duration_s)
    alarms = [(event.start_s, event.end_s) for event in events]
    return JudgedClip(
        clip=clip,
        events=list(events),
        happenings=[
            Incident(label, [event for event in events if _overlap(event, label, CATCH_SLACK_S)])
            for label in clip.happenings
        ],
        false_events=[
            event
            for event in events
            if not any(_overlap(event, label, NORMAL_MARGIN_S) for label in clip.labels)
        ],
        normal_s=duration_s - not_normal_s,
        alarm_s=max(_covered_s([*not_normal, *alarms], duration_s) - not_normal_s, 0.0),
        peak_score=peak_score,
    )


def measure_events(clips: Sequence[JudgedClip]) -> dict[str, Any]:
    """The measures of all the clips together. A ratio with nothing to divide by is None."""
    happenings = [happening for clip in clips for happening in clip.happenings]
    by_kind = {str(kind): [each for each in happenings if each.label.kind == kind] for kind in KINDS}
    false_kinds = [str(event.kind) for clip in clips for event in clip.false_events]
    normal_s = sum(clip.normal_s for clip in clips)
    return {
        "clips": len(clips),
        **_count_catches(happenings),
        "kinds": {
            kind: {**_count_catches(own), "false_events": false_kinds.count(kind)}
            for kind, own in by_kind.items()
        },
        "false_events": len(false_kinds),
        "normal_s": normal_s,
        "false_events_per_hour": _ratio(3600 * len(false_kinds), normal_s),
        "alarm_share": _ratio(sum(clip.alarm_s for clip in clips), normal_s),
    }


def measure_cameras(clips: Sequence[JudgedClip]) -> dict[str, dict[str, Any]]:
    cameras = sorted({judged.clip.camera for judged in clips})
    return {name: measure_events([each for each in clips if each.clip.camera == name]) for name in cameras}


def measure_whole_clips(clips: Sequence[JudgedClip]) -> dict[str, Any]:
    """Clips with an incident against clips with no label, for short clips that are labelled as a whole."""
    eventful = [judged for judged in clips if judged.happenings]
    ordinary = [judged for judged in clips if not judged.clip.labels]
    both = [*eventful, *ordinary]

    def share_with_event(group: list[JudgedClip]) -> dict[str, Any]:
        count = sum(bool(judged.events) for judged in group)
        return {"clips": len(group), "with_event": count, "share": _ratio(count, len(group))}

    peaks = np.array([judged.peak_score for judged in both], np.float64)
    return {
        "auc": roc_auc(np.arange(len(both)) < len(eventful), peaks),
        "eventful": share_with_event(eventful),
        "ordinary": share_with_event(ordinary),
    }


def _count_catches(happenings: Sequence[Incident]) -> dict[str, Any]:
    delays_s = [happening.delay_s for happening in happenings if happening.delay_s is not None]
    return {
        "happenings": len(happenings),
        "caught": sum(happening.caught for happening in happenings),
        "named": sum(happening.named for happening in happenings),
        "median_delay_s": median(delays_s) if delays_s else None,
        "longest_delay_s": max(delays_s, default=None),
    }


def _overlap(event: Event, label: Label, slack_s: float) -> bool:
    return event.start_s <= label.end_s + slack_s and event.end_s >= label.start_s - slack_s


def _covered_s(spans: Iterable[Span], duration_s: float) -> float:
    """How much of the clip lies under at least one of the spans."""
    covered_s = reached_s = 0.0
    for start_s, end_s in sorted(spans):
        start_s, end_s = max(start_s, reached_s), min(end_s, duration_s)
        if end_s > start_s:
            covered_s, reached_s = covered_s + end_s - start_s, end_s
    return covered_s


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole > 0 else None
