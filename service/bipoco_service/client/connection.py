"""Requests to the service, with retries, and its refusals as errors."""

import time
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import httpx
from pydantic_core import from_json

from bipoco.errors import BipocoError, InputError

DEFAULT_URL = "http://127.0.0.1:8000"
_TIMEOUT = httpx.Timeout(300, connect=10)
_BUSY = (429, 502, 503, 504, 507)
_BAD_INPUT = (413, 415, 422)
_LOOPBACK = ("localhost", "127.0.0.1", "::1")

BAD_PROXY = "The proxy in the environment must begin with http://, https://, socks5:// or socks5h://."


class ServiceError(BipocoError):
    """The service can't be reached, or refuses for a reason other than the input."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class ServiceAwayError(ServiceError):
    """The service can't be reached or is busy, so the same request may work later."""


class Connection:
    def __init__(self, url: str, api_key: str | None, patience_s: float) -> None:
        if not url.startswith(("http://", "https://")):
            raise ServiceError(
                f"The service's address must start with http:// or https://, as in {DEFAULT_URL}."
            )
        headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}
        # Giving a transport turns the environment's proxies off, which can't reach this machine's service.
        direct = httpx.HTTPTransport() if urlsplit(url).hostname in _LOOPBACK else None
        try:
            self._http = httpx.Client(base_url=url, headers=headers, timeout=_TIMEOUT, transport=direct)
        except ValueError as error:
            raise ServiceError(BAD_PROXY) from error
        self._patience_s = patience_s
        self._has_answered = False
        self.close = self._http.close

    def get(self, path: str, **query: Any) -> Any:
        return from_json(self.send("GET", path, query).content)

    def pages(self, path: str, position: str, **query: Any) -> Iterator[Any]:
        while True:
            yield (page := self.get(path, **query))
            if page["next"] is None:
                return
            query[position] = page["next"]

    def download(self, path: str, out: Path) -> None:
        response = self.send("GET", path, stream=True)
        try:
            with out.open("wb") as file:
                file.writelines(response.iter_bytes())
        except httpx.TransportError as error:
            out.unlink()
            raise ServiceAwayError(f"The download broke off: {error}") from error
        finally:
            response.close()

    def send(
        self,
        method: str,
        path: str,
        query: dict[str, Any] | None = None,
        headers: dict[str, str] | None = None,
        body: Callable[[], Iterator[bytes]] | None = None,
        stream: bool = False,
        json: dict[str, Any] | None = None,
    ) -> httpx.Response:
        params = {name: _as_parameter(value) for name, value in (query or {}).items() if value is not None}
        deadline = None
        while True:
            request = self._http.build_request(
                method, path, params=params, headers=headers, content=body() if body else None, json=json
            )
            try:
                response = self._http.send(request, stream=stream)
            except httpx.TransportError as error:
                problem, pause_s = f"The service at {self._http.base_url} can't be reached: {error}", 1.0
                if not self._has_answered:
                    raise ServiceAwayError(problem) from error
            else:
                self._has_answered = True
                if response.is_success:
                    return response
                problem, pause_s = _problem(response), _retry_after_s(response)
                if response.status_code in _BAD_INPUT:
                    raise InputError(problem)
                if response.status_code not in _BUSY:
                    raise ServiceError(problem, response.status_code)
            deadline = deadline or time.monotonic() + self._patience_s
            if time.monotonic() + pause_s > deadline:
                raise ServiceAwayError(problem)
            time.sleep(pause_s)


def _as_parameter(value: Any) -> Any:
    return value.isoformat() if isinstance(value, datetime) else value


def _problem(response: httpx.Response) -> str:
    response.read()
    if response.headers.get("Content-Type", "").startswith("application/problem+json"):
        return str(response.json()["detail"])
    return f"The service answered {response.status_code} {response.reason_phrase}."


def _retry_after_s(response: httpx.Response) -> float:
    seconds = response.headers.get("Retry-After", "")
    return max(1.0, float(seconds)) if seconds.isdecimal() else 1.0
