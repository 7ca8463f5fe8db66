"""Answer with a file: from either store, in ranges, under a safe name."""

import re
from typing import Any
from urllib.parse import quote

from fastapi import HTTPException, Response
from fastapi.responses import FileResponse, StreamingResponse

from bipoco_store.files import FileStore
from bipoco_store.files.folder import FolderStore

_ONE_RANGE = re.compile(r"bytes=(?:(\d{1,18})-(\d{0,18})|-(\d{1,18}))")

_FILE_SUFFIX = re.compile(r"\.(?:[a-z][a-z0-9]{1,4}|3g[p2]|26[45])$", re.IGNORECASE)
"""Not the end of an address or a date, as in "Cam 10.0.0.12"."""


def answers_with(*media_types: str, ranges: bool = False) -> dict[str, Any]:
    """The options of a route that doesn't answer with a model."""
    answer: dict[str, Any] = {"content": {media_type: {} for media_type in media_types}}
    return {"response_class": Response, "responses": dict.fromkeys([200, 206] if ranges else [200], answer)}


def attachment(users_name: str, ending: str) -> dict[str, str]:
    stem = re.sub(r"[^\w .()-]", "_", _FILE_SUFFIX.sub("", users_name)).strip("._ ")[-100:] or "bipoco"
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(f'{stem}-{ending}', safe='')}"}


def with_threshold(file_name: str, threshold: float) -> str:
    """So that exports at different thresholds don't share a name."""
    stem, _, suffix = file_name.rpartition(".")
    digits = f"{threshold:.2f}" if round(threshold, 2) == threshold else f"{threshold:g}"
    return f"{stem}-{digits}.{suffix}"


def stored_file(
    files: FileStore, key: str, media_type: str, range_header: str | None, headers: dict[str, str]
) -> Response:
    if isinstance(files, FolderStore):
        path = files.path(key)
        return FileResponse(path, media_type=media_type, headers=headers, stat_result=path.stat())
    from bipoco_store.files.s3 import S3Store

    assert isinstance(files, S3Store)
    first, last, status, headers = _choose_range(files.size(key), range_header, headers)
    return StreamingResponse(files.stream(key, first, last), status, headers, media_type)


def bytes_in_range(
    content: bytes, media_type: str, range_header: str | None, headers: dict[str, str]
) -> Response:
    first, last, status, headers = _choose_range(len(content), range_header, headers)
    return Response(content[first : last + 1], status, headers, media_type)


def _choose_range(
    size: int, range_header: str | None, headers: dict[str, str]
) -> tuple[int, int, int, dict[str, str]]:
    """The first and last byte, and the answer's status and headers."""
    first, last, status = 0, size - 1, 200
    if match := _ONE_RANGE.fullmatch(range_header or ""):
        first = int(match[1]) if match[1] else max(0, size - int(match[3]))
        last = min(int(match[2] or last), last)
        if first > last:
            raise HTTPException(416, "The range lies outside the file.", {"Content-Range": f"bytes */{size}"})
        status, headers = 206, {**headers, "Content-Range": f"bytes {first}-{last}/{size}"}
    return first, last, status, {**headers, "Accept-Ranges": "bytes", "Content-Length": str(last - first + 1)}
