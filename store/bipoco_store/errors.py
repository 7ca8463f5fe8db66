"""Failures of the service's own parts, as opposed to bad input."""

import shutil
from pathlib import Path

from bipoco.errors import BipocoError


class StorageError(BipocoError):
    """The file store did not answer, or refused."""


class DiskFullError(StorageError):
    def __init__(self, folder: Path) -> None:
        super().__init__(
            f"The server's disk is full. {describe_disk(folder)} Delete jobs or free some space."
        )


class QueueFullError(BipocoError):
    """As many jobs are waiting as the operator allows."""


def describe_disk(folder: Path) -> str:
    mount = next(each for each in (folder.resolve(), *folder.resolve().parents) if each.is_mount())
    return (
        f"The disk at {mount}, which holds {folder}, has {shutil.disk_usage(mount).free / 1e6:,.0f} MB free."
    )
