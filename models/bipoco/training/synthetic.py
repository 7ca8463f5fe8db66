"""Make unusual motion out of normal tracks. No anomalous footage is needed, or used."""

from collections.abc import Callable

import numpy as np

from bipoco.arrays import Bools, Floats
from bipoco.scoring.recipe import Motion
from bipoco.tracks.body import BELOW_ROOT
from bipoco.tracks.resample import RATE_HZ
from bipoco.tracks.skeleton import ANKLES, HIPS, KNEES, TORSO
from bipoco.training.clips import Clips, Dice, Points, turn

_UPPER_BODY = list(range(HIPS[0]))
_LEGS = KNEES + ANKLES
_ARMS = ([5, 7, 9], [6, 8, 10])
_ELBOWS_AND_WRISTS = [7, 8, 9, 10]
_LEG_CHAINS = ([11, 13, 15], [12, 14, 16])
_HIP, _FOOT = 1j * BELOW_ROOT[HIPS[0]], 1j * BELOW_ROOT[ANKLES[0]]


def _run(clips: Clips, dice: Dice) -> None:
    """These clips are walks played two or three times as fast; add a runner's lean, bounce and arms."""
    clips.root *= dice.between(0.85, 1.3)
    heading = _heading(clips)
    _swing(clips, _UPPER_BODY, _HIP, heading.real * dice.between(0, 0.3))
    clips.root += 1j * dice.between(0, 0.025) * _wave(clips, dice, 2.3, 3.2)
    bend = -heading.real * dice.between(0, 1.6)
    for _, elbow, wrist in _ARMS:
        _swing(clips, [wrist], clips.pose[..., elbow], bend)


def _ride(clips: Clips, dice: Dice) -> None:
    """Gliding with stiff legs, either standing or seated and pedalling."""
    heading = _heading(clips)
    held = clips.pose[:, clips.middle, None]
    clips.pose[:] = held + (clips.pose - held) * dice.between(0, 0.5)[..., None]
    clips.seen &= clips.seen[:, clips.middle, None]
    seated = dice.chance(0.5)
    _swing(clips, _UPPER_BODY, _HIP, heading.real * dice.between(0, 0.5) * seated)
    pedal = _wave(clips, dice, 0.6, 1.4) * dice.between(0, 0.35)
    for side, (hip, knee, ankle) in zip((1, -1), _LEG_CHAINS, strict=True):
        lift = (dice.between(0.6, 1.0) + side * pedal) * seated
        for joint, angle in ((knee, lift), (ankle, 0 * lift)):
            parent = clips.pose[..., hip if joint == knee else knee]
            bone = 0.23 * (heading.real * np.sin(angle) + 1j * np.cos(angle))
            clips.pose[..., joint] = np.where(seated, parent + bone, clips.pose[..., joint])
    own_velocity = _velocity(clips)
    speed = np.maximum(np.abs(own_velocity) * dice.between(1.6, 4.5), dice.between(0.6, 1.4) / RATE_HZ)
    wobble = clips.root - own_velocity * clips.frames
    clips.root[:] = wobble * dice.between(0, 1) + heading * speed * clips.frames


def _fall(clips: Clips, dice: Dice) -> None:
    """Toppling about the feet, across the picture or partly along the line of sight, or lying there."""
    progress = _ramp(clips, dice.between(-20, 4), dice.between(10, 30))
    angle, across = progress * dice.between(1.1, 1.8), dice.sign() * np.sin(dice.between(0.3, 1.57))
    clips.root *= 1 - 0.8 * progress
    upright = np.cos(angle) + 1j * np.sin(angle) * across
    from_feet = clips.pose - _FOOT
    width = (upright / np.abs(upright))[..., None]
    clips.pose[:] = _FOOT + from_feet.real * width + 1j * from_feet.imag * upright[..., None]
    slide = dice.between(0, 0.7) * _FOOT.imag * np.sin(angle) * across
    clips.root -= slide
    _swing(clips, _LEGS, clips.pose[..., HIPS].mean(-1), dice.between(-0.7, 0.7) * progress)
    _recentre(clips, _FOOT * (1 - upright))


def _bend(clips: Clips, dice: Dice) -> None:
    """Stooping or crouching to the ground, or coming up again."""
    progress = _ramp(clips, dice.between(-12, 2), dice.between(8, 20))
    progress = np.where(dice.chance(0.5), progress, progress[:, ::-1])
    clips.root *= dice.between(0, 0.7)
    angle, across = progress * dice.between(0.9, 1.8), dice.between(-1, 1)
    trunk = np.cos(angle) + 1j * np.sin(angle) * across
    shoulders = (_HIP + (-2 * _HIP) * trunk) + _HIP
    clips.pose[..., :5] += (shoulders - 0.12j * (trunk - 1))[..., None]
    clips.pose[..., 5 : HIPS[0]] += shoulders[..., None]
    sink = 1j * progress * dice.between(0, 0.3)
    clips.pose[..., : KNEES[0]] += sink[..., None]
    clips.pose[..., KNEES] += (sink * (0.5 - 0.6j * across))[..., None]
    _recentre(clips, shoulders / 2 + sink)


def _flail(clips: Clips, dice: Dice) -> None:
    """Throwing, hitting or kicking: limbs swing fast and wide."""
    clips.root *= dice.between(0, 1)
    first = dice.chance(0.5)
    for active, (shoulder, elbow, wrist) in zip((first, ~first), _ARMS, strict=True):
        active = active | dice.chance(0.6)
        raised = dice.between(1.0, 2.0) + dice.between(0.7, 1.4) * _wave(clips, dice, 0.6, 2.0)
        angle = dice.sign() * raised * active
        flex = dice.between(-1, 1) + dice.between(0, 1.2) * _wave(clips, dice, 0.8, 2.0)
        for joint, parent, extra in ((elbow, shoulder, 0), (wrist, elbow, flex)):
            placed = clips.pose[..., parent] + 0.16j * turn(angle + extra)
            clips.pose[..., joint] = np.where(active, placed, clips.pose[..., joint])
            clips.seen[..., joint] = np.where(active, clips.seen[..., shoulder], clips.seen[..., joint])
    hip, knee, ankle = _LEG_CHAINS[0]
    kick = _wave(clips, dice, 0.7, 1.5).clip(min=0) * dice.between(-1.4, 1.4) * dice.chance(0.25)
    _swing(clips, [knee, ankle], clips.pose[..., hip], kick)
    _swing(clips, _UPPER_BODY, _HIP, dice.between(0.05, 0.35) * _wave(clips, dice, 0.6, 1.5))
    _recentre(clips, 0 * clips.root)


def _jump(clips: Clips, dice: Dice) -> None:
    """Leaping, or lunging to and fro."""
    leaping = dice.chance(0.6)
    leap = -1j * _wave(clips, dice, 0.9, 2.0).clip(min=-0.3) * dice.between(0.1, 0.35)
    lunge = _wave(clips, dice, 0.5, 1.2) * dice.between(0.15, 0.4) * turn(dice.between(-0.4, 0.4))
    clips.root += np.where(leaping, leap, lunge)
    _swing(clips, _UPPER_BODY, _HIP, (lunge.real * dice.between(-1.5, 1.5) * ~leaping))


SYNTHESISERS: dict[Motion, Callable[[Clips, Dice], None]] = {
    Motion.RUNNING: _run,
    Motion.RIDING: _ride,
    Motion.FALLING: _fall,
    Motion.BENDING: _bend,
    Motion.FLAILING: _flail,
    Motion.JUMPING: _jump,
}
"""Each alters its clips in place."""


def visibility(clips: Clips) -> dict[Motion, Bools]:
    """For each kind, which clips would still show it after augmentation.

    Training on the rest would teach that a person without a pose might be doing anything.
    """
    seen = clips.seen & clips.present[..., None]
    posed = seen[..., TORSO].all(axis=-1).mean(axis=1) > 0.4
    lasting = clips.present.mean(axis=1) > 0.7
    velocity = _velocity(clips)[:, 0] * RATE_HZ
    arm_steps = np.abs(np.diff(clips.pose[..., _ELBOWS_AND_WRISTS], axis=1))
    arm_travel = (arm_steps * (seen[:, 1:] & seen[:, :-1])[..., _ELBOWS_AND_WRISTS]).sum(axis=1)
    return {
        Motion.RUNNING: np.ones(len(clips), bool),
        Motion.RIDING: (seen[..., _LEGS].mean(axis=(1, 2)) > 0.5) | (np.abs(velocity) > 1.1),
        Motion.FALLING: posed | (lasting & (velocity.imag > 0.3)),
        Motion.BENDING: posed,
        Motion.FLAILING: arm_travel.max(axis=-1) > 0.6,
        Motion.JUMPING: lasting,
    }


def _velocity(clips: Clips) -> Points:
    """(B, 1), in body heights a frame."""
    steps = clips.present[:, 1:] & clips.present[:, :-1]
    total = (np.diff(clips.root) * steps).sum(axis=1, keepdims=True)
    velocity: Points = total / steps.sum(axis=1, keepdims=True).clip(min=1)
    return velocity


def _heading(clips: Clips) -> Points:
    return turn(np.angle(_velocity(clips)))


def _wave(clips: Clips, dice: Dice, low_hz: float, high_hz: float) -> Floats:
    wave: Floats = np.sin(
        2 * np.pi * (clips.frames * dice.between(low_hz, high_hz) / RATE_HZ + dice.between(0, 1))
    )
    return wave


def _ramp(clips: Clips, middle: Floats, duration: Floats) -> Floats:
    """A smooth rise from 0 to 1."""
    ramp: Floats = (1 + np.sin(np.pi * ((clips.frames - middle) / duration).clip(-0.5, 0.5))) / 2
    return ramp


def _swing(clips: Clips, joints: list[int], pivot: Points, angle: Floats) -> None:
    pivot = np.asarray(pivot)[..., None]
    clips.pose[..., joints] = pivot + (clips.pose[..., joints] - pivot) * turn(angle)[..., None]


def _recentre(clips: Clips, expected: Points) -> None:
    """Move the root back to the middle of the torso, or to `expected` where that isn't all seen."""
    shift = np.where(clips.seen[..., TORSO].all(axis=-1), clips.pose[..., TORSO].mean(axis=-1), expected)
    clips.root += shift
    clips.pose -= shift[..., None]
