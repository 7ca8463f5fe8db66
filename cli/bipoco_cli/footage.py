"""Read the normal footage that `bipoco calibrate` and `bipoco train` learn from: videos and track files."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from bipoco.errors import InputError
from bipoco.pipeline import VideoScorer
from bipoco.results.result import Result
from bipoco.settings import ModelSettings
from bipoco.track_pipeline import score_recording
from bipoco.tracks.files.reader import SUFFIXES, is_track_file, read_track_file
from bipoco.tracks.files.recording import parse_size
from bipoco.video.reader import probe_video
from bipoco_cli.console import console, progress_bar
from bipoco_cli.inputs import find_videos, printable


@dataclass(frozen=True)
class ScoredClip:
    """Its files last until the next clip is read."""

    name: str
    result: Result
    tracks_path: Path
    observations_path: Path


def find_footage(paths: Sequence[Path]) -> list[Path]:
    """A folder gives its videos or, if it has none, its track files."""
    found: list[Path] = []
    for path in paths:
        try:
            found += [path] if path.is_dir() and is_track_file(path) else find_videos([path])
        except InputError:
            if not (track_files := list(_track_files_in(path))):
                raise
            found += track_files
    return list({path.resolve(): path for path in found}.values())


def score_footage(
    sources: Sequence[Path],
    settings: ModelSettings,
    *,
    fps: float | None,
    size: str | None,
    aspect: str | None,
    rotate: int,
    needs_size: bool = False,
) -> Iterator[ScoredClip]:
    """Bad files are refused first, not after minutes of work on the others."""
    picture, recordings = None if size is None else parse_size(size), {}
    for source in sources:
        with _naming(source):
            if not (source.exists() and is_track_file(source)):
                probe_video(source, fps=fps, aspect=aspect, rotate=rotate)
                continue
            if fps is None:
                raise InputError("Track files give no frame rate. Set it with --fps.")
            recordings[source] = read_track_file(source, fps, picture)
            if needs_size and recordings[source].size is None:
                raise InputError("A profile judges places in the picture: give the video's --size too.")

    scorer = VideoScorer(settings) if len(recordings) < len(sources) else None
    with TemporaryDirectory(prefix="bipoco-") as folder:
        tracks_path, observations_path = Path(folder) / "tracks", Path(folder) / "observations"
        for number, source in enumerate(sources, 1):
            label = f"{printable(Path(source.name))} ({number}/{len(sources)})"
            with _naming(source), progress_bar(label) as on_progress:
                if scorer and source not in recordings:
                    result = scorer.score(
                        source,
                        fps=fps,
                        aspect=aspect,
                        rotate=rotate,
                        tracks_path=tracks_path,
                        observations_path=observations_path,
                        on_progress=on_progress,
                    )
                else:
                    result = score_recording(
                        recordings.pop(source),
                        settings,
                        tracks_path=tracks_path,
                        observations_path=observations_path,
                        on_progress=on_progress,
                    )
            for warning in result.warnings:
                console.print(f"{printable(source)}: {warning}", style="yellow")
            yield ScoredClip(printable(source), result, tracks_path, observations_path)


def _track_files_in(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.glob("[!.]*")):
        if path.is_dir() and not is_track_file(path):
            yield from _track_files_in(path)
        elif path.is_dir() or path.suffix.lower() in SUFFIXES:
            yield path


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{printable(path)}: {error}") from error
