"""Find the videos in a recorder's folder, and tell which are no longer being written."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bipoco.video.file_view import open_view
from bipoco.video.structure import declared_size, is_cut_short, is_mp4, lacks_mp4_index, mp4_boxes
from bipoco_cli.inputs import ANNOTATED_SUFFIX, VIDEO_SUFFIXES

SETTLE_S = 3.0
"""How long a file must stay as it is when something else shows that it is finished."""

SILENCE_S = 90.0
"""And when nothing does. FFmpeg writes 256 KB at a time, which takes a minute in an empty room."""

_NOT_RECORDINGS = (".", "@", "#", "$")
"""How the names of hidden files, and of a NAS's thumbnail and waste folders, begin."""

_PREVIEW_FOLDERS = (("clips", "previews"), ("clips", "review"))
"""Frigate's sped-up copies, in which every walker runs."""


@dataclass(frozen=True)
class RecordedFile:
    path: Path
    size: int
    mtime_ns: int
    inode: int


def recordings_in(folder: Path) -> Iterator[RecordedFile]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [
            name
            for name in folders
            if not name.startswith(_NOT_RECORDINGS) and (Path(parent).name, name) not in _PREVIEW_FOLDERS
        ]
        for name in names:
            path = Path(parent, name)
            if path.suffix.lower() in VIDEO_SUFFIXES and not (
                name.startswith(".") or name.endswith(ANNOTATED_SUFFIX)
            ):
                with suppress(OSError):  # The recorder has just removed it.
                    if path.is_file():
                        yield look_at(path)


def look_at(path: Path) -> RecordedFile:
    status = path.stat()
    return RecordedFile(path, status.st_size, status.st_mtime_ns, status.st_ino)


class Settling:
    """Goes by what it sees change, since a copy in progress may already have an old modification time."""

    def __init__(self) -> None:
        self._same_since: dict[RecordedFile, float] = {}
        self._first_seen: dict[Path, float] = {}

    def observe(self, waiting: list[RecordedFile]) -> None:
        now = time.monotonic()
        self._same_since = {each: self._same_since.get(each, now) for each in waiting}
        self._first_seen = {each.path: self._first_seen.get(each.path, now) for each in waiting}

    def is_finished(self, recording: RecordedFile, *, later: RecordedFile | None) -> bool:
        """`later` is the same camera's newest file, if that is another."""
        still_s = time.monotonic() - self._same_since[recording]
        if not SETTLE_S <= still_s < SILENCE_S:
            return still_s >= SILENCE_S
        with open_view(recording.path) as file:
            if file.size == 0 or is_cut_short(file) or lacks_mp4_index(file):
                return False
            if is_mp4(file):
                # An index is written last. With fragments it comes first, and `mfra` may close the file.
                boxes = {name for name, _ in mp4_boxes(file)}
                if b"mfra" in boxes or (b"mdat" in boxes and b"moof" not in boxes):
                    return True
            elif declared_size(file) == file.size:
                return True
        # A file that grew beside this one is another channel's, and not the next.
        if later and self._first_seen[later.path] >= self._same_since[recording] - SETTLE_S:
            return True
        return time.time() - recording.mtime_ns / 1e9 >= SILENCE_S
