"""Make training tracks look as if other cameras and other pose estimators had produced them."""

import numpy as np

from bipoco.tracks.skeleton import JOINT_COUNT, MIRRORED, TORSO
from bipoco.training.clips import Clips, Dice, turn

_JOINTS = np.arange(JOINT_COUNT)
_SWAPS = np.array([MIRRORED, np.where(_JOINTS >= 13, MIRRORED, _JOINTS)])
"""Left for right: the whole body, or only the legs."""

_HIDDEN = np.array(
    [
        _JOINTS >= 0,
        _JOINTS >= 11,
        _JOINTS >= 13,
        _JOINTS >= 15,
        _JOINTS < 5,
        (_JOINTS >= 7) & (_JOINTS < 11),
        ~np.isin(_JOINTS, TORSO),
        (_JOINTS >= 7) & (_JOINTS % 2 == 0),
    ]
)
"""No pose at all; cut at the waist, thighs or shins; no head; no arms; only the torso; one side."""

_FOREARMS = slice(7, 11)
_LOOSENESS = np.array([0.7] * 7 + [1.0, 1.0, 1.5, 1.5, 0.6, 0.6, 1.0, 1.0, 1.5, 1.5], np.float32)
"""Wrists and ankles jitter most."""


def augment(clips: Clips, rng: np.random.Generator) -> Clips:
    """Alters `clips` in place, and returns them."""
    dice = Dice(rng, len(clips))
    _estimate_sparsely(clips, dice)
    _hide_joints(clips, dice)
    _disturb_path(clips, dice)
    _change_camera(clips, dice)
    return clips


def _hide_joints(clips: Clips, dice: Dice) -> None:
    stretch = dice.chance(0.7) | (clips.frames * dice.sign() > dice.whole(-8, 8))
    hidden = _HIDDEN[dice.whole(0, len(_HIDDEN) - 1)] | dice.chance(0.3)[..., None]
    clips.seen &= ~(hidden & (dice.chance(0.5) & stretch)[..., None])
    clips.seen[..., _FOREARMS] &= ~dice.chance(0.1)[..., None]
    clips.present &= ~(dice.chance(0.15) & (clips.frames * dice.sign() > dice.whole(0, 9)))


def _estimate_sparsely(clips: Clips, dice: Dice) -> None:
    """Half the clips get a noisy, sometimes swapped or wrong pose every few frames, interpolated or held."""
    rows = np.flatnonzero(dice.chance(0.5))
    dice = Dice(dice.rng, len(rows))
    pose, seen = clips.pose[rows], clips.seen[rows]
    count, width = pose.shape[:2]

    # On small people, estimators understate the swing of the limbs.
    average = (pose * seen).sum(axis=1, keepdims=True) / seen.sum(1, np.float32, keepdims=True).clip(min=1)
    pose -= (pose - average) * (dice.between(0, 0.7) * dice.chance(0.4))[..., None]
    guessed = dice.rng.random((count, width)) < 0.5 * dice.chance(0.3)
    pose[guessed, _FOREARMS] += 0.14 * dice.noise((int(guessed.sum()), 4))

    swapped = np.nonzero(dice.rng.random((count, width)) < 0.3 * dice.chance(0.4))
    order = _SWAPS[dice.rng.integers(len(_SWAPS), size=len(swapped[0]))]
    pose[swapped] = np.take_along_axis(pose[swapped], order, axis=1)
    seen[swapped] = np.take_along_axis(seen[swapped], order, axis=1)
    wrong = np.nonzero(dice.rng.random((count, width)) < 0.2 * dice.chance(0.2))
    wrong_count = len(wrong[0])
    pose[wrong] *= 1 + 0.25 * dice.noise((wrong_count, 1))
    pose[wrong] += 0.05 * (dice.noise((wrong_count, 1)) + dice.noise((wrong_count, JOINT_COUNT)))
    pose += dice.noise(pose.shape) * (dice.between(0, 0.17)[..., None] ** 2 * _LOOSENESS)

    spacing = np.where(dice.chance(0.08), dice.whole(8, 25), dice.whole(2, 5))
    since_key = (np.arange(width) + dice.whole(0, 24)) % spacing
    key = np.arange(width) - since_key
    clip = np.arange(count)[:, None]
    before, after = (clip, key.clip(min=0)), (clip, (key + spacing).clip(max=width - 1))
    share = (since_key / spacing).astype(np.float32)[..., None]
    clips.pose[rows] = pose[before] + share * (pose[after] - pose[before])
    clips.seen[rows] = seen[before] & seen[after]
    held = rows[dice.chance(0.08)[:, 0]]
    clips.pose[held] = clips.pose[held, clips.middle, None]
    clips.seen[held] = clips.seen[held, clips.middle, None]
    # The root is the middle of the torso, so it carries the torso's share of the noise.
    torso = clips.pose[rows][..., TORSO]
    shift = torso.mean(axis=-1) * clips.seen[rows][..., TORSO].all(axis=-1)
    clips.root[rows] += shift
    clips.pose[rows] -= shift[..., None]


def _disturb_path(clips: Clips, dice: Dice) -> None:
    """A shaking camera, and a track that jumps to a neighbour."""
    clips.root += dice.noise(clips.root.shape) * dice.between(0, 0.03) * dice.chance(0.1)
    switched = ((clips.frames - dice.whole(-12, 12)) / dice.whole(1, 4)).clip(0, 1)
    clips.root += switched * dice.noise((len(clips), 1)) * dice.between(0, 0.3) * dice.chance(0.06)


def _change_camera(clips: Clips, dice: Dice) -> None:
    mirrored = dice.chance(0.5)[:, 0]
    clips.root[mirrored] = -clips.root[mirrored].conj()
    clips.pose[mirrored] = -clips.pose[mirrored][..., MIRRORED].conj()
    clips.seen[mirrored] = clips.seen[mirrored][..., MIRRORED]
    # The size stands for errors in the estimated height.
    view = turn(dice.between(-0.1, 0.1)) * dice.between(0.85, 1.15)
    clips.root *= view
    clips.pose *= view[..., None]
