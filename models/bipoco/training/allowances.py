"""A trained model's own calibration: how much to take off each kind that is normal in its footage."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from bipoco.arrays import Floats
from bipoco.progress import ProgressCallback, ignore_progress
from bipoco.results.kinds import KINDS, Kind
from bipoco.scoring.classifier import Classifier
from bipoco.scoring.decision import decide
from bipoco.scoring.evidence import gather_evidence
from bipoco.scoring.model_file import Predictor
from bipoco.scoring.naming import KindMemory, one_name_each
from bipoco.scoring.windows import TICK_RATE_HZ
from bipoco.settings import ModelSettings
from bipoco.tracks.observations import Observed
from bipoco.training.checkpoint import Checkpoint
from bipoco.training.export import export_onnx

LEAST_S, LEAST_SHARE = 0.5, 0.001
"""What is an event for less than this, in seconds and of people's time, is a mishap and not a habit."""

MARGIN_LOG_ODDS = 1.5
"""The next cyclist may be faster than any in the footage."""


@dataclass(frozen=True)
class Footage:
    """`riders` are track ids."""

    observed: Observed
    size: tuple[int, int]
    riders: tuple[int, ...] = ()


def with_allowances(
    trained: Checkpoint,
    footage: Sequence[Footage],
    settings: ModelSettings,
    on_progress: ProgressCallback = ignore_progress,
) -> Checkpoint:
    """No footage makes a fall normal."""
    predictor = Predictor(settings, export_onnx(trained))
    parts: list[Floats] = []
    for done, clip in enumerate(footage, 1):
        parts += _log_odds(predictor, clip)
        on_progress(done / len(footage))
    log_odds = np.concatenate(parts)
    rank = min(round(max(LEAST_S * TICK_RATE_HZ, LEAST_SHARE * len(log_odds))), len(log_odds))
    levels = np.sort(log_odds, axis=0)[-rank]
    allowances = {
        kind: round(float(level) + MARGIN_LOG_ODDS, 2)
        for kind, level in zip(KINDS, levels, strict=True)
        if level > 0 and kind is not Kind.FALL
    }
    return Checkpoint(trained.model, trained.spec.model_copy(update={"allowances": allowances}))


def _log_odds(predictor: Predictor, clip: Footage) -> Iterator[Floats]:
    """(N, kinds), for each scored person at each tick."""
    memory = KindMemory()
    for evidence in gather_evidence([clip.observed], clip.size, predictor):
        own = decide(Classifier.shipped(), evidence, memory).log_odds[
            :, evidence.ticks - evidence.grid.first_tick
        ]
        # A rider whom the new model takes for a runner must not make running normal.
        riding = np.isin(evidence.grid.track_ids, clip.riders)
        own[riding, :, Kind.RIDE.column] = own[riding][..., [Kind.RUN.column, Kind.RIDE.column]].max(axis=-1)
        own[riding, :, Kind.RUN.column] = -np.inf
        yield one_name_each(own[~np.isnan(own[..., Kind.FALL.column])])
