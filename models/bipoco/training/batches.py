"""Draw training batches from a pose table."""

import numpy as np
import torch
from torch import Tensor

from bipoco.arrays import Ints
from bipoco.errors import InputError
from bipoco.scoring.recipe import MOTION_OFFSETS, Motion
from bipoco.tracks.resample import RATE_HZ
from bipoco.tracks.skeleton import ROOT
from bipoco.tracks.windows import PoseTable, Windows
from bipoco.training.augment import augment
from bipoco.training.clips import Clips, Dice
from bipoco.training.synthetic import SYNTHESISERS, visibility

MIN_WALKING_S = 10
_WALKING_SPEED = 0.2
"""Body heights a second."""


class Batches:
    """Augmented windows for the default recipe."""

    def __init__(self, table: PoseTable, rng: np.random.Generator) -> None:
        self._table, self._rng = table, rng
        self._anchors = table.anchors(before=3, after=3)
        long = table.anchors(before=RATE_HZ, after=RATE_HZ)
        travel_px = table.points[long + RATE_HZ, ROOT] - table.points[long - RATE_HZ, ROOT]
        self._walkers = long[np.linalg.norm(travel_px, axis=-1) > 2 * _WALKING_SPEED * table.height_px[long]]
        if len(self._walkers) < MIN_WALKING_S * RATE_HZ:
            raise InputError(
                f"Too little to train on: {len(self._walkers) / RATE_HZ:.0f} s of people walking, "
                f"and at least {MIN_WALKING_S} s are needed. Add footage; many minutes are better."
            )

    def normal(self, count: int, offsets: Ints) -> Windows:
        reach = int(np.abs(offsets).max())
        return augment(self._draw(self._anchors, count, reach), self._rng).to_windows(offsets + reach)

    def contrasted(self, count: int) -> tuple[Windows, Ints]:
        """`count` real windows with label 0, and up to as many made-up ones, labelled by kind from 1."""
        reach, each = int(MOTION_OFFSETS.max()), max(1, count // len(Motion))
        parts = [self._draw(self._anchors, count, reach)]
        for kind in Motion:
            dice = Dice(self._rng, each)
            anchors = self._walkers if kind in (Motion.RUNNING, Motion.RIDING) else self._anchors
            parts.append(self._draw(anchors, each, reach, dice.whole(2, 3) if kind is Motion.RUNNING else 1))
            SYNTHESISERS[kind](parts[-1], dice)
        labels = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        clips = augment(Clips.concatenate(parts), self._rng)
        visible = visibility(clips)
        kept = np.choose(labels, [True, *(visible[kind] for kind in Motion)])
        windows = clips.to_windows(MOTION_OFFSETS + reach)
        return Windows(windows.points[kept], windows.confidence[kept]), labels[kept]

    def _draw(self, anchors: Ints, count: int, reach: int, tempo: Ints | int = 1) -> Clips:
        offsets = np.arange(-reach, reach + 1) * tempo
        return Clips.from_windows(self._table.body_windows(self._rng.choice(anchors, count), offsets))


def to_tensors(windows: Windows, device: torch.device) -> tuple[Tensor, Tensor]:
    return torch.from_numpy(windows.points).to(device), torch.from_numpy(windows.confidence).to(device)
