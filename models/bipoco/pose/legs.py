"""Group sightings into legs, the unbroken parts of tracks, and drop the ends that can't be trusted."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from bipoco.arrays import Floats
from bipoco.pose.boxes import centre, longer_side
from bipoco.pose.sighting import Sighting

LONGEST_TAIL_S = 0.6
LONGEST_BRIDGE_S = 1.0
BRIDGE_STEP_S = 0.1
STEADY_SHARE = 0.4


def group_legs(sightings: Iterable[Sighting]) -> list[list[Sighting]]:
    legs = defaultdict(list)
    for sighting in sightings:
        legs[sighting.track_id, sighting.leg].append(sighting)
    joined: list[list[Sighting]] = []
    for _, leg in sorted(legs.items()):
        part = _trusted_part(leg)
        if part and joined and _carries_on(joined[-1], part):
            joined[-1] += _bridged(joined[-1][-1], part)
        elif part:
            joined.append(part)
    return joined


def _carries_on(before: list[Sighting], after: list[Sighting]) -> bool:
    """Whether someone came out from behind a pillar just where their motion on both sides says they would."""
    last, first = before[-1], after[0]
    gap_s = first.time_s - last.time_s
    if (
        last.track_id != first.track_id
        or min(len(before), len(after)) < 3
        or not 0 < gap_s < LONGEST_BRIDGE_S
    ):
        return False
    across = (centre(first.box) - centre(last.box)) / gap_s
    sides = _velocity(before[-6:][0], last), _velocity(first, after[:6][-1])
    return all(_is_steady(side, across, last) for side in sides)


def _bridged(last: Sighting, after: list[Sighting]) -> list[Sighting]:
    """Sightings across a gap, then the leg after it."""
    first = after[0]
    shift, gap_s = centre(first.box) - centre(last.box), first.time_s - last.time_s
    between = [
        replace(
            last,
            time_s=last.time_s + share * gap_s,
            box=last.box + share * (first.box - last.box),
            travelled=last.travelled + share * shift,
            riding=np.nan,
            pose=None,
        )
        for share in np.linspace(0, 1, int(gap_s / BRIDGE_STEP_S) + 2)[1:-1]
    ]
    carried = last.travelled + shift - first.travelled
    return between + [replace(sighting, travelled=sighting.travelled + carried) for sighting in after]


def _trusted_part(leg: list[Sighting]) -> list[Sighting]:
    """Beyond the last confirmed sighting a follower may drift off, and would seem to run."""
    confirmed = [index for index, each in enumerate(leg) if each.certain or each.pose is not None]
    if not confirmed:
        return []
    first, last = confirmed[0], confirmed[-1]
    core = leg[first : last + 1]
    before, after = (
        _steady_count(core[:6][::-1], leg[:first][::-1]),
        _steady_count(core[-6:], leg[last + 1 :]),
    )
    return leg[first - before : last + 1 + after]


def _steady_count(confirmed: list[Sighting], tail: list[Sighting]) -> int:
    """How many sightings of a tail only carry on the confirmed motion, and so can't raise an alarm of their own."""
    if len(confirmed) < 3:
        return 0
    end, velocity = confirmed[-1], _velocity(confirmed[0], confirmed[-1])
    for count, (earlier, later) in enumerate(pairwise([end, *tail])):
        if abs(later.time_s - end.time_s) > LONGEST_TAIL_S or not _is_steady(
            velocity, _velocity(earlier, later), end
        ):
            return count
    return len(tail)


def _is_steady(velocity: Floats, other: Floats, person: Sighting) -> bool:
    speed = max(float(np.hypot(*velocity)), longer_side(person.box) / 2)
    return bool(np.hypot(*(other - velocity)) < STEADY_SHARE * speed)


def _velocity(first: Sighting, second: Sighting) -> Floats:
    return (second.travelled - first.travelled) / (second.time_s - first.time_s)
