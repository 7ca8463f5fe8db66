"""Turn people's stays in a camera's zones into scores."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from bipoco.arrays import Bools
from bipoco.results.carryover import Visitor
from bipoco.results.events import DEFAULT_THRESHOLD
from bipoco.results.kinds import Kind
from bipoco.results.reasons import Reason
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.zones.beds import IN_BED, AtBed, Posture, bed_explains_fall, has_left_bed
from bipoco.zones.placing import Bodies
from bipoco.zones.settings import DEFAULT_LOITER_S, Sensitivity, Zone, ZoneRole, Zoning
from bipoco.zones.visitors import ROUNDING_S, Visitors, stay_s

STEP_S = 0.1
"""Each person is looked at this often. The frames between get the same answer."""

CONFIRM_S = {Sensitivity.LOW: 1.5, Sensitivity.NORMAL: 0.4, Sensitivity.HIGH: 0.1}
"""How long someone must be in a `keep_out` zone, or out of their bed."""

AWAY_S = {Sensitivity.LOW: 1.0, Sensitivity.NORMAL: 5.0, Sensitivity.HIGH: 10.0}
"""How long someone may step out of a `loiter` zone, and still go on with the same stay."""

_DOWN_SCORE = 0.3


@dataclass
class StayFindings:
    """raised: (N, zones), whether each row raises each zone's kind, hours aside
    no_fall: (N,), whether a bed explains the person's being down
    """

    raised: Bools
    no_fall: Bools


class StayTracker:
    """For one stream, whose rows it gets in order and in whole frames."""

    def __init__(self, zoning: Zoning, size: tuple[int, int], carried: Iterable[Visitor] = ()) -> None:
        self._zones, self._size = zoning.zones, size
        self._sensitivity = {role: zoning.sensitivity.get(role.kind, Sensitivity.NORMAL) for role in ZoneRole}
        self._answers: dict[int, tuple[list[bool], bool]] = {}
        self._beds = [zone for zone in self._zones if zone.role is ZoneRole.BED]
        self._grounds = [zone for zone in self._zones if zone.role is not ZoneRole.BED]
        beds = {zone.name for zone in self._beds}
        # An occupant is never forgotten, so one whose bed has gone from the settings is left behind.
        self.visitors = Visitors(each for each in carried if self._zones and beds >= set(each.beds))

    def follow(self, tracks: ScoredTracks) -> StayFindings:
        found = StayFindings(np.zeros((len(tracks), len(self._zones)), bool), np.zeros(len(tracks), bool))
        bodies = Bodies.of(tracks, self._size)
        depths = [bodies.standing_depth(zone.area) for zone in self._grounds]
        at_beds = [
            (zone.name, bodies.share_lying_in(zone.area), bodies.beside(zone.area)) for zone in self._beds
        ]
        centres, heights, flat = bodies.centre.tolist(), bodies.height.tolist(), bodies.flat.tolist()
        track_ids, times_s = tracks.track_id.tolist(), tracks.time_s.tolist()
        fall_scores = tracks.by_kind[:, Kind.FALL.column].tolist()
        vanished = (tracks.reason[:, Kind.FALL.column] == Reason.FELL_OUT_OF_SIGHT).tolist()
        for frame in np.split(np.arange(len(tracks)), np.flatnonzero(np.diff(tracks.frame)) + 1):
            rows = frame.tolist()
            present = [track_ids[row] for row in rows]
            for row, track_id in zip(rows, present, strict=True):
                known, time_s = self.visitors.of(track_id), times_s[row]
                if known is None or time_s - known.seen_s >= STEP_S - ROUNDING_S:
                    self.visitors.forget_lost(time_s)
                    visitor = self.visitors.see(track_id, time_s, tuple(centres[row]), heights[row])
                    beds = [AtBed(name, share[row], beside[row]) for name, share, beside in at_beds]
                    self.visitors.recognise(visitor, present, [at.bed for at in beds if at.share >= IN_BED])
                    posture = Posture(flat[row], fall_scores[row] > _DOWN_SCORE, vanished[row])
                    no_fall = bed_explains_fall(visitor, beds, posture)
                    has_fallen = fall_scores[row] > DEFAULT_THRESHOLD and not no_fall
                    raised = self._raised(visitor, [depth[row] for depth in depths], beds, has_fallen)
                    self._answers[track_id] = raised, no_fall
                found.raised[row], found.no_fall[row] = self._answers[track_id]
        self._answers = {track: answer for track, answer in self._answers.items() if self.visitors.of(track)}
        return found

    def _raised(
        self, visitor: Visitor, depths: list[float], beds: list[AtBed], has_fallen: bool
    ) -> list[bool]:
        confirm_s = CONFIRM_S[self._sensitivity[ZoneRole.BED]]
        by_name = {at.bed: has_left_bed(self.visitors, visitor, at, has_fallen, confirm_s) for at in beds}
        for zone, depth in zip(self._grounds, depths, strict=True):
            by_name[zone.name] = self._has_overstayed(visitor, zone, depth)
        return [by_name[zone.name] for zone in self._zones]

    def _has_overstayed(self, visitor: Visitor, zone: Zone, depth: float) -> bool:
        is_in, sensitivity = depth >= (0 if zone.name in visitor.stays else 1), self._sensitivity[zone.role]
        if zone.role is ZoneRole.KEEP_OUT:
            return stay_s(visitor, zone.name, is_in) >= CONFIRM_S[sensitivity]
        return stay_s(visitor, zone.name, is_in, AWAY_S[sensitivity]) >= (zone.after_s or DEFAULT_LOITER_S)
