"""Group sightings into legs, the unbroken parts of tracks, and drop the ends that can't be trusted."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from bipoco.arrays import Floats
from bipoco.boxes import centre, longer_side, moved, share_inside
from bipoco.pose.sighting import Sighting

LONGEST_TAIL_S = 0.6
LONGEST_BRIDGE_S = 1.0
BRIDGE_STEP_S = 0.1
STEADY_SHARE = 0.4

MOMENTUM_S = 0.65
MOMENTUM_SPEED = 1.4
"""In body sizes a second: faster than anyone walks."""


def group_legs(sightings: Iterable[Sighting], picture_size: tuple[int, int]) -> list[list[Sighting]]:
    bounds = np.array([0.0, 0.0, *picture_size])
    people: defaultdict[int, defaultdict[int, list[Sighting]]] = defaultdict(lambda: defaultdict(list))
    for sighting in sightings:
        people[sighting.track_id][sighting.leg].append(sighting)
    return [leg for _, legs in sorted(people.items()) for leg in _tidy_legs(legs.values(), bounds)]


def _tidy_legs(legs: Iterable[list[Sighting]], bounds: Floats) -> list[list[Sighting]]:
    """One person's legs, in time order. They must not come to overlap."""
    joined: list[list[Sighting]] = []
    for part in filter(None, map(_trusted_part, legs)):
        if joined and _carries_on(joined[-1], part):
            joined[-1] += _bridged(joined[-1][-1], part)
        else:
            joined.append(part)
    for index, leg in enumerate(joined):
        earliest_s = joined[index - 1][-1].time_s if index else -np.inf
        latest_s = joined[index + 1][0].time_s if index + 1 < len(joined) else np.inf
        joined[index] = _with_momentum(leg, bounds, earliest_s, latest_s)
    return joined


def _carries_on(before: list[Sighting], after: list[Sighting]) -> bool:
    """Whether someone came out from behind a pillar just where their motion on both sides says they would."""
    last, first = before[-1], after[0]
    gap_s = first.time_s - last.time_s
    if min(len(before), len(after)) < 3 or not 0 < gap_s < LONGEST_BRIDGE_S:
        return False
    across = (centre(first.box) - centre(last.box)) / gap_s
    sides = _velocity(before[-6:][0], last), _velocity(first, after[:6][-1])
    return all(_is_steady(side, across, last) for side in sides)


def _bridged(last: Sighting, after: list[Sighting]) -> list[Sighting]:
    """Sightings across a gap, then the leg after it."""
    first = after[0]
    shift, gap_s = centre(first.box) - centre(last.box), first.time_s - last.time_s
    between = [
        _unseen(last, share * gap_s, share * shift)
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
    """How many sightings of a tail only carry on the confirmed motion, and so can raise no new alarm."""
    if len(confirmed) < 3:
        return 0
    end, velocity = confirmed[-1], _velocity(confirmed[0], confirmed[-1])
    for count, (earlier, later) in enumerate(pairwise([end, *tail])):
        if abs(later.time_s - end.time_s) > LONGEST_TAIL_S or not _is_steady(
            velocity, _velocity(earlier, later), end
        ):
            return count
    return len(tail)


def _with_momentum(leg: list[Sighting], bounds: Floats, earliest_s: float, latest_s: float) -> list[Sighting]:
    """Someone fast doesn't vanish at once: carry them on at both ends, while they are in the picture."""
    if len(leg) < 5:
        return leg
    ends = []
    for end, inner, direction in ((leg[0], leg[:6][-1], -1), (leg[-1], leg[-6:][0], 1)):
        velocity = _velocity(inner, end)
        fast = np.hypot(*velocity) > MOMENTUM_SPEED * longer_side(end.box)
        offsets_s = direction * np.arange(BRIDGE_STEP_S, MOMENTUM_S * fast, BRIDGE_STEP_S)
        unseen = (_unseen(end, offset_s, offset_s * velocity) for offset_s in offsets_s)
        ends.append(
            [s for s in unseen if earliest_s < s.time_s < latest_s and share_inside(s.box, bounds) > 0]
        )
    return ends[0][::-1] + leg + ends[1]


def _unseen(known: Sighting, later_s: float, shift: Floats) -> Sighting:
    box, travelled = moved(known.box, shift), known.travelled + shift
    return replace(
        known,
        time_s=known.time_s + later_s,
        box=box,
        travelled=travelled,
        riding=np.nan,
        pose=None,
        hidden=True,
    )


def _is_steady(velocity: Floats, other: Floats, person: Sighting) -> bool:
    speed = max(float(np.hypot(*velocity)), float(np.hypot(*other)), longer_side(person.box) / 2)
    return bool(np.hypot(*(other - velocity)) < STEADY_SHARE * speed)


def _velocity(first: Sighting, second: Sighting) -> Floats:
    return (second.travelled - first.travelled) / (second.time_s - first.time_s)
