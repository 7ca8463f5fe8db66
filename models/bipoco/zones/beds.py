"""Who occupies a bed, when they leave it, and whether their being down is a fall."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from bipoco.results.carryover import Visitor
from bipoco.zones.visitors import ROUNDING_S, Visitors, stay_s

EXIT_SHOWN_S = 5.0
"""Leaving a bed is a moment. Its event lasts this long, so that the clip shows where they went."""

# Shares of the body.
_CLEAR_OF_BED, _OUT_OF_BED, IN_BED, _WHOLLY_IN_BED = 0.1, 0.35, 0.5, 0.75

# How long someone lies in a bed before they are its occupant. A carer leans over it for less, or only partly.
_FOUND_IN_BED_S, _GOT_INTO_BED_S, _JOINED_IN_BED_S = 0.3, 3.0, 60.0

_LANDING_S = 1.0
"""Beside a bed, a fall counts once they lie clear of it, or after this long. Getting in looks the same."""

_IN_SIGHT_S = 1.0


class AtBed(NamedTuple):
    """`share` of a person's body is in the bed. `beside` is whether they are within a fall's reach of it."""

    bed: str
    share: float
    beside: bool


class Posture(NamedTuple):
    """`down` and `vanished` are the scorer's verdicts: a fall, and one that ended out of sight."""

    flat: bool
    down: bool
    vanished: bool


def bed_explains_fall(visitor: Visitor, beds: Sequence[AtBed], posture: Posture) -> bool:
    now, share = visitor.seen_s, max((each.share for each in beds), default=0)
    may_land_in_bed = any(each.beside for each in beds) and not (posture.flat and share < _CLEAR_OF_BED)
    if not posture.down:
        visitor.down_s = None
        return share >= IN_BED or may_land_in_bed
    began_s, on_floor_s = visitor.down_s or (now, now)
    # An occupant who goes down and out of sight has rolled off the far side.
    rolled_off = posture.vanished and any(since_s < began_s - _LANDING_S for since_s in visitor.beds.values())
    if share >= IN_BED and not rolled_off:
        on_floor_s = now
    elif not may_land_in_bed:
        on_floor_s = now - _LANDING_S
    visitor.down_s = began_s, on_floor_s
    return now - on_floor_s + ROUNDING_S < _LANDING_S


def has_left_bed(visitors: Visitors, visitor: Visitor, at: AtBed, has_fallen: bool, confirm_s: float) -> bool:
    now, occupants = visitor.seen_s, visitors.occupants_of(at.bed)
    unseen = [other for other in occupants if now - other.seen_s >= _IN_SIGHT_S]
    if at.bed in visitor.beds:
        # An occupant's stay is the time that they have been out of the bed.
        leaves = stay_s(visitor, at.bed, at.share < _OUT_OF_BED) >= confirm_s or has_fallen
    else:
        # The occupant's track can stay on the bedding, while they turn up on the floor under a new one.
        from_nowhere = visitor.down_s is not None and visitor.down_s[0] - visitor.first_s < _LANDING_S
        leaves = has_fallen and from_nowhere and at.beside and bool(occupants) and at.bed not in visitor.exits
        if not has_fallen and _has_settled(visitor, at, occupants, any_in_sight=len(unseen) < len(occupants)):
            _vacate(at.bed, unseen)
            del visitor.stays[at.bed]
            visitor.beds[at.bed] = now
    if leaves:
        _vacate(at.bed, [visitor, *unseen])
        visitor.exits[at.bed] = now
    return now - visitor.exits.get(at.bed, -math.inf) <= EXIT_SHOWN_S


def _has_settled(visitor: Visitor, at: AtBed, occupants: Sequence[Visitor], any_in_sight: bool) -> bool:
    since_s = visitor.stays[at.bed][0] if at.bed in visitor.stays else visitor.seen_s
    if since_s - visitor.first_s >= _FOUND_IN_BED_S:
        least_share, needed_s = _WHOLLY_IN_BED, _JOINED_IN_BED_S if occupants else _GOT_INTO_BED_S
    elif any_in_sight:
        least_share, needed_s = _WHOLLY_IN_BED, _FOUND_IN_BED_S
    else:
        least_share, needed_s = _OUT_OF_BED, 0 if at.share >= _WHOLLY_IN_BED else _FOUND_IN_BED_S
    return stay_s(visitor, at.bed, at.share >= least_share) >= needed_s and at.share >= IN_BED


def _vacate(bed: str, occupants: Sequence[Visitor]) -> None:
    for occupant in occupants:
        occupant.beds.pop(bed, None)
        occupant.stays.pop(bed, None)
