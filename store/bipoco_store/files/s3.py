"""Files in an S3 bucket, for workers on other machines. Credentials come from boto3's usual places."""

import io
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, Any

import boto3
from boto3.exceptions import Boto3Error, S3UploadFailedError
from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError

from bipoco.errors import BipocoError
from bipoco.progress import ProgressCallback, ignore_progress
from bipoco_store.errors import StorageError

READ_AHEAD_BYTES = 2**20

# On the caller's thread, as a progress callback expects.
_TRANSFER = TransferConfig(use_threads=False, multipart_chunksize=64 * 2**20)


_REFUSALS = {
    "NoSuchBucket": "the bucket that BIPOCO_S3_URL names does not exist",
    "AccessDenied": "the credentials don't allow this",
    "InvalidAccessKeyId": "AWS_ACCESS_KEY_ID is wrong",
    "SignatureDoesNotMatch": "AWS_SECRET_ACCESS_KEY is wrong",
    "ExpiredToken": "AWS_SESSION_TOKEN has expired",
    "403": "the credentials are wrong, or don't allow this",
}


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except (ClientError, BotoCoreError, Boto3Error) as error:
        # An upload wraps the store's answer in an error of its own.
        cause = error.__context__ if isinstance(error, S3UploadFailedError) else error
        if isinstance(cause, NoCredentialsError):
            raise StorageError("The file store needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.") from error
        if not isinstance(cause, ClientError):
            raise StorageError(f"The file store can't be reached ({type(error).__name__}).") from error
        code = cause.response["Error"]["Code"]
        if code in ("404", "NoSuchKey"):
            raise FileNotFoundError from error
        why = f": {_REFUSALS[code]}" if code in _REFUSALS else ""
        raise StorageError(f"The file store refused ({code}){why}.") from error


class S3Store:
    def __init__(self, url: str, endpoint: str | None) -> None:
        self._bucket, _, prefix = url.removeprefix("s3://").partition("/")
        self._prefix = f"{prefix.strip('/')}/".lstrip("/")
        config = Config(
            connect_timeout=5,
            read_timeout=30,
            retries={"mode": "standard", "max_attempts": 1},
            # Many stores other than AWS refuse the checksums that boto3 sends by default.
            request_checksum_calculation=os.getenv("AWS_REQUEST_CHECKSUM_CALCULATION") or "when_required",
            response_checksum_validation=os.getenv("AWS_RESPONSE_CHECKSUM_VALIDATION") or "when_required",
        )
        try:
            self._client = boto3.client("s3", endpoint_url=endpoint, config=config)
        except (ValueError, BotoCoreError) as error:
            raise BipocoError(f"The file store's settings can't be used. {error}") from error

    def put(self, key: str, source: Path, on_progress: ProgressCallback = ignore_progress) -> None:
        with _plain_errors():
            self._client.upload_file(
                str(source), **self._locate(key), Callback=lambda _: on_progress(1), Config=_TRANSFER
            )

    def copy(self, key: str, target_key: str) -> None:
        with self._reading(key):
            self._client.copy(self._locate(key), **self._locate(target_key), Config=_TRANSFER)

    def fetch(self, key: str, scratch: Path, on_progress: ProgressCallback = ignore_progress) -> Path:
        copy = scratch / Path(key).name
        with self._reading(key):
            self._client.download_file(
                **self._locate(key), Filename=str(copy), Callback=lambda _: on_progress(0), Config=_TRANSFER
            )
        return copy

    def open(self, key: str) -> IO[bytes]:
        return io.BufferedReader(_RangeReader(self, key), READ_AHEAD_BYTES)

    def size(self, key: str) -> int:
        with self._reading(key):
            return int(self._client.head_object(**self._locate(key))["ContentLength"])

    def stream(self, key: str, first: int, last: int) -> Iterator[bytes]:
        with _plain_errors():
            answer = self._client.get_object(**self._locate(key), Range=f"bytes={first}-{last}")
            with closing(answer["Body"]) as body:
                yield from body.iter_chunks(READ_AHEAD_BYTES)

    def remove(self, key: str) -> None:
        def is_within(stored: dict[str, str]) -> bool:
            return f"{stored['Key']}/".startswith(f"{self._prefix}{key}/")

        with _plain_errors():
            for stored in filter(
                is_within, self._list("list_objects_v2", "Contents", Prefix=self._prefix + key)
            ):
                self._client.delete_object(Bucket=self._bucket, Key=stored["Key"])
            # A process that was killed while storing leaves parts that no listing of objects shows.
            # With a prefix that is not a whole key, MinIO lists none of them.
            for upload in filter(is_within, self._unfinished_uploads()):
                self._client.abort_multipart_upload(
                    Bucket=self._bucket, Key=upload["Key"], UploadId=upload["UploadId"]
                )

    def check(self) -> None:
        with _plain_errors():
            # Not HeadBucket, which credentials that are limited to the prefix may not call.
            self._client.list_objects_v2(Bucket=self._bucket, Prefix=self._prefix, MaxKeys=1)

    @contextmanager
    def _reading(self, key: str) -> Iterator[None]:
        """To credentials that may list only a prefix, AWS answers 403 for a file that isn't there."""
        with _plain_errors():
            try:
                yield
            except ClientError as error:
                if error.response["Error"]["Code"] == "403":
                    listed = self._list("list_objects_v2", "Contents", Prefix=self._prefix + key)
                    if all(stored["Key"] != self._prefix + key for stored in listed):
                        raise FileNotFoundError from error
                raise

    def _unfinished_uploads(self) -> list[dict[str, str]]:
        try:
            return list(self._list("list_multipart_uploads", "Uploads"))
        except ClientError as error:
            if error.response["Error"]["Code"] != "AccessDenied":
                raise
            return []  # AWS grants this for a whole bucket or not at all.

    def _list(self, operation: str, entries: str, **options: str) -> Iterator[dict[str, str]]:
        for page in self._client.get_paginator(operation).paginate(Bucket=self._bucket, **options):
            yield from page.get(entries, [])

    def _locate(self, key: str) -> dict[str, str]:
        return {"Bucket": self._bucket, "Key": self._prefix + key}


class _RangeReader(io.RawIOBase):
    """Not smart_open, which raises the store's refusals as OSError, so that an outage would pass for a
    damaged file; nor s3fs, which brings a second client and ties botocore's version to its own."""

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
