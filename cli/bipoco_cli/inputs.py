"""Turn the files and folders on a command line into a list of videos."""

from collections.abc import Sequence
from pathlib import Path

from bipoco.errors import InputError

VIDEO_SUFFIXES = frozenset(
    {".264", ".265", ".3gp", ".asf", ".avi", ".dav", ".flv", ".h264", ".h265", ".hevc", ".m2ts", ".m4v"}
    | {".mjpeg", ".mjpg", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".ps", ".ts", ".webm", ".wmv"}
)
ANNOTATED_SUFFIX = ".annotated.mp4"


def find_videos(paths: Sequence[Path]) -> list[Path]:
    """Files are taken as given. Folders are searched in depth, in name order. Nothing is listed twice."""
    videos: dict[Path, Path] = {}
    for path in paths:
        found = _videos_in(path) if path.is_dir() else [path]
        if not found:
            raise InputError(f"There are no videos in {printable(path)}.")
        for video in found:
            videos.setdefault(video.resolve(), video)
    return list(videos.values())


def names_one_file(paths: Sequence[Path]) -> bool:
    """The shape of the output follows the command line, not what a folder happens to hold."""
    return len(paths) == 1 and not paths[0].is_dir()


def printable(path: Path) -> str:
    """A file name can't move the terminal's cursor, or fail to encode."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in str(path))


def _videos_in(folder: Path) -> list[Path]:
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and not path.name.endswith(ANNOTATED_SUFFIX)
        and _is_video(path)
    ]


def _is_video(path: Path) -> bool:
    """A broken .mp4 is to be reported, a note beside it is not, and a recorder's own suffix is no bar."""
    from bipoco.video.limits import NO_LIMITS
    from bipoco.video.reader import probe_video

    if path.suffix.lower() not in VIDEO_SUFFIXES:
        try:
            probe_video(path, NO_LIMITS)
        except (InputError, OSError):
            return False
    return True
