"""The ways in which the paper's recipe differs from ours, so that each can be tried alone."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import torch

from bipoco.evaluation.datasets import LabelledClip
from bipoco.scoring.recipe import Recipe
from bipoco.tracks.body import find_root
from bipoco.tracks.resample import RATE_HZ
from bipoco.tracks.track import Track
from bipoco.training.network import LATENT_SIZE, Bipoco, Gaussian
from bipoco.training.paper_model import PaperModel

UNSEEN = 1e-6
"""A confidence that weighs nothing in an error, and still keeps a gap from being bridged."""


def unchanged(track: Track) -> Track:
    return track


@dataclass(frozen=True)
class Difference:
    recipe: dict = field(default_factory=dict)
    model_type: type[PaperModel] = PaperModel
    track: Callable[[Track], Track] = unchanged

    @property
    def alters_tracks(self) -> bool:
        return self.track is not unchanged

    def test_clip(self, clip: LabelledClip) -> LabelledClip:
        return replace(clip, tracks=[self.track(track) for track in clip.tracks])


class SampledLatent(PaperModel):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__(recipe)
        self.network.prior.register_forward_hook(self._sample)

    def _sample(self, module, inputs, output: torch.Tensor) -> torch.Tensor:
        prior = Gaussian(*output.split(LATENT_SIZE, dim=-1))
        return output if self.training else torch.cat([prior.sample(), prior.log_variance], dim=-1)


class PrintedDivergence(PaperModel):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__(recipe)
        self.network.divergence = lambda recognition, prior: Bipoco.divergence(prior, recognition)


def _filled(track: Track) -> Track:
    """A missing joint keeps its place on the body, between where it was last and is next seen."""
    track = track[track.confidence.any(axis=1)]
    root = find_root(track)[:, None]
    on_body, confidence = track.joints - root, track.confidence.copy()
    for joint in np.flatnonzero(track.confidence.any(axis=0)):
        seen, confidence[:, joint] = track.confidence[:, joint] > 0, 1
        for axis in (0, 1):
            on_body[:, joint, axis] = np.interp(track.time_s, track.time_s[seen], on_body[seen, joint, axis])
    return replace(track, joints=on_body + root, confidence=confidence)


def _weighed_by_confidence(track: Track) -> Track:
    """The network sees a guess for each missing joint, and only the error leaves it out."""
    filled = _filled(track)
    seen = track.confidence[track.confidence.any(axis=1)]
    return replace(filled, confidence=np.maximum(seen, UNSEEN * filled.confidence))


def _later(track: Track) -> Track:
    """At timescale 3, this moves a window's sum from its first predicted frame to its last."""
    return replace(track, time_s=track.time_s + 2 / RATE_HZ)


DIFFERENCES = {
    "250-epochs": Difference({"steps": 19_000, "batch_size": 1024}),
    "width-256": Difference({"width": 256}),
    "no-missing-joints": Difference(track=_filled),
    "weighed-by-confidence": Difference(track=_weighed_by_confidence),
    "sampled-latent": Difference(model_type=SampledLatent),
    "printed-divergence": Difference(model_type=PrintedDivergence),
    "sum-to-last-frame": Difference(track=_later),
}
