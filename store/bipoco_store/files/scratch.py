"""Working space in the data folder that doesn't outlive a killed process for long."""

import fcntl
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from bipoco_store.errors import DiskFullError

_LOCK = "in-use"
_TIME_TO_LOCK_S = 5


class Scratch:
    def __init__(self, data_dir: Path) -> None:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._root = data_dir / "tmp"
        # Footage is private even where the operator's data folder is not.
        for folder in (self._root, data_dir / "files"):
            folder.mkdir(mode=0o700, exist_ok=True)

    @contextmanager
    def folder(self) -> Iterator[Path]:
        # A sweep may get in the way of the removal, and will finish it.
        temporary = TemporaryDirectory(dir=self._root, ignore_cleanup_errors=True)
        with temporary as name, Path(name, _LOCK).open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield Path(name)

    def sweep(self) -> None:
        """Remove the folders of dead processes, which the system has unlocked."""
        for folder in self._root.iterdir():
            with suppress(BlockingIOError, FileNotFoundError):
                if time.time() - folder.stat().st_mtime > _TIME_TO_LOCK_S:
                    with (folder / _LOCK).open("w") as lock:
                        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                        shutil.rmtree(folder)

    def require_free(self, size_bytes: int) -> None:
        if shutil.disk_usage(self._root).free < size_bytes:
            raise DiskFullError(self._root.parent)
