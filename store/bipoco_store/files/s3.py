"""Files in an S3 bucket, for workers on other machines. Credentials come from boto3's usual places."""

import io
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, Any

import boto3
from boto3.exceptions import Boto3Error
from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from bipoco.progress import ProgressCallback, ignore_progress
from bipoco_store.errors import StorageError

READ_AHEAD_BYTES = 2**20

# On the caller's thread, as a progress callback expects.
_TRANSFER = TransferConfig(use_threads=False, multipart_chunksize=64 * 2**20)


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except ClientError as error:
        code = error.response["Error"]["Code"]
        if code in ("404", "NoSuchKey") and error.operation_name != "HeadBucket":
            raise FileNotFoundError from error
        raise StorageError(f"The file store refused ({code}).") from error
    except (BotoCoreError, Boto3Error) as error:
        raise StorageError(f"The file store can't be reached ({type(error).__name__}).") from error


class S3Store:
    def __init__(self, url: str, endpoint: str | None) -> None:
        self._bucket, _, prefix = url.removeprefix("s3://").partition("/")
        self._prefix = f"{prefix.strip('/')}/".lstrip("/")
        config = Config(connect_timeout=5, read_timeout=30, retries={"mode": "standard", "max_attempts": 1})
        self._client = boto3.client("s3", endpoint_url=endpoint, config=config)

    def put(self, key: str, source: Path, on_progress: ProgressCallback = ignore_progress) -> None:
        with _plain_errors():
            self._client.upload_file(
                str(source), **self._locate(key), Callback=lambda _: on_progress(1), Config=_TRANSFER
            )

    def fetch(self, key: str, scratch: Path, on_progress: ProgressCallback = ignore_progress) -> Path:
        copy = scratch / Path(key).name
        with _plain_errors():
            self._client.download_file(
                **self._locate(key), Filename=str(copy), Callback=lambda _: on_progress(0), Config=_TRANSFER
            )
        return copy

    def open(self, key: str) -> IO[bytes]:
        return io.BufferedReader(_RangeReader(self, key), READ_AHEAD_BYTES)

    def size(self, key: str) -> int:
        with _plain_errors():
            return int(self._client.head_object(**self._locate(key))["ContentLength"])

    def stream(self, key: str, first: int, last: int) -> Iterator[bytes]:
        with _plain_errors():
            answer = self._client.get_object(**self._locate(key), Range=f"bytes={first}-{last}")
            with closing(answer["Body"]) as body:
                yield from body.iter_chunks(READ_AHEAD_BYTES)

    def remove(self, key: str) -> None:
        within = {"Bucket": self._bucket, "Prefix": self._prefix + key}
        with _plain_errors():
            for page in self._client.get_paginator("list_objects_v2").paginate(**within):
                for stored in page.get("Contents", []):
                    self._client.delete_object(Bucket=self._bucket, Key=stored["Key"])
            # A process that was killed while storing leaves parts that no listing of objects shows.
            for upload in self._client.list_multipart_uploads(**within).get("Uploads", []):
                self._client.abort_multipart_upload(
                    Bucket=self._bucket, Key=upload["Key"], UploadId=upload["UploadId"]
                )

    def check(self) -> None:
        with _plain_errors():
            self._client.head_bucket(Bucket=self._bucket)

    def _locate(self, key: str) -> dict[str, str]:
        return {"Bucket": self._bucket, "Key": self._prefix + key}


class _RangeReader(io.RawIOBase):
    def __init__(self, store: S3Store, key: str) -> None:
        self._store, self._key = store, key
        self._size = store.size(key)
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._size}[whence]
        if position < 0:
            raise OSError("Can't seek to before the start of the file.")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        count = min(len(buffer), self._size - self._position)
        if count <= 0:
            return 0
        buffer[:count] = b"".join(self._store.stream(self._key, self._position, self._position + count - 1))
        self._position += count
        return count
