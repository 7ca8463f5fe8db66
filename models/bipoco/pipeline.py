"""The main job: from a video file to its result. The command, the worker and Python callers all run this."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from bipoco.analysis.blocks import Block, cut_blocks
from bipoco.analysis.figure_scorer import FigureScorer
from bipoco.arrays import Floats
from bipoco.networks.cpus import thread_count
from bipoco.pose.figures import HEIGHT_REACH_S, Figure, build_figure
from bipoco.pose.intervals import picture_size
from bipoco.pose.legs import group_legs
from bipoco.pose.stage import PoseStage, Stretch
from bipoco.progress import ProgressCallback, ignore_progress
from bipoco.results.frames import FrameScores
from bipoco.results.result import Result
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.results.tracks_file import TracksWriter
from bipoco.scoring.track_scorer import TrackScorer
from bipoco.settings import ModelSettings
from bipoco.video.limits import DEFAULT_LIMITS, VideoLimits
from bipoco.video.reader import VideoReader

if TYPE_CHECKING:
    from bipoco.profiles import Profile

LOWEST_GOOD_FPS = 4.5


class VideoScorer:
    """Loads the models once, fetching them on first use, and then scores any number of clips."""

    def __init__(self, settings: ModelSettings | None = None) -> None:
        settings = settings or ModelSettings()
        track_scorer = TrackScorer(settings)
        self.figure_scorer = FigureScorer(track_scorer)
        self.pose_stage = PoseStage.load(settings)
        self.model = track_scorer.model
        self.device = self.model.device
        self._threads = thread_count(settings)

    def score(
        self,
        path: str | Path,
        *,
        profile: "Profile | None" = None,
        fps: float | None = None,
        limits: VideoLimits = DEFAULT_LIMITS,
        tracks_path: Path | None = None,
        on_progress: ProgressCallback = ignore_progress,
    ) -> Result:
        """`fps` overrides the file's timing. `tracks_path` receives every person's poses and scores."""
        context_s = self.figure_scorer.track_scorer.context_s + HEIGHT_REACH_S
        pieces = []
        with (
            self._follow(path, fps, limits, on_progress) as (reader, stretches),
            TracksWriter(tracks_path) if tracks_path else nullcontext() as writer,
        ):
            size = reader.width, reader.height
            if profile:
                profile.check(self.model.version, size)
            for block in cut_blocks(stretches, picture_size(*size), context_s):
                tracks = ScoredTracks.concatenate(list(self._score_block(block, reader, on_progress)))
                if profile:
                    tracks = replace(tracks, score=profile.score(tracks, size))
                if writer:
                    writer.write(tracks)
                in_block = tracks.frame - block.first_frame
                pieces.append(
                    FrameScores.from_people(block.frame_times_s, in_block, tracks.track_id, tracks.score)
                )
            video, warnings = reader.info(), list(reader.warnings)
        if video.frames > 1 and video.fps < LOWEST_GOOD_FPS:
            warnings.append(
                f"At {video.fps:.3g} frames a second people are hard to follow, and events may be missed."
            )
        return Result(video, self.model, FrameScores.concatenate(pieces), warnings=warnings, gaps=reader.gaps)

    def find_figures(
        self, path: str | Path, *, fps: float | None = None, on_progress: ProgressCallback = ignore_progress
    ) -> tuple[list[Figure], Floats]:
        """Everyone in a clip, all held in memory, and the times of its frames."""
        with self._follow(path, fps, DEFAULT_LIMITS, on_progress) as (reader, stretches):
            whole = list(stretches)
        sightings = [sighting for stretch in whole for sighting in stretch.sightings]
        legs = group_legs(sightings, picture_size(reader.width, reader.height))
        frame_times_s = np.array([time_s for stretch in whole for time_s in stretch.frame_times_s])
        return [build_figure(leg, reader.width, reader.height) for leg in legs], frame_times_s

    @contextmanager
    def _follow(
        self, path: str | Path, fps: float | None, limits: VideoLimits, on_progress: ProgressCallback
    ) -> Iterator[tuple[VideoReader, Iterable[Stretch]]]:
        with (
            VideoReader(Path(path), fps=fps, limits=limits, threads=self._threads) as reader,
            closing(self.pose_stage.run(reader, lambda: on_progress(reader.progress))) as stretches,
        ):
            yield reader, stretches

    def _score_block(
        self, block: Block, reader: VideoReader, on_progress: ProgressCallback
    ) -> Iterator[ScoredTracks]:
        for leg in block.legs:
            figure = build_figure(leg, reader.width, reader.height)
            yield self.figure_scorer.score(figure, block.frame_times_s, block.first_frame)
            on_progress(reader.progress)


@cache
def _default_scorer() -> VideoScorer:
    return VideoScorer()


def score_video(path: str | Path, **options: Any) -> Result:
    """`VideoScorer.score`, with models that are loaded on the first call and kept."""
    return _default_scorer().score(path, **options)
