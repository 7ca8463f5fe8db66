"""The bytes of a video, as FFmpeg gets to see them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from bipoco.errors import InputError

VideoFile = str | Path | IO[bytes]
"""A path, or an open file that can seek."""


class FileView:
    """Has a position of its own, and no name: neither a suffix nor `concat:a|b` can steer FFmpeg."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._position = 0
        self.size = file.seek(0, os.SEEK_END)
        self.patches: dict[int, bytes] = {}
        """Bytes that readers get in place of the file's own, by offset."""

    def read_at(self, offset: int, count: int) -> bytes:
        if not 0 <= offset < self.size:
            return b""
        self._file.seek(offset)
        data = self._file.read(count)
        for start, patch in self.patches.items():
            if offset - len(patch) < start < offset + len(data):
                at = start - offset
                data = (data[: max(at, 0)] + patch[max(-at, 0) :] + data[at + len(patch) :])[: len(data)]
        return data

    def read(self, count: int) -> bytes:
        data = self.read_at(self._position, count)
        self._position += len(data)
        return data

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = (
            offset + {os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: self.size}[whence]
        )
        return self._position

    def tell(self) -> int:
        return self._position


@contextmanager
def open_view(video: VideoFile) -> Iterator[FileView]:
    if not isinstance(video, str | Path):
        yield FileView(video)
        return
    path = Path(video)
    if not path.is_file():
        raise InputError("This is not a regular file." if path.exists() else "There is no such file.")
    with path.open("rb") as file:
        yield FileView(file)
