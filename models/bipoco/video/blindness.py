"""Notice a camera that sends frames but shows nothing: it is frozen, covered or turned away."""

from collections import deque
from enum import StrEnum

import cv2
import numpy as np

from bipoco.arrays import Image
from bipoco.tracks.view import OTHER_VIEW, VIEW_SIZE, ViewSampler, view_likeness
from bipoco.video.frame import Frame

_SAMPLE_EVERY_S = 0.9
_SAMPLES_KEPT = 5
"""Their median has less noise, and no passer-by."""

_LONGEST_STEP_S = 2.0
"""A pause in the footage doesn't count as time."""

_NO_DETAIL = 0.18
"""Grey levels. A bare floor in a tenth of its usual light has more."""

_LITTLE_DETAIL = 1.5
"""An unknown view with less is a cloth or a hand, and not another part of the room."""

_BLURRED = 0.19
"""Fine detail over coarse. A changed view with less is seen through paint, grease or tape."""

_STEADY_VIEW = 0.7
_RELEARN_EVERY_S = 3600

_FROZEN_SHARE = 0.15
"""Of the pixels that may differ between key frames of one picture. With a sensor's noise, over a third do."""

_KEYS_KEPT = 4
"""An encoder that changes its quality makes some of those key frames differ too."""

_UNSATURATED = (24, 232)
_MOVED_LEVELS, _MOVED_SHARE = 12, 0.004


class Blindness(StrEnum):
    FROZEN = "frozen"
    COVERED = "covered"
    TURNED = "turned"


DESCRIPTIONS = {
    Blindness.FROZEN: "The picture is frozen",
    Blindness.COVERED: "The camera is covered, or the scene is too dark",
    Blindness.TURNED: "The camera has been turned to another view",
}


class ViewMonitor:
    """Give it all of a camera's frames. `view` is the one that the camera should have, or else its first.

    `fault` is what is wrong with the latest picture, and `fault_s` how long that has lasted. One that
    is given has lasted since an earlier watch.
    `moving_fps` is the frame rate while something last moved. A smart codec sends far fewer in between.
    `highest_fps` is that of the fullest second so far.
    """

    def __init__(self, view: list[float] | None = None, fault: Blindness | None = None) -> None:
        self.view = view
        self.fault, self.fault_s = fault, np.inf if fault else 0.0
        self.highest_fps = 0.0
        self._samples = deque[Image](maxlen=_SAMPLES_KEPT)
        self._moving_rates = deque[float](maxlen=_SAMPLES_KEPT)
        self._sampled_s, self._frames = -np.inf, 0
        self._view_age_s = 0.0
        self._keys = deque[Image](maxlen=_KEYS_KEPT)
        self._keys_repeated = deque([fault is Blindness.FROZEN], maxlen=_KEYS_KEPT)
        self._key_s = -np.inf

    @property
    def moving_fps(self) -> float | None:
        rates = list(self._moving_rates)
        return max(rates) if len(rates) == _SAMPLES_KEPT else None

    def watch(self, frame: Frame) -> None:
        self._frames += 1
        if frame.is_key and abs(frame.time_s - self._key_s) >= _SAMPLE_EVERY_S:
            self._compare_key_frames(frame)
        step_s = frame.time_s - self._sampled_s
        if 0 <= step_s < _SAMPLE_EVERY_S:
            return
        sample = frame.gray(*VIEW_SIZE)
        moved = np.mean(cv2.absdiff(sample, self._samples[-1]) > _MOVED_LEVELS) if self._samples else 0
        self.highest_fps = max(self.highest_fps, self._frames / step_s)
        if moved > _MOVED_SHARE and step_s > 0:
            self._moving_rates.append(self._frames / step_s)
        if moved > _MOVED_SHARE:
            self._keys.clear()
            self._keys_repeated.clear()
        self._samples.append(sample)
        self._sampled_s, self._frames = frame.time_s, 0
        step_s = min(max(step_s, 0), _LONGEST_STEP_S)
        self._view_age_s += step_s
        fault = self._judge_view() or (Blindness.FROZEN if any(self._keys_repeated) else None)
        self.fault_s = self.fault_s + step_s if fault and self.fault else 0.0
        self.fault = fault

    def _compare_key_frames(self, frame: Frame) -> None:
        """Other frames of a still room may be exact copies, but each key frame holds the sensor's noise."""
        pixels, self._key_s = frame.some_pixels(), frame.time_s
        noisy = (pixels > _UNSATURATED[0]) & (pixels < _UNSATURATED[1])
        differing = [np.sum((each != pixels) & noisy) for each in self._keys if each.shape == pixels.shape]
        self._keys_repeated.append(bool(min(differing, default=np.inf) < _FROZEN_SHARE * noisy.sum()))
        self._keys.append(pixels)

    def _judge_view(self) -> Blindness | None:
        scene = np.sort(self._samples, axis=0)[len(self._samples) // 2]
        detail = _contrast(scene, 1, 3, 0.7)
        sampler = ViewSampler()
        sampler.add(0, scene)
        if detail < _NO_DETAIL or (view := sampler.view()) is None:
            return Blindness.COVERED
        if self.view is None:
            self.view = view if len(self._samples) == _SAMPLES_KEPT and detail > _LITTLE_DETAIL else None
            return None
        likeness = view_likeness(self.view, view)
        if likeness < _STEADY_VIEW and _contrast(scene, 0.7, 1.5, 0.8) < _BLURRED * _contrast(
            scene, 3, 6, 0.8
        ):
            return Blindness.COVERED
        if likeness < OTHER_VIEW:
            return Blindness.TURNED if detail > _LITTLE_DETAIL else Blindness.COVERED
        if (
            likeness > _STEADY_VIEW and self._view_age_s > _RELEARN_EVERY_S
        ):  # Furniture moves over the months.
            self.view, self._view_age_s = view, 0.0
        return None


def _contrast(scene: Image, finest_px: float, coarsest_px: float, share: float) -> float:
    """The grey levels, in details of those sizes, that this share of the picture stays under."""
    fine, coarse = (cv2.GaussianBlur(scene.astype(np.float32), (0, 0), px) for px in (finest_px, coarsest_px))
    return float(np.quantile(np.abs(fine - coarse), share))
