"""From frames to scores and events. The command, the worker, cameras and Python callers all run this."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, nullcontext
from dataclasses import replace
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from bipoco.networks.cpus import thread_count
from bipoco.networks.loading import Networks
from bipoco.profiles import Profile
from bipoco.progress import ProgressCallback, ignore_progress
from bipoco.results.carryover import NOTHING_CARRIED, Carryover
from bipoco.results.events import DEFAULT_THRESHOLD, check_threshold
from bipoco.results.result import Result
from bipoco.rules import NO_RULES, CameraSource, Rules, RuleSettings
from bipoco.scoring.rescoring import result_of
from bipoco.scoring.scorer import Scorer, Settled
from bipoco.settings import ModelSettings
from bipoco.tracking.files import TrackedFile
from bipoco.tracking.observer import Observer, never
from bipoco.tracking.picture import Pixels
from bipoco.tracking.sampling import read_intervals
from bipoco.tracking.settings import TrackerSettings
from bipoco.tracks.observations import Observed
from bipoco.tracks.observations_file import ObservationsWriter
from bipoco.video.limits import DEFAULT_LIMITS, VideoLimits
from bipoco.video.reader import VideoReader

__all__ = ["Settled", "VideoScorer", "score_video"]


class VideoScorer:
    """Loads the models once, fetching them on first use, and then scores any number of clips and streams."""

    def __init__(self, settings: ModelSettings | None = None, networks: Networks | None = None) -> None:
        settings = settings or ModelSettings()
        cv2.setNumThreads(1)  # On pictures this small, waking OpenCV's threads costs more than they save.
        self.scorer = Scorer(settings)
        self.networks = networks or Networks.load(settings)
        self.tracker_settings = TrackerSettings()
        self.device = str(self.networks.device)
        self.scorer.model = replace(self.scorer.model, device=self.device)
        self.model = replace(
            self.scorer.model, networks=self.networks.version, tracker=self.tracker_settings.version
        )
        self.threads = thread_count(settings)

    def score(
        self,
        path: str | Path,
        *,
        profile: Profile | str | Path | None = None,
        fps: float | None = None,
        aspect: str | None = None,
        rotate: int = 0,
        camera: CameraSource | None = None,
        recorded_at: datetime | str | None = None,
        rules: Rules = NO_RULES,
        threshold: float = DEFAULT_THRESHOLD,
        limits: VideoLimits = DEFAULT_LIMITS,
        tracks_path: Path | None = None,
        observations_path: Path | None = None,
        on_progress: ProgressCallback = ignore_progress,
    ) -> Result:
        """`fps`, `aspect` and `rotate` override what the file says.

        `camera` is a camera's settings, or their JSON file. `recorded_at` places the clip in their hours.
        `tracks_path` receives everyone's poses and scores, which otherwise stay in the result.
        `observations_path` receives what `rescore` needs.
        """
        check_threshold(threshold)
        if camera is not None:
            own = RuleSettings.load(camera)
            rules, aspect, rotate = own.rules_at(recorded_at), aspect or own.aspect, rotate or own.rotate or 0
        profile = Profile.load(profile) if isinstance(profile, str | Path) else profile
        with (
            VideoReader(
                Path(path), fps=fps, aspect=aspect, rotate=rotate, limits=limits, threads=self.threads
            ) as reader,
            ObservationsWriter(observations_path) if observations_path else nullcontext() as writer,
        ):
            file = self.track(reader)
            with closing(file.pieces(on_progress)) as pieces:
                result = result_of(
                    self.scorer,
                    writer.passing(pieces) if writer else pieces,
                    file.size,
                    file.header,
                    profile=profile,
                    rules=rules,
                    threshold=threshold,
                    tracks_path=tracks_path,
                )
            if writer:
                writer.write_header(file.header())
        return result

    def track(self, reader: VideoReader) -> TrackedFile:
        return TrackedFile(reader, self.networks, self.tracker_settings)

    def stream(
        self,
        frames: Iterable[Pixels],
        size: tuple[int, int],
        *,
        profile: Profile | None = None,
        rules: Rules = NO_RULES,
        threshold: float = DEFAULT_THRESHOLD,
        carried: Carryover = NOTHING_CARRIED,
        is_busy: Callable[[], bool] = never,
        on_sideways: Callable[[int | None], None] = lambda turn: None,
    ) -> Iterator[Settled]:
        """Scores and events as they settle, at most 2 s behind the newest frame. Any thread may call this.

        While `is_busy`, the costly extras are left out. `on_sideways` gets any turn that the picture needs.
        """
        last_down = [np.array(fall.box) * (size * 2) for fall in carried.falls]
        observer = Observer(self.networks, self.tracker_settings, is_busy, last_down)

        def pieces() -> Iterator[Observed]:
            for piece in observer.live(read_intervals(frames, size, self.tracker_settings)):
                yield piece
                on_sideways(observer.orientation.turn)

        return self.scorer.stream(
            pieces(), size, profile=profile, rules=rules, threshold=threshold, carried=carried
        )


@cache
def _default_scorer() -> VideoScorer:
    return VideoScorer()


def score_video(path: str | Path, **options: Any) -> Result:
    """`VideoScorer.score`, with models that are loaded on the first call and kept."""
    return _default_scorer().score(path, **options)
