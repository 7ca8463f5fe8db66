"""Fit a scorer to a site's labelled clips, on top of the shipped one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bipoco.errors import InputError
from bipoco.evaluation.clip_scorer import ClipScorer
from bipoco.evaluation.event_measures import JudgedClip, measure_events
from bipoco.evaluation.labelled_clips import judge_result
from bipoco.evaluation.labels import ClipLabels
from bipoco.fitting.examples import TASKS, FeatureTable, Span, bags
from bipoco.fitting.optimise import Objective, Pull
from bipoco.progress import ProgressCallback, ignore_progress, share
from bipoco.results.kinds import Kind
from bipoco.scoring.classifier import Classifier, Heads, HeadWeights
from bipoco.scoring.model_file import Predictor
from bipoco.scoring.rescoring import rescore
from bipoco.scoring.scorer import Scorer
from bipoco.tracks.observations import Observed
from bipoco.tracks.observations_file import iter_observations, read_header
from bipoco.tracks.prompts import PROMPTS

FOLDS = 4

ON_TOP = Pull(weights=0.2, prompts=0.5, level=0.5)
"""Firm enough that a few labels change what they are about, and little else."""


@dataclass(frozen=True)
class SiteFit:
    """`before` and `after` are event measures. For `after`, each clip had a fit without its `left_out`.

    With a single clip nothing can be left out, and both are None.
    """

    classifier: Classifier
    before: dict[str, Any]
    after: dict[str, Any] | None
    left_out: str | None
    lost_falls: list[str]


def fit_site(
    clips: Sequence[ClipLabels],
    clip_scorer: ClipScorer,
    name: str,
    on_progress: ProgressCallback = ignore_progress,
) -> SiteFit:
    settings, shipped = clip_scorer.settings, Classifier.shipped()
    predictor = Predictor(settings)
    by_camera = len({clip.camera for clip in clips}) > 1
    groups = [clip.camera if by_camera else clip.name for clip in clips]
    with TemporaryDirectory(prefix="bipoco-") as scratch:
        paths, tables = [], []
        for done, (clip, group) in enumerate(zip(clips, groups, strict=True)):
            report = share(on_progress, 0.7 * done / len(clips), 0.7 / len(clips))
            paths.append(clip_scorer.observations(clip, Path(scratch) / str(done), report))
            tables.append(table_of(clip, group, paths[-1], predictor))

        def judge(index: int, classifier: Classifier) -> JudgedClip:
            return judge_result(clips[index], rescore(paths[index], Scorer(settings, predictor, classifier)))

        before = [judge(index, shipped) for index in range(len(clips))]
        if not any(len(table.time_s) for table in tables):
            raise InputError("Nobody was seen in these clips, so there is nothing to fit.")
        folds, after = deal_folds(groups, [len(clip.happenings) for clip in clips]), []
        for fold in sorted(set(folds)) if len(set(groups)) > 1 else ():
            without = fit_on_top(
                shipped, [each for each, own in zip(tables, folds, strict=True) if own != fold]
            )
            after += [judge(index, without) for index, own in enumerate(folds) if own == fold]
            on_progress(0.7 + 0.3 * len(after) / len(clips))
        classifier = fit_on_top(shipped, tables, name)
        lost = [
            f"{was.clip.name} at {start_s:g} s"
            for index, was in enumerate(before)
            if (caught := _caught_falls(was))
            for start_s in sorted(caught - _caught_falls(judge(index, classifier)))
        ]
    if not after:
        return SiteFit(classifier, measure_events(before), None, None, lost)
    return SiteFit(
        classifier, measure_events(before), measure_events(after), "cameras" if by_camera else "clips", lost
    )


def table_of(clip: ClipLabels, group: str, observations: Path, predictor: Predictor) -> FeatureTable:
    video = read_header(observations).video
    observed = Observed.concatenate(list(iter_observations(observations)))
    spans = [Span(label.kind, label.start_s, label.end_s) for label in clip.labels]
    return FeatureTable.of(group, spans, observed, (video.width, video.height), predictor)


def deal_folds(groups: Sequence[str], positives: Sequence[int]) -> list[int]:
    """A fold for each item. Groups are dealt out whole, those with the most positives first."""
    counts = Counter[str]()
    for group, count in zip(groups, positives, strict=True):
        counts[group] += count
    order = sorted(counts, key=lambda group: (-counts[group], group))
    return [order.index(group) % FOLDS for group in groups]


def fit_on_top(start: Classifier, tables: Sequence[FeatureTable], name: str = "site") -> Classifier:
    """Heads that make no mistake on these clips stay as they are."""

    def fitted(heads: Heads, has_pictures: bool) -> Heads:
        heads, own = dict(heads), [table for table in tables if table.has_pictures == has_pictures]
        for task in TASKS:
            involved = {head: _with_probe(heads[head]) for head in task.heads if head in heads}
            if involved and (examples := [bag for table in own for bag in bags(table, task)]):
                objective = Objective(examples, involved, task.miss_cost, ON_TOP)
                if ((objective.peaks(involved) > -0.5 * ~objective.positive) != objective.positive).any():
                    heads |= objective.fit()
        return heads

    return Classifier(
        name=name, with_pictures=fitted(start.with_pictures, True), poses_only=fitted(start.poses_only, False)
    )


def _with_probe(head: HeadWeights) -> HeadWeights:
    """A condition that weighs how people look may learn how they look here."""
    head = head.model_copy(deep=True)
    for condition in head.conditions.values():
        if any(name.startswith("look") for name in condition.weights):
            condition.weights |= {prompt: condition.weights.get(prompt, 0.0) for prompt in PROMPTS}
    return head


def _caught_falls(judged: JudgedClip) -> set[float]:
    return {each.label.start_s for each in judged.happenings if each.label.kind == Kind.FALL and each.named}
