"""Starlette refuses a body over a route's `max_body_size` in plain text. Refuse it as a problem instead."""

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bipoco_service.problems import problem


class TooLargeAsProblem:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_replaced = False

        async def send_problem(message: Message) -> None:
            nonlocal is_replaced
            if message.get("status") == 413 and "text/plain" in Headers(scope=message).get(
                "content-type", ""
            ):
                is_replaced = True
                await problem(413, "The request's body is too large for this address.")(scope, receive, send)
            elif not is_replaced:
                await send(message)

        await self._app(scope, receive, send_problem)
