"""Trade the key for a cookie, since video elements and event streams can't send a header."""

from typing import Literal

from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import BaseModel, Field

from bipoco_service.access.keyring import COOKIE, SESSION_S, Identity
from bipoco_service.context import Gateway, TheGateway

router = APIRouter(prefix="/v1/session", tags=["Session"])


class SessionView(BaseModel):
    key_required: bool
    authenticated: bool
    owner: str | None = Field(description="Whose jobs, cameras and events the key opens.")
    person: str | None = Field(description="The name in acknowledgements and the audit log.")
    role: Literal["owner", "viewer"] | None
    may_set_address: bool = Field(description="Whether the key may give a camera an RTSP address.")


@router.get("")
async def get_session(request: Request, gateway: TheGateway) -> SessionView:
    return _view(gateway, request.state.identity)


@router.post("")
def open_session(request: Request, response: Response, gateway: TheGateway) -> SessionView:
    """Send the key as `Authorization: Bearer`."""
    if gateway.keyring.key_required:
        if (cookie := gateway.keyring.new_cookie(request)) is None:
            raise HTTPException(401, "The API key is wrong.")
        _revoke_cookie(request, gateway)
        # Behind a proxy that ends TLS, only the page's origin tells that the browser uses HTTPS.
        secure = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
        response.set_cookie(COOKIE, cookie, SESSION_S, secure=secure, httponly=True, samesite="strict")
    return _view(gateway, request.state.identity)


@router.delete("", status_code=204)
def close_session(request: Request, response: Response, gateway: TheGateway) -> None:
    """The cookie stops working, and so does any copy of it."""
    _revoke_cookie(request, gateway)
    response.delete_cookie(COOKIE, httponly=True, samesite="strict")


def _revoke_cookie(request: Request, gateway: Gateway) -> None:
    if (identity := gateway.keyring.identify_cookie(request)) and identity.cookie:
        gateway.sign_outs.add(identity.cookie, SESSION_S)


def _view(gateway: Gateway, identity: Identity | None) -> SessionView:
    return SessionView(
        key_required=gateway.keyring.key_required,
        authenticated=identity is not None,
        owner=identity.owner if identity else None,
        person=identity.person if identity else None,
        role=None if identity is None else "viewer" if identity.is_viewer else "owner",
        may_set_address=bool(
            identity and not identity.is_viewer and gateway.settings.may_set_address(identity.owner)
        ),
    )
