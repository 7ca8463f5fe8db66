"""Files that nothing owns any more, and that wait to be removed."""

from contextlib import suppress

from redis import Redis

from bipoco_store import keys
from bipoco_store.connection import due
from bipoco_store.errors import StorageError
from bipoco_store.files import FileStore


class Trash:
    def __init__(self, redis: Redis, files: FileStore) -> None:
        self._redis = redis
        self._files = files

    def sweep(self) -> None:
        for folder in due(self._redis, keys.TRASH):
            self._files.remove(folder)
            self._redis.zrem(keys.TRASH, folder)

    def remove_early(self, folder: str | None) -> None:
        """For a folder that is in the trash, and so goes later if the file store is away now."""
        if folder:
            with suppress(StorageError):
                self._files.remove(folder)
