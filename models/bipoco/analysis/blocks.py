"""Cut the stream of sightings into blocks with some context, so that memory doesn't grow with the clip."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from bipoco.arrays import Floats
from bipoco.pose.legs import group_legs
from bipoco.pose.sighting import Sighting
from bipoco.pose.stage import Stretch

BLOCK_S = 30.0


@dataclass(frozen=True)
class Block:
    """Consecutive frames, and the legs of the people in them, reaching a little beyond both ends."""

    first_frame: int
    frame_times_s: Floats
    legs: list[list[Sighting]]


def cut_blocks(
    stretches: Iterable[Stretch], picture_size: tuple[int, int], context_s: float, block_s: float = BLOCK_S
) -> Iterator[Block]:
    first_frame = 0
    times_s: list[float] = []
    sightings: list[Sighting] = []
    for stretch in stretches:
        times_s += stretch.frame_times_s
        sightings += stretch.sightings
        if times_s[-1] - times_s[0] > block_s + context_s:
            count = int(np.searchsorted(times_s, times_s[-1] - context_s))
            yield Block(first_frame, np.array(times_s[:count]), group_legs(sightings, picture_size))
            first_frame, times_s = first_frame + count, times_s[count:]
            sightings = [sighting for sighting in sightings if sighting.time_s >= times_s[0] - context_s]
    if times_s:
        yield Block(first_frame, np.array(times_s), group_legs(sightings, picture_size))
