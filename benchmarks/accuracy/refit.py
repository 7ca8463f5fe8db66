"""Fit the shipped scorer afresh on the development footage, and write it to `weights`.

    python -m benchmarks.accuracy.refit [--left-out [--without-predictor]] [--without-each]
                                        [--track-sets FOLDER...]

Of the present file it keeps only which features each condition weighs, and their signs. To try a feature,
add it there. `unusual` keeps its weights, and is calibrated on normal footage. For track files that takes
the track sets, and their other heads stay as they are.
"""

import argparse
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.accuracy.altering import FITTED_MOUNTS, OUT_OF_SIGHT
from benchmarks.accuracy.footage import DATA, Bench, development_clips
from benchmarks.accuracy.normal import calibrated
from benchmarks.accuracy.report import print_measures
from bipoco.evaluation.datasets import Split, TrackSet
from bipoco.fitting.examples import FALLS, FIGHTS, LYING, PACE, TASKS, WHEELS, Bag, FeatureTable, bags
from bipoco.fitting.optimise import Objective, Pull
from bipoco.fitting.site import FOLDS, deal_folds, table_of
from bipoco.scoring.classifier import SHIPPED_SCORER, Classifier, Condition, Head, Heads, HeadWeights
from bipoco.scoring.scorer import Scorer
from bipoco.settings import ModelSettings
from bipoco.track_pipeline import score_recording
from bipoco.tracks.files.recording import Recording
from bipoco.tracks.resample import RATE_HZ

AFRESH = Pull(weights=0.02, prompts=1.0)

MISS_COSTS = {
    Head.FELL: 2.4,
    Head.FIGHT: 0.9,
    Head.COLLAPSED: 0.3,
    Head.VANISHED: 0.5,
    Head.ON_FLOOR: 1.2,
    Head.FAST: 1.7,
    Head.BICYCLE: 0.7,
}
"""Where a head's differs from its task's."""

NOT_POSITIVE = {
    Head.FELL: (
        "already-down/",
        *OUT_OF_SIGHT,
        "more-cameras/hqfs-armchair-2",
        "more-cameras/hqfs-armchair-4",
    ),
    Head.COLLAPSED: ("already-down/", "slow/", "beds/", "more-cameras/hqfs-armchair", *OUT_OF_SIGHT),
    Head.ON_FLOOR: OUT_OF_SIGHT,
    Head.FAST: ("cameras/ped2",),  # The frame rate is a guess, and makes the riders as slow as walkers.
    Head.WHEELS: ("cameras/ped2",),
    Head.BICYCLE: ("video/shanghaitech-01_0015",),  # Skateboards.
}
"""Each head is fitted alone, so it must not be asked for what only another can see."""

EXERCISE = ("more-cameras/lecture-hall", "more-cameras/yoga")
"""Push-ups and yoga may go either way in a measure, but they are no fall."""

NORMAL_FOOTAGE = ("more-cameras/", "cameras/", "beds/", "video/")
NORMAL_CLIPS = 80
TRACK_FILE_ALARMS_PER_HOUR = 0.1
"""Lower than for video, since other programs' poses may be noisier than these."""

PREDICTORS_FEATURES = ("prediction", "running", "jumping", "toppled", "lasting_flailing")

Tables = dict[str, FeatureTable]
"""By folder and clip."""


def original_name(name: str) -> str:
    return min((name.removeprefix(mount.prefix) for mount in FITTED_MOUNTS), key=len)


def examples(tables: Tables, head: Head) -> Iterator[Bag]:
    task = next(task for task in TASKS if head in task.heads)
    for full_name, table in tables.items():
        name = original_name(full_name)
        if name.startswith(EXERCISE) and task in (FALLS, LYING):
            table = replace(table, spans=[])
        own = [replace(bag, heads=(head,)) for bag in bags(table, task) if head in bag.heads]
        if name.startswith("fights/") and task is not LYING:
            # These are labelled as a whole, and the calm ones may hold runners or riders.
            counts = own and (task is FIGHTS or (not table.spans and task not in (PACE, WHEELS)))
            own = [Bag(table, np.arange(len(table.time_s)), (head,), bool(table.spans))] if counts else []
        elif name.startswith("already-down/") and task is FALLS:
            own = [replace(bag, positive=False) for bag in own]
        is_for_others = name.startswith(NOT_POSITIVE.get(head, ())) or (
            head is Head.VANISHED and not name.startswith(OUT_OF_SIGHT)
        )
        yield from (bag for bag in own if not (bag.positive and is_for_others))


def blank(head: HeadWeights, without: Collection[str] = ()) -> HeadWeights:
    """Equal weights, with which a condition holds when most of its features do."""

    def condition(signs: dict[str, float]) -> Condition:
        weights = {name: float(np.copysign(4, sign)) for name, sign in signs.items() if name not in without}
        return Condition(
            bias=-sum(0.6 * each if each > 0 else 0.2 * each for each in weights.values()), weights=weights
        )

    return HeadWeights(conditions={name: condition(each.weights) for name, each in head.conditions.items()})


def objective_of(tables: Tables, head: Head, start: HeadWeights) -> Objective:
    miss_cost = MISS_COSTS.get(head) or next(task.miss_cost for task in TASKS if head in task.heads)
    return Objective(list(examples(tables, head)), {head: start}, miss_cost, AFRESH)


def fit(tables: Tables, layout: Heads, without: Collection[str] = ()) -> Heads:
    return {
        head: start if head is Head.UNUSUAL else objective_of(tables, head, blank(start, without)).fit()[head]
        for head, start in layout.items()
    }


def calibrate_for_track_files(head: HeadWeights, folders: list[Path]) -> HeadWeights:
    recordings = []
    for track_set in (TrackSet.cached(folder, ModelSettings()) for folder in folders):
        normal = [*track_set.clips(Split.TRAINING).values()]
        some = normal[:: max(len(normal) // NORMAL_CLIPS, 1)]
        recordings += [Recording(tracks, RATE_HZ, track_set.frame_size) for tracks in some]
    return calibrated(
        head,
        lambda scorer: ((score_recording(each, scorer), ()) for each in recordings),
        "poses_only",
        TRACK_FILE_ALARMS_PER_HOUR,
    )


def folds_of(tables: Tables) -> dict[str, int]:
    groups = [table.group for table in tables.values()]
    return dict(zip(groups, deal_folds(groups, [len(table.spans) for table in tables.values()]), strict=True))


def left_out_cost(tables: Tables, head: Head, start: HeadWeights) -> float:
    objective, folds = objective_of(tables, head, start), folds_of(tables)
    fold_of, peaks = np.array([folds[group] for group in objective.groups]), np.zeros(len(objective.groups))
    for fold in range(FOLDS):
        peaks[fold_of == fold] = objective.peaks(objective.fit(fold_of != fold))[fold_of == fold]
    return objective.cost(peaks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--track-sets", type=Path, nargs="+", help="HR-ShanghaiTech and HR-Avenue, unpacked")
    parser.add_argument(
        "--left-out", action="store_true", help="measure events with cameras left out in turn"
    )
    parser.add_argument("--without-predictor", action="store_true", help="for --left-out")
    parser.add_argument("--without-each", action="store_true", help="the loss without each feature, likewise")
    arguments = parser.parse_args()
    bench, shipped = Bench(), Classifier.shipped()
    scorer = Scorer(ModelSettings(), classifier=shipped)
    clips = {
        f"{clip.path.parent.name}/{clip.path.stem}": clip for clip in development_clips(arguments.data, bench)
    }
    tables = {
        name: table_of(clip, clip.camera, bench.observations(clip), scorer.predictor)
        for name, clip in clips.items()
    }

    poses_only = dict(shipped.poses_only)
    if arguments.track_sets:
        poses_only[Head.UNUSUAL] = calibrate_for_track_files(poses_only[Head.UNUSUAL], arguments.track_sets)
    with_pictures = fit(tables, shipped.with_pictures)
    filmed = [clip for name, clip in clips.items() if original_name(name).startswith(NORMAL_FOOTAGE)]
    with_pictures[Head.UNUSUAL] = calibrated(
        with_pictures[Head.UNUSUAL], lambda each: ((bench.score(clip, each), clip.labels) for clip in filmed)
    )
    SHIPPED_SCORER.write_text(Classifier(with_pictures=with_pictures, poses_only=poses_only).to_json())

    if arguments.left_out:
        folds, judged = folds_of(tables), []
        for fold in range(FOLDS):
            heads = fit(
                {name: each for name, each in tables.items() if folds[each.group] != fold},
                with_pictures,
                PREDICTORS_FEATURES if arguments.without_predictor else (),
            )
            if arguments.without_predictor:
                del heads[Head.UNUSUAL]
            without = Scorer(
                ModelSettings(), scorer.predictor, Classifier(with_pictures=heads, poses_only={})
            )
            judged += [bench.judge(clip, without) for clip in clips.values() if folds[clip.camera] == fold]
        print_measures(judged, failures=True)
    for head, start in shipped.with_pictures.items() if arguments.without_each else ():
        for name in (
            None,
            *dict.fromkeys(name for each in start.conditions.values() for name in each.weights),
        ):
            cost = left_out_cost(tables, head, blank(start, [name]))
            print(f"{head} without {name or 'anything'}: {cost:.1f}", flush=True)


if __name__ == "__main__":
    main()
