"""Stream a request's files to disk, whether it is a form or the bare file."""

import asyncio
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from fastapi import HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from python_multipart import MultipartParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import parse_options_header

from bipoco.errors import InputError, LimitError
from bipoco_service.context import Gateway

MAX_NAME_LENGTH = 255

IDLE_TIMEOUT_S = 120
"""A sender that is silent this long has lost its connection."""

_OPTIONS = (
    b"name camera recorded_at aspect rotate fps raw_fps size profile prototype time_scale stretch "
    b"start_s end_s region tolerance max_dropout_s"
).split()
_BINARY = {"type": "string", "format": "binary"}


@dataclass(frozen=True)
class Upload:
    name: str
    path: Path


def upload_body_schema(*, several: bool) -> dict[str, Any]:
    """FastAPI would read the whole body before our checks if we declared it as a parameter."""
    field = {"type": "array", "items": _BINARY, "minItems": 1} if several else _BINARY
    form = {"type": "object", "properties": {"file": field}, "required": ["file"]}
    content = {"multipart/form-data": {"schema": form}, "application/octet-stream": {"schema": _BINARY}}
    return {"requestBody": {"required": True, "content": content}}


async def receive_files(request: Request, gateway: Gateway, folder: Path, max_files: int) -> list[Upload]:
    settings = gateway.settings
    announced = int(request.headers.get("content-length", 0))
    _check_size(announced, settings.max_upload_bytes)
    gateway.scratch.require_free(announced + settings.min_free_bytes)

    files = _Files(folder, max_files)
    media_type, options = parse_options_header(request.headers.get("content-type"))
    received = 0
    try:
        body = (
            _Form(files, options.get(b"boundary")) if media_type == b"multipart/form-data" else _Bare(files)
        )

        def store(piece: bytes) -> None:
            gateway.scratch.require_free(settings.min_free_bytes)
            body.write(piece)

        pieces = request.stream()
        while piece := await _next_piece(pieces):
            received += len(piece)
            _check_size(received, settings.max_upload_bytes)
            async with gateway.pacer.upload_turn():
                await run_in_threadpool(store, piece)
    except FormParserError as error:
        raise HTTPException(400, "The multipart form is malformed.") from error
    finally:
        files.close()
    if not body.complete:
        raise HTTPException(400, "The multipart form is cut short.")
    if not files.uploads:
        raise InputError("The form has no field named `file`.")
    return files.uploads


async def _next_piece(pieces: Any) -> bytes:
    try:
        async with asyncio.timeout(IDLE_TIMEOUT_S):
            return bytes(await anext(pieces, b""))
    except TimeoutError:
        raise HTTPException(408, "The upload stalled.", {"Connection": "close"}) from None


def _check_size(size_bytes: int, limit: int) -> None:
    if size_bytes > limit:
        raise LimitError(f"The upload is over the limit of {limit:,} bytes.")


class _Files:
    """The names that users give never become paths."""

    def __init__(self, folder: Path, max_files: int) -> None:
        self.uploads: list[Upload] = []
        self._folder = folder
        self._max_files = max_files
        self._file: IO[bytes] | None = None

    def open(self, name: str) -> None:
        if len(self.uploads) == self._max_files:
            raise InputError(f"The form has too many files; this request takes up to {self._max_files}.")
        path = self._folder / f"upload-{len(self.uploads) + 1}"
        self.uploads.append(Upload(name[:MAX_NAME_LENGTH] or "upload", path))
        self._file = path.open("wb")

    def write(self, data: bytes | memoryview) -> None:
        if self._file:
            self._file.write(data)

    def close(self) -> None:
        file, self._file = self._file, None
        if file:
            file.close()


class _Bare:
    complete = True

    def __init__(self, files: _Files) -> None:
        files.open("")
        self.write = files.write


class _Form:
    def __init__(self, files: _Files, boundary: bytes | None) -> None:
        if not boundary:
            raise FormParserError
        self.complete = False
        self._files = files
        self._header_name = self._header_value = b""
        parser = MultipartParser(
            boundary,
            {
                "on_header_field": self._extend_header_name,
                "on_header_value": self._extend_header_value,
                "on_header_end": self._end_header,
                "on_part_data": lambda data, start, end: files.write(memoryview(data)[start:end]),
                "on_part_end": files.close,
                "on_end": self._end,
            },
        )
        self.write = parser.write

    def _extend_header_name(self, data: bytes, start: int, end: int) -> None:
        self._header_name += data[start:end]

    def _extend_header_value(self, data: bytes, start: int, end: int) -> None:
        self._header_value += data[start:end]

    def _end_header(self) -> None:
        if self._header_name.lower() == b"content-disposition":
            _, options = parse_options_header(self._header_value)
            field = options.get(b"name", b"")
            if field == b"file":
                self._files.close()
                # Browsers and curl write a quotation mark in a file's name as %22.
                self._files.open(options.get(b"filename", b"").decode(errors="replace").replace("%22", '"'))
            elif field in _OPTIONS:
                # Ignoring it would give scores for other options than were asked for.
                raise InputError(
                    f"Give `{field.decode()}` in the address (?{field.decode()}=), not in the form."
                )
        self._header_name = self._header_value = b""

    def _end(self) -> None:
        self.complete = True
