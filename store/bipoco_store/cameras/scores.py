"""A day of each live camera's per-frame scores: the latest minutes in Redis, the rest in the file store."""

import io
import math
from contextlib import suppress
from typing import cast

import numpy as np
from redis import Redis

from bipoco.errors import BipocoError
from bipoco.results.frames import FrameScores
from bipoco.results.migrations import frames_from_format_2
from bipoco.results.packing import MARK
from bipoco_store.cameras import keys
from bipoco_store.cameras.camera import scores_folder
from bipoco_store.connection import redis_time
from bipoco_store.files import FileStore
from bipoco_store.files.scratch import Scratch
from bipoco_store.jobs.transaction import Transaction, transact
from bipoco_store.keys import TRASH

KEPT_S = 24 * 3600
CHUNK_S = 600
SCORES_FORMAT = 2
"""Blocks that name their kinds. Format 1 is bare frames of result format 2."""

_LATE_S = 60
"""A chunk stays in Redis this long after its end, for scores that are still on their way."""


class ScoreStore:
    """The frames' `time_s` are seconds since 1970."""

    def __init__(self, redis: Redis, files: FileStore, scratch: Scratch) -> None:
        self._redis = redis
        self._files = files
        self._scratch = scratch

    def append(self, camera: str, frames: FrameScores) -> None:
        chunks = frames.time_s // CHUNK_S
        with self._redis.pipeline() as pipeline:
            for chunk in np.unique(chunks):
                rows = np.flatnonzero(chunks == chunk)
                file_key = _file_key(camera, int(chunk))
                pipeline.append(keys.score_chunk(file_key), frames[rows[0] : rows[-1] + 1].to_bytes())
                pipeline.zadd(keys.SCORE_CHUNKS, {file_key: float(chunk + 1) * CHUNK_S}, nx=True)
            pipeline.execute()

    def read(self, camera: str, since: float, until: float, limit: int) -> FrameScores:
        """The first frames from `since` and before `until`."""
        now = redis_time(self._redis)
        since, until = max(since, now - KEPT_S), min(until, now + CHUNK_S)
        found = FrameScores.empty()
        for chunk in range(int(since // CHUNK_S), math.ceil(until / CHUNK_S)):
            file_key = _file_key(camera, chunk)
            # In this order, a chunk that is being moved is met twice rather than never.
            recent = cast(bytes, self._redis.get(keys.score_chunk(file_key)) or b"")
            frames = FrameScores.concatenate([self._archived(file_key), _unpack(recent)])
            time_s, rows = np.unique(frames.time_s, return_index=True)
            found = FrameScores.concatenate([found, frames.take(rows[(time_s >= since) & (time_s < until)])])
            if len(found) >= limit:
                break
        return found[:limit]

    def archive(self) -> None:
        """Move finished chunks to the file store, from which they go a day later."""
        due = self._redis.zrangebyscore(
            keys.SCORE_CHUNKS, "-inf", redis_time(self._redis) - _LATE_S, withscores=True
        )
        for file_key, end in cast(list[tuple[bytes, float]], due):
            self._archive(file_key.decode(), end)

    def _archive(self, file_key: str, end: float) -> None:
        key = keys.score_chunk(file_key)

        def move(transaction: Transaction) -> None:
            if recent := cast(bytes, transaction.watch(key).get(key)):
                self._redis.zadd(TRASH, {file_key: end + KEPT_S})
                packed = FrameScores.concatenate([self._archived(file_key), _unpack(recent)]).to_bytes()
                frames = np.frombuffer(packed, np.uint8)
                with self._scratch.folder() as folder:
                    np.savez_compressed(folder / "chunk.npz", format=SCORES_FORMAT, frames=frames)
                    self._files.put(file_key, folder / "chunk.npz")
            transaction.write.delete(key)
            transaction.write.zrem(keys.SCORE_CHUNKS, file_key)

        transact(self._redis, move)

    def _archived(self, file_key: str) -> FrameScores:
        with suppress(FileNotFoundError), self._files.open(file_key) as file:
            chunk = np.load(io.BytesIO(file.read()))
            if chunk["format"] > SCORES_FORMAT:
                raise BipocoError(f"These scores have format {chunk['format']}; upgrade BiPOCO to open them.")
            return _unpack(bytes(chunk["frames"]))
        return FrameScores.empty()


def _unpack(packed: bytes) -> FrameScores:
    """The chunk in which an upgrade falls starts in one format and goes on in the other."""
    earlier, mark, rest = packed.partition(MARK)
    return FrameScores.concatenate([frames_from_format_2(earlier), FrameScores.from_bytes(mark + rest)])


def drop_scores(transaction: Transaction, camera: str) -> None:
    folder = scores_folder(camera)
    chunks = list(transaction.watch(keys.SCORE_CHUNKS).zscan_iter(keys.SCORE_CHUNKS, f"{folder}/*"))
    for file_key, _ in chunks:
        transaction.write.delete(keys.score_chunk(file_key.decode()))
        transaction.write.zrem(keys.SCORE_CHUNKS, file_key)
    transaction.abandon_files(folder)


def _file_key(camera: str, chunk: int) -> str:
    return f"{scores_folder(camera)}/{chunk}.npz"
