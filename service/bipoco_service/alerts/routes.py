"""See and test the caller's receivers."""

from concurrent.futures import ThreadPoolExecutor
from typing import Annotated

from fastapi import APIRouter, Depends, Request
from pydantic import BaseModel, Field

from bipoco_service.alerts.courier import PROBLEM
from bipoco_service.alerts.receiver import DeliveryError, Receiver
from bipoco_service.context import TheCaller

router = APIRouter(prefix="/v1/alerts", tags=["Alerts"])


class ReceiverView(BaseModel):
    name: str
    names: list[str] = Field(description="By which a camera's `notify` picks it. With none, it hears of all.")
    escalation: bool = Field(description="It hears only of falls that nobody has answered.")
    problem: str | None = Field(description="Why the last try failed, or null if it worked.")
    waiting: int = Field(description="Alerts that it has yet to take.")


class ReceiverList(BaseModel):
    receivers: list[ReceiverView]


async def _receivers(request: Request, caller: TheCaller) -> list[Receiver]:
    return [receiver for receiver in request.app.state.receivers if receiver.owner == caller.owner]


TheReceivers = Annotated[list[Receiver], Depends(_receivers)]


def _view(receiver: Receiver, problem: str | None) -> ReceiverView:
    return ReceiverView(
        name=receiver.name,
        names=sorted(receiver.names),
        escalation=receiver.is_escalation,
        problem=problem,
        waiting=receiver.mailbox.waiting(),
    )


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
