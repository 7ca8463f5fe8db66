"""Turn people's stays in a camera's zones into scores."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from bipoco.arrays import Bools, Floats
from bipoco.results.carryover import Visitor
from bipoco.results.kinds import Kind
from bipoco.results.reasons import Reason
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.zones.placing import Bodies
from bipoco.zones.settings import DEFAULT_LOITER_S, Sensitivity, Zone, ZoneRole, Zoning
from bipoco.zones.visitors import Visitors

STEP_S = 0.1
"""Each person is looked at this often. The frames between get the same answer."""

CONFIRM_S = {Sensitivity.LOW: 1.5, Sensitivity.NORMAL: 0.4, Sensitivity.HIGH: 0.1}
"""How long someone must be in a `keep_out` zone, or out of their bed."""

AWAY_S = {Sensitivity.LOW: 1.0, Sensitivity.NORMAL: 5.0, Sensitivity.HIGH: 10.0}
"""How long someone may step out of a `loiter` zone, and still go on with the same stay."""

EXIT_SHOWN_S = 5.0
"""Leaving a bed is a moment. Its event lasts this long, so that the clip shows where they went."""

# Shares of the body.
_CLEAR_OF_BED, _OUT_OF_BED, _IN_BED, _WHOLLY_IN_BED = 0.1, 0.35, 0.5, 0.75

# How long someone lies in a bed before they are its occupant. A carer leans over it for less, or only partly.
_FOUND_IN_BED_S, _GOT_INTO_BED_S, _JOINED_IN_BED_S = 0.3, 3.0, 60.0

_LANDING_S = 1.0
"""Beside a bed, a fall counts once they lie clear of it, or after this long. Getting in looks the same."""

_DOWN_SCORE = 0.3
_IN_SIGHT_S = 1.0
_ROUNDING_S = 1e-6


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
        beds = {zone.name for zone in self._zones if zone.role is ZoneRole.BED}
        # An occupant is never forgotten, so one whose bed has gone from the settings is left behind.
        self.visitors = Visitors(each for each in carried if self._zones and beds >= set(each.beds))

    def follow(self, tracks: ScoredTracks) -> StayFindings:
        found = StayFindings(np.zeros((len(tracks), len(self._zones)), bool), np.zeros(len(tracks), bool))
        bodies = Bodies.of(tracks, self._size)
        within = self._within(bodies)
        beside_bed = np.zeros(len(tracks), bool)
        for zone in self._zones:
            if zone.role is ZoneRole.BED:
                beside_bed |= bodies.beside(zone.area)
        are_beds = [zone.role is ZoneRole.BED for zone in self._zones]
        beside_bed &= ~(bodies.flat & (within[:, are_beds].max(axis=1, initial=0) < _CLEAR_OF_BED))
        centres, heights = bodies.centre.tolist(), bodies.height.tolist()
        track_ids, times_s = tracks.track_id.tolist(), tracks.time_s.tolist()
        down = (tracks.by_kind[:, Kind.FALL.column] > _DOWN_SCORE).tolist()
        vanished = (tracks.reason[:, Kind.FALL.column] == Reason.FELL_OUT_OF_SIGHT).tolist()
        for frame in np.split(np.arange(len(tracks)), np.flatnonzero(np.diff(tracks.frame)) + 1):
            rows = frame.tolist()
            present = [track_ids[row] for row in rows]
            for row, track_id in zip(rows, present, strict=True):
                known, time_s = self.visitors.of(track_id), times_s[row]
                if known is None or time_s - known.seen_s >= STEP_S - _ROUNDING_S:
                    self.visitors.forget_lost(time_s)
                    visitor = self.visitors.see(track_id, time_s, tuple(centres[row]), heights[row])
                    own = list(zip(self._zones, within[row].tolist(), strict=True))
                    beds = {zone.name: share for zone, share in own if zone.role is ZoneRole.BED}
                    self.visitors.recognise(visitor, present, [bed for bed in beds if beds[bed] >= _IN_BED])
                    self._answers[track_id] = (
                        [self._raises(visitor, *each) for each in own],
                        _bed_explains_fall(
                            visitor, max(beds.values(), default=0), down[row], vanished[row], beside_bed[row]
                        ),
                    )
                found.raised[row], found.no_fall[row] = self._answers[track_id]
        self._answers = {track: answer for track, answer in self._answers.items() if self.visitors.of(track)}
        return found

    def _within(self, bodies: Bodies) -> Floats:
        return np.column_stack(
            [
                (bodies.share_lying_in if zone.role is ZoneRole.BED else bodies.standing_depth)(zone.area)
                for zone in self._zones
            ]
        )

    def _raises(self, visitor: Visitor, zone: Zone, within: float) -> bool:
        sensitivity = self._sensitivity[zone.role]
        if zone.role is ZoneRole.BED:
            if zone.name in visitor.beds:
                _notice_leaving(visitor, zone.name, within, CONFIRM_S[sensitivity])
            else:
                self._notice_settling(visitor, zone.name, within)
            return visitor.seen_s - visitor.exits.get(zone.name, -np.inf) <= EXIT_SHOWN_S
        is_in = within >= (0 if zone.name in visitor.stays else 1)
        if zone.role is ZoneRole.KEEP_OUT:
            return _stay_s(visitor, zone.name, is_in) >= CONFIRM_S[sensitivity]
        return _stay_s(visitor, zone.name, is_in, AWAY_S[sensitivity]) >= (zone.after_s or DEFAULT_LOITER_S)

    def _notice_settling(self, visitor: Visitor, bed: str, share: float) -> None:
        now, occupants = visitor.seen_s, self.visitors.occupants_of(bed)
        in_sight = any(now - other.seen_s < _IN_SIGHT_S for other in occupants)
        found_there = visitor.stays.get(bed, (now, now))[0] - visitor.first_s < _FOUND_IN_BED_S
        if found_there and not in_sight:
            least_share, needed_s = _OUT_OF_BED, 0 if share >= _WHOLLY_IN_BED else _FOUND_IN_BED_S
        else:
            least_share, needed_s = _WHOLLY_IN_BED, _JOINED_IN_BED_S if occupants else _GOT_INTO_BED_S
        if _stay_s(visitor, bed, share >= least_share) >= needed_s and share >= _IN_BED:
            for other in [] if in_sight else occupants:
                del other.beds[bed]
            del visitor.stays[bed]
            visitor.beds[bed] = now


def _notice_leaving(occupant: Visitor, bed: str, share: float, confirm_s: float) -> None:
    """An occupant's "stay" is the time that they have been out of the bed."""
    if _stay_s(occupant, bed, share < _OUT_OF_BED) >= confirm_s:
        del occupant.beds[bed], occupant.stays[bed]
        occupant.exits[bed] = occupant.seen_s


def _stay_s(visitor: Visitor, zone: str, is_in: bool, away_s: float = 0) -> float:
    """How long they have been in the zone, or -1 while they are out. Being out for `away_s` ends the stay."""
    now = visitor.seen_s
    since_s, last_s = visitor.stays.get(zone, (now, now))
    if is_in:
        visitor.stays[zone] = since_s, now
        return now - since_s + _ROUNDING_S
    if now - last_s > away_s:
        del visitor.stays[zone]
    return -1


def _bed_explains_fall(visitor: Visitor, share: float, is_down: bool, vanished: bool, beside: bool) -> bool:
    now = visitor.seen_s
    if not is_down:
        visitor.down_s = None
        return share >= _IN_BED or beside
    began_s, on_floor_s = visitor.down_s or (now, now)
    if not beside:
        on_floor_s = now - _LANDING_S
    # An occupant who goes down and out of sight has rolled off the far side.
    rolled_off = vanished and any(since_s < began_s - _LANDING_S for since_s in visitor.beds.values())
    if share >= _IN_BED and not rolled_off:
        on_floor_s = now
    visitor.down_s = began_s, on_floor_s
    return now - on_floor_s + _ROUNDING_S < _LANDING_S
