"""Open the signed links that alerts carry. They need no key, and each opens one thing about one event."""

from html import escape
from typing import Annotated

from fastapi import APIRouter, Depends, Response
from fastapi.responses import HTMLResponse

from bipoco_service.alerts.links import check_link, name_in_link
from bipoco_service.alerts.wording import clock_time
from bipoco_service.context import Gateway, TheGateway
from bipoco_service.downloads import answers_with
from bipoco_service.events.media import snapshot_jpeg
from bipoco_service.problems import not_found
from bipoco_store.events.event import StoredEvent

router = APIRouter(tags=["Alerts"])

_ACKNOWLEDGE = "/acknowledge/{event_id}/{name}/{expires}/{signature}"

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta name="robots" content="noindex">
<title>{title}</title>
<style>
body {{ font: 1.2rem/1.5 system-ui, sans-serif; max-width: 26rem; margin: 3rem auto; padding: 0 1rem }}
h1 {{ font-size: 1.6rem; overflow-wrap: anywhere }}
button {{ font: inherit; font-weight: 600; width: 100%; padding: 1.2rem; border: 0; border-radius: .6rem;
  background: #c4271d; color: #fff }}
</style>
<main><h1>{title}</h1><p>{time}</p>{answer}</main>
</html>
"""

_BUTTON = '<form method="post"><button>Acknowledge</button></form><p>Tells the others that you have it.</p>'

_PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; "
    "frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
}


@router.get("/snapshots/{event_id}/{expires}/{signature}.jpg", **answers_with("image/jpeg"))
def get_linked_snapshot(gateway: TheGateway, event_id: str, expires: str, signature: str) -> Response:
    check_link(gateway, event_id, expires=expires, signature=signature)
    # Dashboards and chats on other sites show it.
    headers = {"Cross-Origin-Resource-Policy": "cross-origin"}
    return Response(snapshot_jpeg(gateway, _event(gateway, event_id)), 200, headers, "image/jpeg")


def _signer(gateway: TheGateway, event_id: str, name: str, expires: str, signature: str) -> str:
    check_link(gateway, event_id, name, expires=expires, signature=signature)
    return name_in_link(name)


@router.get(_ACKNOWLEDGE, dependencies=[Depends(_signer)], **answers_with("text/html"))
def open_acknowledge_link(gateway: TheGateway, event_id: str) -> Response:
    """Only shows a button, since mail scanners and chat previews open links."""
    return _page(gateway, _event(gateway, event_id))


@router.post(_ACKNOWLEDGE, max_body_size=2**10, **answers_with("text/html"))
def acknowledge_by_link(gateway: TheGateway, event_id: str, by: Annotated[str, Depends(_signer)]) -> Response:
    if (event := gateway.events.acknowledge(event_id, by)) is None:
        raise not_found("event")
    return _page(gateway, event)


def _event(gateway: Gateway, event_id: str) -> StoredEvent:
    if (event := gateway.events.get(event_id)) is None:
        raise not_found("event")
    return event


def _page(gateway: Gateway, event: StoredEvent) -> Response:
    answer, camera = _BUTTON, gateway.cameras.get(event.owner, event.camera or "")
    if done := event.acknowledged:
        answer = (
            f'<p role="status"><b>Acknowledged by {escape(done.by)}</b><br>{clock_time(done.at, camera)}</p>'
        )
    title = escape(f"{event.kind.info.headline}: {event.camera}")
    return HTMLResponse(
        _PAGE.format(title=title, time=clock_time(event.started_at, camera), answer=answer),
        200,
        _PAGE_HEADERS,
    )
