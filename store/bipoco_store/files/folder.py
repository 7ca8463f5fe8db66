"""Files in a folder that the gateway and the workers share."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from bipoco.progress import ProgressCallback, ignore_progress
from bipoco_store.errors import StorageError


class FolderStore:
    def __init__(self, root: Path) -> None:
        self._root = root

    def path(self, key: str) -> Path:
        return self._root / key

    def put(self, key: str, source: Path, on_progress: ProgressCallback = ignore_progress) -> None:
        _sync(source)
        with self._creating(key) as target:
            source.rename(target)

    def copy(self, key: str, target_key: str) -> None:
        with self._creating(target_key) as target:
            try:
                target.hardlink_to(self.path(key))  # Stored files never change.
            except OSError:  # Some network and memory-card file systems have no hard links.
                _sync(shutil.copyfile(self.path(key), target))

    def fetch(self, key: str, scratch: Path, on_progress: ProgressCallback = ignore_progress) -> Path:
        return self.path(key).resolve(strict=True)

    def open(self, key: str) -> IO[bytes]:
        return self.path(key).open("rb")

    def remove(self, key: str) -> None:
        path = self.path(key)
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)  # Another process may be removing it too.
            if path.exists():
                raise StorageError("Some files could not be removed yet.")
        else:
            path.unlink(missing_ok=True)

    def check(self) -> None:
        if not os.access(self._root, os.W_OK):
            raise StorageError("The data folder can't be written to.")

    @contextmanager
    def _creating(self, key: str) -> Iterator[Path]:
        self.path(key).parent.mkdir(parents=True, exist_ok=True)
        yield self.path(key)
        for folder in Path(key).parents:
            _sync(self._root / folder)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
