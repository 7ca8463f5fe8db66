"""Fit the shipped scorer afresh on the development footage, and write it to `weights`.

    python -m benchmarks.accuracy.refit [--left-out] [--without-each] [--track-set HR-ShanghaiTech]

Of the present file it keeps only which features each condition weighs, and their signs. To try a feature,
add it there. The heads for track files are fitted only if the track set is given.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.accuracy.footage import DATA, Bench, development_clips
from benchmarks.accuracy.report import print_measures
from bipoco.evaluation.datasets import TrackSet
from bipoco.evaluation.track_sets import VALIDATION_EVERY
from bipoco.fitting.examples import FALLS, FIGHTS, LYING, PACE, TASKS, WHEELS, Bag, FeatureTable, Span, bags
from bipoco.fitting.optimise import Objective, Pull
from bipoco.fitting.site import FOLDS, deal_folds, table_of
from bipoco.scoring.classifier import SHIPPED_SCORER, Classifier, Condition, Head, Heads, HeadWeights
from bipoco.scoring.scorer import Scorer
from bipoco.settings import ModelSettings
from bipoco.tracks.body import track_from_joints
from bipoco.tracks.from_poses import observed_from_tracks
from bipoco.tracks.resample import RATE_HZ

AFRESH = Pull(weights=0.02, prompts=1.0)

MISS_COSTS = {Head.COLLAPSED: 0.3, Head.GAIT: 1.0, Head.BICYCLE: 0.7}
"""Where a head's differs from its task's."""

NOT_POSITIVE = {
    Head.FELL: (
        "already-down/",
        "hidden/",
        "below-the-edge/",
        "more-cameras/hqfs-armchair-2",
        "more-cameras/hqfs-armchair-4",
    ),
    Head.COLLAPSED: ("already-down/", "slow/", "beds/", "more-cameras/hqfs-armchair"),
    Head.ON_FLOOR: ("hidden/", "below-the-edge/"),
    Head.FAST: ("cameras/ped2",),  # The frame rate is a guess, and makes the riders as slow as walkers.
    Head.WHEELS: ("cameras/ped2", "tracks/"),
    Head.GAIT: ("cameras/umn", "video/umn"),  # Too small for their limbs to show.
    Head.BICYCLE: ("video/shanghaitech-01_0015",),  # Skateboards.
}
"""Each head is fitted alone, so it must not be asked for what only another can see."""

EXERCISE = ("more-cameras/lecture-hall", "more-cameras/yoga")
"""Push-ups and yoga may go either way in a measure, but they are no fall."""

Tables = dict[str, FeatureTable]
"""By folder and clip."""


def examples(tables: Tables, head: Head) -> Iterator[Bag]:
    task = next(task for task in TASKS if head in task.heads)
    for name, table in tables.items():
        if name.startswith(EXERCISE) and task in (FALLS, LYING):
            table = replace(table, spans=[])
        own = [replace(bag, heads=(head,)) for bag in bags(table, task) if head in bag.heads]
        if name.startswith("fights/") and task is not LYING:
            # These are labelled as a whole, and the calm ones may hold runners or riders.
            counts = own and (task is FIGHTS or (not table.spans and task not in (PACE, WHEELS)))
            own = [Bag(table, np.arange(len(table.time_s)), (head,), bool(table.spans))] if counts else []
        elif name.startswith("already-down/") and task is FALLS:
            own = [replace(bag, positive=False) for bag in own]
        yield from (bag for bag in own if not (bag.positive and name.startswith(NOT_POSITIVE.get(head, ()))))


def blank(head: HeadWeights, without: str | None = None) -> HeadWeights:
    """Equal weights, with which a condition holds when most of its features do."""

    def condition(signs: dict[str, float]) -> Condition:
        weights = {name: float(np.copysign(4, sign)) for name, sign in signs.items() if name != without}
        return Condition(
            bias=-sum(0.6 * each if each > 0 else 0.2 * each for each in weights.values()), weights=weights
        )

    return HeadWeights(conditions={name: condition(each.weights) for name, each in head.conditions.items()})


def objective_of(tables: Tables, head: Head, start: HeadWeights) -> Objective:
    miss_cost = MISS_COSTS.get(head) or next(task.miss_cost for task in TASKS if head in task.heads)
    return Objective(list(examples(tables, head)), {head: start}, miss_cost, AFRESH)


def fit(tables: Tables, layout: Heads) -> Heads:
    return {head: objective_of(tables, head, blank(start)).fit()[head] for head, start in layout.items()}


def folds_of(tables: Tables) -> dict[str, int]:
    groups = [table.group for table in tables.values()]
    return dict(zip(groups, deal_folds(groups, [len(table.spans) for table in tables.values()]), strict=True))


def left_out_cost(tables: Tables, head: Head, start: HeadWeights) -> float:
    objective, folds = objective_of(tables, head, start), folds_of(tables)
    fold_of, peaks = np.array([folds[group] for group in objective.groups]), np.zeros(len(objective.groups))
    for fold in range(FOLDS):
        peaks[fold_of == fold] = objective.peaks(objective.fit(fold_of != fold))[fold_of == fold]
    return objective.cost(peaks)


def track_set_tables(folder: Path, scorer: Scorer) -> Iterator[tuple[str, FeatureTable]]:
    """Another estimator's tracks. Their anomalies have no kind, and most are riders."""
    track_set = TrackSet.cached(folder, ModelSettings())
    for clip in track_set.test_clips()[::VALIDATION_EVERY]:
        time_s = np.arange(len(clip.anomalous)) / RATE_HZ
        observed = observed_from_tracks([track[track.time_s <= time_s[-1]] for track in clip.tracks], time_s)
        edges = np.flatnonzero(np.diff(clip.anomalous, prepend=False, append=False)).reshape(-1, 2) / RATE_HZ
        spans = [Span(kind, *edge) for edge in edges.tolist() for kind in ("ride", "ignore")]
        scene = clip.name.split("_")[0]
        yield (
            f"tracks/{clip.name}",
            FeatureTable.of(scene, spans, observed, track_set.frame_size, scorer.predictor),
        )


def as_track_file(table: FeatureTable, result, scorer: Scorer) -> FeatureTable:
    """As if another program had found the same poses."""
    people = (result.tracks[result.tracks.track_id == each] for each in np.unique(result.tracks.track_id))
    tracks = (
        track_from_joints(int(each.track_id[0]), each.time_s, each.observed, each.confidence)
        for each in people
    )
    observed = observed_from_tracks(list(filter(None, tracks)), result.frames.time_s)
    return FeatureTable.of(
        table.group, table.spans, observed, (result.video.width, result.video.height), scorer.predictor
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--track-set", type=Path, help="HR-ShanghaiTech, unpacked")
    parser.add_argument(
        "--left-out", action="store_true", help="measure events with cameras left out in turn"
    )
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

    poses_only = shipped.poses_only
    if arguments.track_set:
        theirs = dict(track_set_tables(arguments.track_set, scorer))
        ours = {
            name: as_track_file(tables[name], bench.score(clip, scorer), scorer)
            for name, clip in clips.items()
            if name.startswith(("cameras/", "fights/", "video/", "repeated/"))
        }
        # Our poses of far people are worse than a track file's, and would set the pace too high.
        poses_only = fit(ours | theirs, poses_only) | fit(theirs, {Head.FAST: poses_only[Head.FAST]})
    SHIPPED_SCORER.write_text(
        Classifier(with_pictures=fit(tables, shipped.with_pictures), poses_only=poses_only).to_json()
    )

    if arguments.left_out:
        folds, judged = folds_of(tables), []
        for fold in range(FOLDS):
            heads = fit(
                {name: each for name, each in tables.items() if folds[each.group] != fold},
                shipped.with_pictures,
            )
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
            print(
                f"{head} without {name or 'anything'}: {left_out_cost(tables, head, blank(start, name)):.1f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
