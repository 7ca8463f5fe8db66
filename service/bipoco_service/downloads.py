"""Answer with a file: from either store, in ranges, under a safe name."""

import re
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote

from fastapi import HTTPException, Response
from fastapi.responses import FileResponse, StreamingResponse

from bipoco_store.files import FileStore
from bipoco_store.files.folder import FolderStore

_ONE_RANGE = re.compile(r"bytes=(?:(\d{1,18})-(\d{0,18})|-(\d{1,18}))")


def answers_with(*media_types: str, ranges: bool = False) -> dict[str, Any]:
    """The options of a route that doesn't answer with a model."""
    answer: dict[str, Any] = {"content": {media_type: {} for media_type in media_types}}
    return {"response_class": Response, "responses": dict.fromkeys([200, 206] if ranges else [200], answer)}


def attachment(users_name: str, ending: str) -> dict[str, str]:
    stem = re.sub(r"[^\w .()-]", "_", PurePosixPath(users_name).stem).strip(". ")[:100] or "bipoco"
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(f'{stem}-{ending}', safe='')}"}


def stored_file(
    files: FileStore, key: str, media_type: str, range_header: str | None, headers: dict[str, str]
) -> Response:
    if isinstance(files, FolderStore):
        path = files.path(key)
        return FileResponse(path, media_type=media_type, headers=headers, stat_result=path.stat())
    from bipoco_store.files.s3 import S3Store

    assert isinstance(files, S3Store)
    size = files.size(key)
    first, last, status = 0, size - 1, 200
    if match := _ONE_RANGE.fullmatch(range_header or ""):
        first = int(match[1]) if match[1] else max(0, size - int(match[3]))
        last = min(int(match[2] or last), last)
        if first > last:
            raise HTTPException(416, "The range lies outside the file.", {"Content-Range": f"bytes */{size}"})
        status, headers = 206, {**headers, "Content-Range": f"bytes {first}-{last}/{size}"}
    headers = {**headers, "Accept-Ranges": "bytes", "Content-Length": str(last - first + 1)}
    return StreamingResponse(files.stream(key, first, last), status, headers, media_type)
