"""Refit the probes and the whole formula on the development footage, and write them to `weights`.

    python -m benchmarks.accuracy.refit HR-ShanghaiTech [--without-each]

Held-out cameras and fight sources are never read. The first run tracks the footage; later ones take minutes.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.accuracy import priors
from benchmarks.accuracy.examples import CueTable, as_track_file, bags, cue_table, stopped_while_low
from benchmarks.accuracy.fitting import Conditions, Problem, left_out_peaks
from benchmarks.accuracy.footage import DATA, Footage, development_footage
from benchmarks.accuracy.probes import fit_probes
from bipoco.evaluation.datasets import TrackSet
from bipoco.evaluation.track_sets import VALIDATION_EVERY
from bipoco.networks.loading import Networks
from bipoco.scoring.formula import SHIPPED_FORMULA, Condition, Formula, Judgement, Judgements
from bipoco.scoring.scorer import Scorer
from bipoco.settings import ModelSettings
from bipoco.tracking.probes import PROBES, probe_weights
from bipoco.tracks.from_poses import observed_from_tracks
from bipoco.tracks.resample import RATE_HZ

FITTED_FORMS = ("mirrored", "night", "far")


def validation_footage(folder: Path) -> Iterator[Footage]:
    """Another estimator's tracks. Their anomalies have no kind, and most are riders."""
    track_set = TrackSet.cached(folder, ModelSettings())
    for clip in track_set.test_clips()[::VALIDATION_EVERY]:
        time_s = np.arange(len(clip.anomalous)) / RATE_HZ
        observed = observed_from_tracks([track[track.time_s <= time_s[-1]] for track in clip.tracks], time_s)
        edges = np.flatnonzero(np.diff(clip.anomalous, prepend=False, append=False)).reshape(-1, 2) / RATE_HZ
        labels = [(kind, *edge) for edge in edges.tolist() for kind in ("ride", "ignore")]
        yield Footage(f"tracks-{clip.name}", clip.name.split("_")[0], observed, track_set.frame_size, labels)


def fit(
    tables: list[CueTable],
    prior: Judgements,
    miss_costs: dict[Judgement, float],
    *,
    without_each: bool = False,
) -> Judgements:
    fitted = {}
    for judgement, conditions in prior.items():
        examples = [bag for table in tables for bag in bags(table, judgement)]
        miss_cost = miss_costs.get(judgement, 1.0)
        problem = Problem(examples, conditions, miss_cost)
        fitted[judgement] = problem.fit()
        report(judgement, problem)
        for cue in (
            dict.fromkeys(cue for each in conditions.values() for cue in each.weights) if without_each else ()
        ):
            report(f"  without {cue}", Problem(examples, _without(conditions, cue, problem), miss_cost))
    return fitted


def report(name: str, problem: Problem) -> None:
    peaks, positive = left_out_peaks(problem), problem.positive
    caught = f"{np.sum(peaks[positive] > 0)} of {positive.sum()} positive bags pass"
    false = f"{np.sum(peaks[~positive] > 0)} of {np.sum(~positive)} negative ones"
    print(
        f"{name:30} with cameras left out, {caught}, and {false}; loss {problem.cost(peaks):.1f}", flush=True
    )


def _without(conditions: Conditions, cue: str, problem: Problem) -> Conditions:
    """The cue's place is taken by its usual value where something happens."""
    usual = problem.typical(cue)
    return {
        name: Condition(
            bias=each.bias + usual * each.weights.get(cue, 0),
            weights={other: weight for other, weight in each.weights.items() if other != cue},
        )
        for name, each in conditions.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("track_set", type=Path, help="HR-ShanghaiTech, unpacked")
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--without-each", action="store_true", help="also report what each cue gives")
    arguments = parser.parse_args()
    network = Networks.load(ModelSettings()).appearance
    np.save(PROBES, fit_probes(development_footage(arguments.data), network))
    probe_weights.cache_clear()

    start = Formula(with_pictures=priors.WITH_PICTURES, poses_only=priors.POSES_ONLY)
    scorer = Scorer(ModelSettings(predictor=None), formula=start)

    def tables_of(footage: list[Footage]) -> list[CueTable]:
        tables = [cue_table(each, scorer.predictor) for each in footage]
        return tables + [
            cue_table(each, scorer.predictor) for table in tables for each in stopped_while_low(table)
        ]

    # A copy is tracked a little differently, so the fit can't lean on one lucky detection.
    tables = tables_of(development_footage(arguments.data))
    copies = [
        table for form in FITTED_FORMS for table in tables_of(development_footage(arguments.data, form))
    ]
    print("With pictures")
    with_pictures = fit(
        tables + copies, priors.WITH_PICTURES, priors.MISS_COSTS, without_each=arguments.without_each
    )

    print("Poses only")
    others = [cue_table(each, scorer.predictor) for each in validation_footage(arguments.track_set)]
    own = [cue_table(as_track_file(table.footage, scorer), scorer.predictor) for table in tables]
    # Our poses of far and half-hidden people are worse than a track file's, and would set the pace too high.
    pace = {Judgement.FAST: priors.POSES_ONLY[Judgement.FAST]}
    rest = {judgement: each for judgement, each in priors.POSES_ONLY.items() if judgement not in pace}
    costs = priors.POSES_ONLY_MISS_COSTS
    poses_only = fit(others, pace, costs) | fit(own + others, rest, costs)
    formula = Formula(with_pictures=with_pictures, poses_only=poses_only)
    SHIPPED_FORMULA.write_text(formula.model_dump_json(indent=1) + "\n")


if __name__ == "__main__":
    main()
