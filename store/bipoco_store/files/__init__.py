"""Where videos, tracks and previews are kept: a folder, or S3."""

from pathlib import Path
from typing import IO, Protocol

from bipoco.progress import ProgressCallback, ignore_progress
from bipoco_store.files.folder import FolderStore
from bipoco_store.settings import ServiceSettings


class FileStore(Protocol):
    """Keys are relative paths. A missing file raises FileNotFoundError; an outage, StorageError."""

    def put(self, key: str, source: Path, on_progress: ProgressCallback = ignore_progress) -> None:
        """Store the file durably, whole or not at all. `source` may be gone afterwards."""

    def copy(self, key: str, target_key: str) -> None:
        """Give a stored file a second key, which outlives the first."""

    def fetch(self, key: str, scratch: Path, on_progress: ProgressCallback = ignore_progress) -> Path:
        """A path to read the file from; a copy in `scratch` if one is needed."""

    def open(self, key: str) -> IO[bytes]:
        """A seekable file, for reading a small part of a large one."""

    def remove(self, key: str) -> None:
        """Remove the file, or the folder with all that is in it, if it is there."""

    def check(self) -> None:
        """Raise StorageError unless the store can be reached."""


def open_file_store(settings: ServiceSettings) -> FileStore:
    if settings.s3_url is None:
        return FolderStore(settings.data_dir / "files")
    from bipoco_store.files.s3 import S3Store  # boto3 is slow to import

    return S3Store(settings.s3_url, settings.s3_endpoint)
