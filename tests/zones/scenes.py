"""Boxes that come and go in a picture of 1000 by 500, as the scorer would hand them to the rules."""

from dataclasses import dataclass

import numpy as np

from bipoco.results.events import find_events
from bipoco.results.frames import FrameScores
from bipoco.results.kinds import KINDS, Kind
from bipoco.results.reasons import Reason
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.rules import RuleSettings

SIZE, FPS, HEIGHT_PX = (1000, 500), 10, 150


def upright(x, feet_y=400):
    return [x - 25, feet_y - HEIGHT_PX, x + 25, feet_y]


def lying(x, y):
    return [x - 70, y - 22, x + 70, y + 22]


@dataclass
class Person:
    """`boxes` maps times to boxes, between which they move evenly."""

    boxes: dict
    down_from_s: float = np.inf
    reason: Reason = Reason.FELL


def rows_of(*people):
    parts = []
    for track_id, person in enumerate(each if isinstance(each, Person) else Person(each) for each in people):
        times_s = sorted(person.boxes)
        frame = np.arange(round(times_s[0] * FPS), round(times_s[-1] * FPS) + 1)
        time_s, count = frame / FPS, len(frame)
        edges = np.array([person.boxes[each] for each in times_s], float).T
        box = np.column_stack([np.interp(time_s, times_s, edge) for edge in edges])
        by_kind, reason = np.full((count, len(KINDS)), np.nan), np.zeros((count, len(KINDS)), np.uint8)
        by_kind[:, Kind.FALL.column] = np.where(time_s >= person.down_from_s, 0.8, 0.01)
        by_kind[:, Kind.RUN.column], reason[:, Kind.FALL.column] = 0.01, person.reason
        # Hips half-way down the box, and knees at three quarters.
        joints = np.repeat((box[:, None, :2] + box[:, None, 2:]) / 2, 17, axis=1)
        joints[:, 13:15, 1] += (box[:, 3:] - box[:, 1:2]) / 4
        ones, score = np.ones((count, 17)), by_kind[:, Kind.FALL.column]
        who, height_px = np.full(count, track_id), np.full(count, HEIGHT_PX)
        pose = joints, ones, joints, ones
        parts.append(ScoredTracks(frame, who, time_s, *pose, height_px, score, score, by_kind, box, reason))
    tracks = ScoredTracks.concatenate(parts)
    return tracks[np.lexsort((tracks.track_id, tracks.frame))]


def events_in(tracks):
    return find_events(FrameScores.from_tracks(np.arange(tracks.frame.max() + 1) / FPS, tracks))


def events_of(settings, *people, recorded_at=None):
    return events_in(RuleSettings.load(settings).rules_at(recorded_at).apply(rows_of(*people), SIZE))


def starts(events):
    return [(event.kind, round(event.start_s)) for event in events]
