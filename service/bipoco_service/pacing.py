"""Let quick requests overtake uploads, which would otherwise fill the event loop between them."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_WAIT_S = 0.005
"""How long a piece of an upload gives way, so that constant polling can't starve it."""


class Pacer:
    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._reads = 0
        self._quiet = asyncio.Event()
        self._quiet.set()

    @asynccontextmanager
    async def upload_turn(self) -> AsyncIterator[None]:
        """One piece of one upload at a time, between the answers to GET requests."""
        async with self._turn:
            if not self._quiet.is_set():
                with suppress(TimeoutError):
                    async with asyncio.timeout(MAX_WAIT_S):
                        await self._quiet.wait()
            yield

    def read_began(self) -> None:
        self._reads += 1
        self._quiet.clear()

    def read_answered(self) -> None:
        self._reads -= 1
        if self._reads == 0:
            self._quiet.set()


class CountReads:
    """Tells the pacer of each GET request until its answer starts, since some stream for hours."""

    def __init__(self, app: ASGIApp, pacer: Pacer) -> None:
        self._app = app
        self._pacer = pacer

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "GET":
            await self._app(scope, receive, send)
            return
        unanswered = True

        async def send_and_count(message: Message) -> None:
            nonlocal unanswered
            if unanswered:
                unanswered = False
                self._pacer.read_answered()
            await send(message)

        self._pacer.read_began()
        try:
            await self._app(scope, receive, send_and_count)
        finally:
            if unanswered:
                self._pacer.read_answered()
