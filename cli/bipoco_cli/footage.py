"""Read the normal footage that `bipoco calibrate` and `bipoco train` learn from."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from bipoco.errors import InputError
from bipoco.pipeline import VideoScorer
from bipoco.pose.figures import Figure
from bipoco.settings import ModelSettings
from bipoco.tracks.files.reader import read_track_file
from bipoco.video.reader import probe_video
from bipoco_cli.console import progress_bar
from bipoco_cli.inputs import find_videos, printable


def check_videos(videos: Sequence[Path], fps: float | None) -> None:
    """Refuse a bad file now, not after minutes of work on the others."""
    for video in videos:
        with _naming(video):
            probe_video(video, fps=fps)


def read_figures(paths: Sequence[Path], fps: float | None, settings: ModelSettings) -> list[Figure]:
    """The people in videos and in track files. A folder gives its videos or, if it has none, its JSON."""
    videos, track_files = [], []
    for path in paths:
        try:
            found = find_videos([path])
        except InputError:
            found = sorted(path.rglob("*.json"))
            if not found:
                raise
        track_files += [file for file in found if file.suffix.lower() == ".json"]
        videos += [file for file in found if file.suffix.lower() != ".json"]
    check_videos(videos, fps)

    figures = []
    for file in track_files:
        if fps is None:
            raise InputError("Track files give no frame rate. Set it with --fps.")
        with _naming(file):
            figures += [Figure.from_track(track) for track in read_track_file(file, fps).tracks]
    if videos:
        scorer = VideoScorer(settings.model_copy(update={"predictor": None}))
        for number, video in enumerate(videos, 1):
            label = f"{printable(Path(video.name))} ({number}/{len(videos)})"
            with _naming(video), progress_bar(label) as on_progress:
                figures += scorer.find_figures(video, fps=fps, on_progress=on_progress)[0]
    return figures


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{printable(path)}: {error}") from error
