"""What the gateway has its helper processes do. Each imports its decoder only there."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from pathlib import Path
from typing import Any

from bipoco.errors import InputError, LimitError
from bipoco.results.result import Result
from bipoco.video.limits import VideoLimits
from bipoco_store.files import FileStore, open_file_store
from bipoco_store.jobs.job import Reading, ScoreJob
from bipoco_store.settings import ServiceSettings


@cache
def files() -> FileStore:
    return open_file_store(ServiceSettings())


class Content(Enum):
    VIDEO = auto()
    TRACKS = auto()
    TRAJECTORIES = auto()


@dataclass(frozen=True)
class Examined:
    content: Content
    fps: float | None
    media_type: str | None = None
    """Of a video that browsers can play as it is."""

    lost_start_s: float = 0


def examine(path: Path, job: ScoreJob, limits: VideoLimits, raw_fps: float | None) -> Examined:
    """`raw_fps` counts only for a file that has no times of its own."""
    from bipoco.tracks.files.reader import is_track_file
    from bipoco.video.reader import probe_video
    from bipoco.video.source import has_timestamps

    if is_track_file(path):
        if job.prototype:
            raise InputError("This is a track file of people, which is scored without a motion prototype.")
        return Examined(Content.TRACKS, job.fps or raw_fps)
    if job.size:
        raise InputError("`size` is for track files. For a video's shape, use `aspect`.")
    if job.prototype and _holds_trajectories(path):
        return Examined(Content.TRAJECTORIES, job.fps)
    try:
        fps = job.fps or (raw_fps if raw_fps and not has_timestamps(path) else None)
        header = probe_video(path, limits, fps=fps, aspect=job.aspect, rotate=job.rotate)
    except InputError as error:
        if not isinstance(error, LimitError) and _holds_trajectories(path):
            raise InputError(
                "This is a table of text, and no video. If it is a trajectory file, choose a motion "
                "prototype to compare it with."
            ) from error
        raise
    media_type = header.media_type if header.browser_playable else None
    return Examined(Content.VIDEO, fps, media_type, header.lost_start_s)


def _holds_trajectories(path: Path) -> bool:
    from bipoco.prototypes import is_trajectory_file

    return is_trajectory_file(path)


def check_stretches(stretches: list[str], file_count: int) -> None:
    from bipoco.prototypes import Source, Stretch, cut

    cut([Source(Path("upload"))] * file_count, map(Stretch.parse, stretches))


def thumbnail(key: str, time_s: float, reading: Reading, width: int) -> bytes:
    from bipoco.video.thumbnail import thumbnail_jpeg

    with files().open(key) as video:
        return thumbnail_jpeg(video, time_s, **reading, width=width)


def profile(
    footage: list[tuple[ScoreJob, Result]], false_alarms_per_hour: float, scratch: Path
) -> tuple[str, dict[str, Any]]:
    """The profile's document and its summary."""
    from bipoco.profiles import fit_profile

    fitted = fit_profile(
        [(result, files().fetch(job.output_key, scratch)) for job, result in footage],
        views=[_view(job) for job, _ in footage],
        names=[job.name for job, _ in footage],
        false_alarms_per_hour=false_alarms_per_hour,
    )
    return fitted.to_json(), fitted.summary()


def live_profile(
    camera: str, minutes: list[bytes], view: list[float] | None, false_alarms_per_hour: float
) -> tuple[str, dict[str, Any]]:
    from bipoco.profiles.fitting import fit_samples
    from bipoco.profiles.live_sample import samples_of_minutes

    fitted = fit_samples(samples_of_minutes(camera, minutes, view), false_alarms_per_hour)
    return fitted.to_json(), fitted.summary()


def _view(job: ScoreJob) -> list[float] | None:
    from bipoco.tracks.observations_file import read_header

    if job.observations_key is None:
        return None
    with files().open(job.observations_key) as observations:
        return read_header(observations).view
