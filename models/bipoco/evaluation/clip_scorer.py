"""Score the clips that a table of labels names, be they videos or track files."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from bipoco.errors import InputError
from bipoco.evaluation.cache import ObservationsCache
from bipoco.evaluation.labels import ClipLabels
from bipoco.profiles import Profile
from bipoco.progress import ProgressCallback, ignore_progress
from bipoco.results.events import DEFAULT_THRESHOLD
from bipoco.results.result import Result
from bipoco.rules import Rules, RuleSettings
from bipoco.scoring.rescoring import rescore
from bipoco.scoring.scorer import Scorer
from bipoco.settings import ModelSettings
from bipoco.track_pipeline import score_recording, write_observations
from bipoco.tracks.files.poses import MAX_FRAME
from bipoco.tracks.files.reader import is_track_file, read_track_file
from bipoco.tracks.files.recording import Recording


@dataclass(frozen=True)
class ClipScorer:
    """`fps` and `size` are those of track files. Videos keep their own.

    `cameras` is one camera's settings as JSON, or a folder with a NAME.json for each camera that has any.
    """

    settings: ModelSettings
    profile: Profile | None = None
    threshold: float = DEFAULT_THRESHOLD
    fps: float | None = None
    size: tuple[int, int] | None = None
    cameras: Path | None = None

    def score(
        self,
        path: Path,
        tracks_path: Path | None = None,
        on_progress: ProgressCallback = ignore_progress,
        labelled_s: float = 0.0,
        camera: str = "",
    ) -> Result:
        """A track file that doesn't give its length lasts at least `labelled_s`: people may be missed."""
        options: dict[str, Any] = {
            "profile": self.profile,
            "rules": self._rules(camera),
            "threshold": self.threshold,
        }
        with _naming(path):
            if is_track_file(path):
                return score_recording(
                    self._read(path, labelled_s), self._scorer, tracks_path=tracks_path, **options
                )
            observations = self._cache.observations_of(path, on_progress)
            return rescore(observations, self._scorer, tracks_path=tracks_path, **options)

    def observations(
        self, clip: ClipLabels, spare: Path, on_progress: ProgressCallback = ignore_progress
    ) -> Path:
        """A video's are in the cache. A track file's are written to `spare`."""
        with _naming(clip.path):
            if not is_track_file(clip.path):
                return self._cache.observations_of(clip.path, on_progress)
            write_observations(self._read(clip.path, clip.labelled_s), spare)
            return spare

    def _rules(self, camera: str) -> Rules:
        source = self.cameras
        if source and source.is_dir():
            source = next((each for each in source.glob("*.json") if each.stem == camera), None)
        return RuleSettings.load(source or {}).rules

    def _read(self, path: Path, labelled_s: float) -> Recording:
        recording = read_track_file(path, self.fps, self.size)
        if recording.frame_count is not None:
            return recording
        labelled = min(math.ceil(labelled_s * recording.fps), MAX_FRAME)
        return replace(recording, frame_count=max(recording.frames, labelled))

    @cached_property
    def _scorer(self) -> Scorer:
        return Scorer(self.settings)

    @cached_property
    def _cache(self) -> ObservationsCache:
        return ObservationsCache(self.settings)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise type(error)(f"{path.name}: {error}") from error
