"""Failures of the service's own parts, as opposed to bad input."""

from bipoco.errors import BipocoError


class StorageError(BipocoError):
    """The file store did not answer, or refused."""


class DiskFullError(StorageError):
    def __init__(self, message: str = "The server's disk is full. Delete jobs or free some space.") -> None:
        super().__init__(message)


class QueueFullError(BipocoError):
    """As many jobs are waiting as the operator allows."""
