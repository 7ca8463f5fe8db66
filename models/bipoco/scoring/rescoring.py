"""Gather a whole stream's scores into a result. Stored observations need no video and no pose networks."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import IO

from bipoco.progress import ProgressCallback, ignore_progress
from bipoco.results.carryover import NOTHING_CARRIED
from bipoco.results.events import DEFAULT_THRESHOLD
from bipoco.results.frames import FrameScores
from bipoco.results.result import Result
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.results.tracks_file import TracksWriter
from bipoco.rules import NO_RULES, Rules
from bipoco.scoring.scorer import Adjustment, Scorer
from bipoco.settings import ModelSettings
from bipoco.tracks.observations import Observed
from bipoco.tracks.observations_file import ObservationsHeader, iter_observations, read_header


def rescore(
    observations: Path | IO[bytes],
    scorer: Scorer | ModelSettings,
    *,
    profile: Adjustment | None = None,
    rules: Rules = NO_RULES,
    threshold: float = DEFAULT_THRESHOLD,
    tracks_path: Path | None = None,
    on_progress: ProgressCallback = ignore_progress,
) -> Result:
    header = read_header(observations)

    def pieces() -> Iterator[Observed]:
        frames = 0
        for piece in iter_observations(observations):
            yield piece
            frames += len(piece.frame_times_s)
            on_progress(frames / header.video.frames)

    return result_of(
        scorer if isinstance(scorer, Scorer) else Scorer(scorer),
        pieces(),
        (header.video.width, header.video.height),
        lambda: header,
        profile=profile,
        rules=rules,
        threshold=threshold,
        tracks_path=tracks_path,
    )


def result_of(
    scorer: Scorer,
    pieces: Iterable[Observed],
    size: tuple[int, int],
    header_at_end: Callable[[], ObservationsHeader],
    *,
    profile: Adjustment | None = None,
    rules: Rules = NO_RULES,
    threshold: float = DEFAULT_THRESHOLD,
    tracks_path: Path | None = None,
) -> Result:
    frames, tracks, carryover = [], [], NOTHING_CARRIED
    with TracksWriter(tracks_path) if tracks_path else nullcontext() as writer:
        for settled in scorer.stream(pieces, size, profile=profile, rules=rules, threshold=threshold):
            frames.append(settled.frames)
            carryover = settled.carryover
            if writer:
                writer.write(settled.tracks)
            else:
                tracks.append(settled.tracks)
    header = header_at_end()
    model = replace(
        scorer.model,
        networks=header.networks,
        tracker=header.tracker,
        profile=profile.version if profile else None,
    )
    return Result(
        header.video,
        model,
        FrameScores.concatenate(frames),
        threshold,
        header.warnings + rules.warnings + (profile.doubts(model, header.view) if profile else []),
        header.gaps,
        tracks_source=tracks_path or ScoredTracks.concatenate(tracks),
        carryover=carryover,
    )
