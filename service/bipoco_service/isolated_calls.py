"""What the gateway has its helper processes do. Each imports its decoder only there."""

from functools import cache
from pathlib import Path
from typing import Any

from bipoco.results.result import Result
from bipoco.video.limits import VideoLimits
from bipoco_store.files import FileStore, open_file_store
from bipoco_store.settings import ServiceSettings


@cache
def _files() -> FileStore:
    return open_file_store(ServiceSettings())


def browser_media_type(path: Path, limits: VideoLimits, fps: float | None) -> str | None:
    """None for a video that browsers can't play as it is."""
    from bipoco.video.reader import probe_video

    header = probe_video(path, limits, fps=fps)
    return header.media_type if header.browser_playable else None


def holds_trajectories(path: Path) -> bool:
    from bipoco.prototypes import is_trajectory_file

    return is_trajectory_file(path)


def thumbnail(key: str, time_s: float, fps: float | None, width: int) -> bytes:
    from bipoco.video.thumbnail import thumbnail_jpeg

    with _files().open(key) as video:
        return thumbnail_jpeg(video, time_s, fps=fps, width=width)


def profile(
    results_and_tracks_keys: list[tuple[Result, str]], false_alarms_per_hour: float, scratch: Path
) -> tuple[str, dict[str, Any]]:
    """The profile's document and its summary."""
    from bipoco.profiles import fit_profile

    footage = [(result, _files().fetch(key, scratch)) for result, key in results_and_tracks_keys]
    fitted = fit_profile(footage, false_alarms_per_hour=false_alarms_per_hour)
    return fitted.to_json(), fitted.summary()
