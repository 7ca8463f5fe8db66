"""Every error as `application/problem+json` (RFC 9457)."""

import errno
import logging
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from pathlib import Path
from typing import Any

from fastapi import FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from redis import OutOfMemoryError, RedisError
from starlette.exceptions import HTTPException as AnyHttpException
from starlette.requests import ClientDisconnect

from bipoco.errors import BipocoError, InputError, LimitError
from bipoco_store.errors import DiskFullError, QueueFullError

log = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"
RETRY_AFTER_S = 5

_SHOWN_ERRORS = 5
_LONGEST_TEXT = 300


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str
    errors: list[dict[str, str]] | None = Field(
        None, description="The first wrong ones: `field` and `message`."
    )


_CONTENT = {MEDIA_TYPE: {"schema": Problem.model_json_schema()}}
PROBLEM_RESPONSES: dict[int | str, dict[str, Any]] = {
    "4XX": {"description": "The request was refused; `detail` says why.", "content": _CONTENT},
    "5XX": {"description": "Redis, the file store or the disk is out; try again.", "content": _CONTENT},
}


def problem(
    status: int,
    detail: str,
    headers: Mapping[str, str] | None = None,
    errors: list[dict[str, str]] | None = None,
) -> JSONResponse:
    all_headers = dict(headers or {})
    if status in (429, 503, 507):
        all_headers["Retry-After"] = str(RETRY_AFTER_S)
    if status == 401:
        all_headers["WWW-Authenticate"] = "Bearer"
    body = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail, errors=errors)
    return JSONResponse(body.model_dump(exclude_none=True), status, all_headers, MEDIA_TYPE)


def not_found(thing: str) -> HTTPException:
    return HTTPException(404, f"There is no such {thing}.")


def explain(error: Exception) -> JSONResponse:
    match error:
        case AnyHttpException():
            return problem(error.status_code, error.detail, error.headers)
        case RequestValidationError():
            return _invalid(error.errors())
        case ClientDisconnect():
            return problem(400, "The upload was broken off.")
        case LimitError():
            return problem(413, str(error))
        case InputError():
            return problem(422, str(error))
        case QueueFullError():
            return problem(429, str(error))
        case DiskFullError():
            return problem(507, str(error))
        case FileNotFoundError():
            return problem(410, "The file is no longer in the store.")
        case OutOfMemoryError():
            return problem(507, "Redis is out of memory. Raise its `maxmemory`.")
        case RedisError():
            return problem(503, "Redis is not available. Try again shortly.")
        case BipocoError():
            return problem(503, str(error))
    return problem(500, "The server met an internal error; its log has the details.")


def _invalid(errors: Sequence[Mapping[str, Any]]) -> JSONResponse:
    shown = [
        (
            ".".join(map(str, each["loc"]))[:_LONGEST_TEXT],
            each["msg"].removeprefix("Value error, ")[:_LONGEST_TEXT],
        )
        for each in errors[:_SHOWN_ERRORS]
    ]
    causes = [f"{place}: {message}" for place, message in shown]
    if more := len(errors) - len(shown):
        causes.append(f"and {more:,} more")
    fields = [{"field": place.partition(".")[2], "message": message} for place, message in shown]
    return problem(422, "; ".join(causes), errors=fields)


def answer_errors_as_problems(app: FastAPI, data_dir: Path) -> None:
    async def handle(request: Request, error: Exception) -> JSONResponse:
        is_full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
        response = explain(DiskFullError(data_dir) if is_full else error)
        if response.status_code == 405 and (
            methods := app.openapi()["paths"].get(request.scope["route"].path_format)
        ):
            response.headers["Allow"] = ", ".join(methods).upper()  # Starlette names only one route's.
        # An outage of Redis is logged once, by the upkeep, and not for each poll.
        if response.status_code >= 500 and not isinstance(error, AnyHttpException | RedisError):
            fields = {"status": response.status_code, "cause": repr(error), **request.path_params}
            log.warning("A request failed", extra=fields)
        return response

    expected = (AnyHttpException, RequestValidationError, ClientDisconnect, BipocoError, RedisError, OSError)
    for kind in (*expected, Exception):
        app.add_exception_handler(kind, handle)
