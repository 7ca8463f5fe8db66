"""Score labelled clips from their cached observations."""

from pathlib import Path

import numpy as np

from bipoco.evaluation.cache import ObservationsCache
from bipoco.evaluation.event_measures import JudgedClip, judge_clip
from bipoco.evaluation.labels import ClipLabels
from bipoco.results.kinds import Kind
from bipoco.results.result import Result
from bipoco.scoring.rescoring import rescore
from bipoco.scoring.scorer import Scorer
from bipoco.settings import ModelSettings


class Bench:
    def __init__(self, scorer: Scorer) -> None:
        self._scorer, self._cache = scorer, ObservationsCache(ModelSettings())

    def score(self, video: Path) -> Result:
        return rescore(self._cache.observations_of(video), self._scorer)

    def judge(self, clip: ClipLabels) -> JudgedClip:
        result = self.score(clip.path)
        return judge_clip(clip, result.events, result.video.duration_s, np.fmax.reduce(result.frames.score))

    def judge_kind(self, clip: ClipLabels, kind: Kind) -> JudgedClip:
        """As for a camera that wants only this kind."""
        result = self.score(clip.path)
        events = [event for event in result.events if event.kind is kind]
        return judge_clip(clip, events, result.video.duration_s, np.fmax.reduce(result.scores_by_kind[kind]))
