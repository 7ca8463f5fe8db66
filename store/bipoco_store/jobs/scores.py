"""Jobs' per-frame scores: the recent ones in Redis, and the same bytes in the file store for the rest.

They are the packed frames, then the raised scores. Result format 2 has the count of frames in place of
the headers, and format 1 only frames.
"""

import struct
from contextlib import suppress
from itertools import accumulate, count, takewhile
from typing import cast

import numpy as np
from redis import Redis
from redis.utils import str_if_bytes

from bipoco.results.frames import FrameScores, packed_frame
from bipoco.results.migrations import (
    FORMAT_1_FRAME,
    FORMAT_2_FRAME,
    frames_from_format_1,
    frames_from_format_2,
)
from bipoco.results.packing import MARK, read_header
from bipoco.results.result import Result
from bipoco_store import keys
from bipoco_store.files import FileStore
from bipoco_store.files.scratch import Scratch
from bipoco_store.jobs.job import ScoreJob
from bipoco_store.jobs.transaction import Transaction, transact

MAX_RECENT_JOBS = 1000

_FRAME_COUNT = struct.Struct("<I")
_LONGEST_HEADER = 4096


def pack_frames(frames: FrameScores) -> bytes:
    return frames.to_bytes() + frames.raised_bytes()


def _unpack_frames(packed: bytes) -> FrameScores:
    if packed.startswith(MARK):
        return FrameScores.from_bytes(packed)
    end = _FRAME_COUNT.size + _FRAME_COUNT.unpack_from(packed)[0] * FORMAT_2_FRAME.itemsize
    return frames_from_format_2(packed[_FRAME_COUNT.size : end], packed[end:])


def store_result(transaction: Transaction, job: ScoreJob, result: Result) -> None:
    scores = result.frames.score
    peak = None if np.isnan(scores).all() else int(np.nanargmax(scores))
    job.frame_count = len(scores)
    job.summary = {
        **result.summary(),
        "peak_frame": peak,
        "peak_score": None if peak is None else float(scores[peak]),
        "event_count": len(result.events),
    }
    transaction.write.set(keys.frames(job.id), pack_frames(result.frames))
    transaction.write.zadd(keys.RECENT_SCORES, {job.id: transaction.now})


class Scores:
    def __init__(self, redis: Redis, files: FileStore, scratch: Scratch) -> None:
        self._redis = redis
        self._files = files
        self._scratch = scratch

    def frames(self, job: ScoreJob, start: int, count: int) -> FrameScores:
        """Without what only events need."""
        if job.frame_count is None:
            size = FORMAT_1_FRAME.itemsize
            return frames_from_format_1(self._read(job, start * size, count * size))
        if (count := min(count, job.frame_count - start)) <= 0:
            return FrameScores.empty()
        if not (head := self._read(job, 0, _LONGEST_HEADER)).startswith(MARK):
            size = FORMAT_2_FRAME.itemsize
            return frames_from_format_2(self._read(job, _FRAME_COUNT.size + start * size, count * size))
        header, first = read_header(head)
        size = packed_frame(len(header["kinds"])).itemsize
        return FrameScores.from_rows(self._read(job, first + start * size, count * size), header["kinds"])

    def result(self, job: ScoreJob) -> Result | None:
        """None unless the job has succeeded and is still there."""
        if job.summary:
            with suppress(FileNotFoundError):
                unpack = frames_from_format_1 if job.frame_count is None else _unpack_frames
                return Result.from_summary(job.summary, unpack(self._read(job)))
        return None

    def so_far(self, job: ScoreJob) -> FrameScores:
        """Of a long recording's finished parts, up to the first that is not."""
        stored = self._redis.hgetall(keys.part_scores(job.id))
        leading = takewhile(bool, (stored.get(b"%d" % number) for number in count()))
        return FrameScores.concatenate([_unpack_frames(cast(bytes, packed)) for packed in leading])

    def archive(self, keep_bytes: int) -> None:
        """Move all but the newest scores to the file store. Any number of processes may do this at once."""
        newest_first = list(
            map(str_if_bytes, cast(list[bytes], self._redis.zrevrange(keys.RECENT_SCORES, 0, -1)))
        )
        with self._redis.pipeline(transaction=False) as pipeline:
            for job_id in newest_first[:MAX_RECENT_JOBS]:
                pipeline.strlen(keys.frames(job_id))
            kept = sum(total <= keep_bytes for total in accumulate(pipeline.execute()))
        for job_id in newest_first[kept:]:
            self._archive(job_id)

    def _archive(self, job_id: str) -> None:
        job = transact(self._redis, lambda transaction: transaction.get_scoring(job_id))
        if job is None or (packed := self._redis.get(keys.frames(job_id))) is None:
            return
        with self._scratch.folder() as folder:
            (folder / "scores").write_bytes(cast(bytes, packed))
            self._files.put(job.scores_key, folder / "scores")

        def change(transaction: Transaction) -> None:
            if transaction.get(job_id) is None:
                transaction.abandon_files(job_id, delay_s=0)
            transaction.write.delete(keys.frames(job_id))
            transaction.write.zrem(keys.RECENT_SCORES, job_id)

        transact(self._redis, change)

    def _read(self, job: ScoreJob, first: int = 0, size: int = -1) -> bytes:
        with self._redis.pipeline() as pipeline:
            pipeline.exists(keys.frames(job.id))
            pipeline.getrange(keys.frames(job.id), first, -1 if size < 0 else first + size - 1)
            is_recent, packed = pipeline.execute()
        if is_recent:
            return cast(bytes, packed)
        with self._files.open(job.scores_key) as file:
            file.seek(first)
            return file.read(size)
