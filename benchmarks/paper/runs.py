"""Train and evaluate one model. A finished run is kept, so that a benchmark resumes where it stopped."""

import functools
import json
import sys
from dataclasses import dataclass
from pathlib import Path

from benchmarks.paper.differences import DIFFERENCES, Difference
from bipoco.evaluation.datasets import LabelledClip, Split, TrackSet
from bipoco.evaluation.paper_sets import evaluate_paper_model
from bipoco.scoring.model_file import Predictor, PredictorSpec
from bipoco.scoring.recipe import Recipe
from bipoco.settings import ModelSettings
from bipoco.tracks.windows import PoseTable
from bipoco.training.export import export_onnx
from bipoco.training.optimise import training_device
from bipoco.training.paper_training import train_paper_model

LOSSES = {
    "None": [],
    "B": ["bone"],
    "E": ["endpoint"],
    "J": ["joint"],
    "B-E": ["bone", "endpoint"],
    "B-J": ["bone", "joint"],
    "E-J": ["endpoint", "joint"],
    "All": ["bone", "endpoint", "joint"],
}
WIDTH = 64


@dataclass(frozen=True)
class Run:
    dataset: str
    timescale: int
    losses: str
    difference: str | None = None
    seed: int = 0

    def path(self, out: Path) -> Path:
        parts = self.dataset, self.timescale, self.losses, self.difference or "plain", self.seed
        return out / f"{'-'.join(map(str, parts))}.json"


@functools.lru_cache(1)
def _load(track_set: TrackSet, difference: str | None) -> tuple[PoseTable, list[LabelledClip]]:
    change = DIFFERENCES.get(difference, Difference())
    tracks = [change.track(track) for clip in track_set.clips(Split.TRAINING).values() for track in clip]
    return PoseTable.from_tracks(tracks), [change.test_clip(clip) for clip in track_set.test_clips()]


def complete(run: Run, data: Path, out: Path) -> None:
    if (path := run.path(out)).exists():
        return
    settings, change = ModelSettings(threads=1), DIFFERENCES.get(run.difference, Difference())
    track_set = TrackSet.cached(data / run.dataset, settings)
    table, clips = _load(track_set, run.difference if change.alters_tracks else None)
    recipe = Recipe.paper(
        timescales=[run.timescale],
        constraints=LOSSES[run.losses],
        seed=run.seed,
        **{"width": WIDTH, **change.recipe},
    )
    spec, device = PredictorSpec(recipe=recipe, trained_on=track_set.name), training_device(settings)
    checkpoint = train_paper_model(table, track_set.frame_size, spec, device, model_type=change.model_type)
    predictor = Predictor(settings, export_onnx(checkpoint))
    report = evaluate_paper_model(predictor, clips, track_set.frame_size)
    path.with_suffix(".partial").write_text(json.dumps({**report, "trained_on": device.type}))
    path.with_suffix(".partial").replace(path)
    print(f"Finished {path.stem}", file=sys.stderr)
