"""See and test the caller's receivers, and open the snapshot links that alerts carry."""

import hmac
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from pydantic import BaseModel, Field

from bipoco_service.alerts.courier import PROBLEM
from bipoco_service.alerts.links import snapshot_signature
from bipoco_service.alerts.receiver import DeliveryError, Receiver
from bipoco_service.context import TheCaller, TheGateway
from bipoco_service.downloads import answers_with
from bipoco_service.events.media import snapshot_jpeg
from bipoco_service.problems import not_found
from bipoco_store.connection import redis_time

router = APIRouter(prefix="/v1/alerts", tags=["Alerts"])
keyless_router = APIRouter(tags=["Alerts"])


class ReceiverView(BaseModel):
    name: str
    problem: str | None = Field(description="Why the last try failed, or null if it worked.")
    waiting: int = Field(description="Alerts that it has yet to take.")


class ReceiverList(BaseModel):
    receivers: list[ReceiverView]


async def _receivers(request: Request, caller: TheCaller) -> list[Receiver]:
    return [receiver for receiver in request.app.state.receivers if receiver.owner == caller.owner]


TheReceivers = Annotated[list[Receiver], Depends(_receivers)]


def _view(receiver: Receiver, problem: str | None) -> ReceiverView:
    return ReceiverView(name=receiver.name, problem=problem, waiting=receiver.mailbox.waiting())


@router.get("")
def list_receivers(receivers: TheReceivers) -> ReceiverList:
    return ReceiverList(receivers=[_view(each, each.mailbox.recall(PROBLEM)) for each in receivers])


@router.post("/test")
def test_receivers(receivers: TheReceivers) -> ReceiverList:
    """Send each receiver a test message now, once, and tell how that went."""
    with ThreadPoolExecutor(len(receivers) or 1) as pool:
        return ReceiverList(receivers=list(pool.map(_test, receivers)))


def _test(receiver: Receiver) -> ReceiverView:
    try:
        receiver.send_test()
    except DeliveryError as error:
        return _view(receiver, str(error))
    return _view(receiver, None)


@keyless_router.get("/snapshots/{event_id}/{expires}/{signature}.jpg", **answers_with("image/jpeg"))
def get_linked_snapshot(gateway: TheGateway, event_id: str, expires: str, signature: str) -> Response:
    """The link in an alert. It needs no key, and opens only this picture."""
    if not hmac.compare_digest(snapshot_signature(gateway, event_id, expires).encode(), signature.encode()):
        raise HTTPException(403, "This link is incomplete or was changed.")
    if int(expires) < redis_time(gateway.redis):
        raise HTTPException(410, "This link has expired. The review page still has the event.")
    if (event := gateway.events.get(event_id)) is None:
        raise not_found("event")
    # Dashboards and chats on other sites show it.
    headers = {"Cross-Origin-Resource-Policy": "cross-origin"}
    return Response(snapshot_jpeg(gateway, event), media_type="image/jpeg", headers=headers)
