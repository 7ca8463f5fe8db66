"""Train on a user's own footage, and calibrate the result on it."""

from collections.abc import Sequence
from dataclasses import asdict

from bipoco.analysis.figure_scorer import FigureScorer
from bipoco.calibration import Calibration
from bipoco.pose.figures import Figure
from bipoco.progress import ProgressCallback, ignore_progress
from bipoco.scoring.model_file import Predictor, PredictorSpec
from bipoco.scoring.track_scorer import TrackScorer
from bipoco.settings import ModelSettings
from bipoco.training.body_training import train_model
from bipoco.training.checkpoint import Checkpoint
from bipoco.training.export import export_onnx

HELD_OUT_SHARE = 0.25
"""A model scores the tracks it was trained on too low, so the calibration uses others."""


def train_on_figures(
    figures: Sequence[Figure],
    spec: PredictorSpec,
    settings: ModelSettings,
    start: Checkpoint | None = None,
    on_progress: ProgressCallback = ignore_progress,
) -> Checkpoint:
    training, held_out = _split(figures)
    _calibrate(TrackScorer(settings.model_copy(update={"predictor": None})), held_out)  # Too few fail early.
    tracks = [figure.track[rows] for figure in training for rows in figure.in_view]
    trained = train_model(tracks, spec, settings, start, on_progress)
    calibration = _calibrate(TrackScorer(settings, Predictor(settings, export_onnx(trained))), held_out)
    return Checkpoint(trained.model, trained.spec.model_copy(update={"calibration": asdict(calibration)}))


def _split(figures: Sequence[Figure]) -> tuple[list[Figure], list[Figure]]:
    training, held_out = [], []
    samples = held_out_samples = 0
    for figure in figures:
        samples += len(figure.track)
        if held_out_samples + len(figure.track) / 2 < HELD_OUT_SHARE * samples:
            held_out.append(figure)
            held_out_samples += len(figure.track)
        else:
            training.append(figure)
    return training, held_out


def _calibrate(scorer: TrackScorer, figures: Sequence[Figure]) -> Calibration:
    figure_scorer = FigureScorer(scorer)
    return Calibration.fit([figure_scorer.score(each, each.track.time_s, 0).raw_error for each in figures])
