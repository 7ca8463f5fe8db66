"""Reproduce the paper's ablation (tables 2 to 4). Finished runs are kept, so it resumes where it stopped.

    python benchmarks/paper.py DATA_FOLDER            # the subset in docs/paper.md
    python benchmarks/paper.py DATA_FOLDER --full --width 256 --steps 300000

DATA_FOLDER holds the unpacked HR-Avenue and HR-ShanghaiTech.
"""

import argparse
import functools
import itertools
import json
import sys
import time
from pathlib import Path
from typing import Any

import torch
from paper_tables import CONSTRAINTS, render_tables

from bipoco.evaluation.datasets import LabelledClip, Split, TrackSet
from bipoco.evaluation.paper_sets import evaluate_paper_model
from bipoco.scoring.model_file import Predictor, PredictorSpec
from bipoco.scoring.recipe import Recipe
from bipoco.settings import ModelSettings
from bipoco.tracks.windows import PoseTable
from bipoco.training.export import export_onnx
from bipoco.training.optimise import training_device
from bipoco.training.paper_training import train_paper_model

DATASETS = ("HR-Avenue", "HR-ShanghaiTech")


@functools.cache
def load(track_set: TrackSet) -> tuple[PoseTable, list[LabelledClip]]:
    tracks = [track for clip in track_set.clips(Split.TRAINING).values() for track in clip]
    return PoseTable.from_tracks(tracks), track_set.test_clips()


def run(track_set: TrackSet, recipe: Recipe, settings: ModelSettings) -> dict[str, Any]:
    table, clips = load(track_set)
    started = time.process_time()
    spec = PredictorSpec(recipe=recipe, trained_on=track_set.name)
    checkpoint = train_paper_model(table, track_set.frame_size, spec, training_device(settings))
    report = evaluate_paper_model(Predictor(settings, export_onnx(checkpoint)), clips, track_set.frame_size)
    return {**report, "cpu_s": time.process_time() - started, "torch": torch.__version__}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--out", type=Path, default=Path("runs/paper"))
    parser.add_argument("--full", action="store_true", help="all eight loss mixes and four timescales")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--width", type=int, default=64)
    parser.add_argument("--steps", type=int, default=3000)
    options = parser.parse_args()
    losses, timescales = (
        (list(CONSTRAINTS), (3, 5, 13, 25)) if options.full else (["None", "E", "B-J"], (3, 5))
    )
    settings = ModelSettings()
    folder = options.out / f"width-{options.width}-steps-{options.steps}"
    folder.mkdir(parents=True, exist_ok=True)

    runs = []
    for seed, dataset, timescale, loss in itertools.product(
        range(options.seeds), DATASETS, timescales, losses
    ):
        path = folder / f"{dataset}-{timescale}-{loss}-{seed}.json"
        if not path.exists():
            print(f"Training {path.stem}", file=sys.stderr)
            sizes = {"width": options.width, "steps": options.steps}
            recipe = Recipe.paper(timescales=[timescale], constraints=CONSTRAINTS[loss], seed=seed, **sizes)
            report = run(TrackSet.cached(options.data / dataset, settings), recipe, settings)
            partial = path.with_suffix(".partial")
            partial.write_text(json.dumps(report))
            partial.replace(path)
        runs.append(((dataset, timescale, loss), json.loads(path.read_text())))
    print(render_tables(runs))


if __name__ == "__main__":
    main()
