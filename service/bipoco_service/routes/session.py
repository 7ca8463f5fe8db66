"""Trade the key for a cookie, since video elements and event streams can't send a header."""

from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import BaseModel

from bipoco_service.access.keyring import COOKIE, SESSION_S
from bipoco_service.context import TheGateway

router = APIRouter(prefix="/v1/session", tags=["Session"])


class Session(BaseModel):
    key_required: bool
    authenticated: bool


@router.get("")
async def get_session(request: Request, gateway: TheGateway) -> Session:
    return Session(key_required=gateway.keyring.key_required, authenticated=request.state.owner is not None)


@router.post("")
async def open_session(request: Request, response: Response, gateway: TheGateway) -> Session:
    """Send the key as `Authorization: Bearer`."""
    if gateway.keyring.key_required:
        if (cookie := gateway.keyring.new_cookie(request)) is None:
            raise HTTPException(401, "The API key is wrong.")
        # Behind a proxy that ends TLS, only the page's origin tells that the browser uses HTTPS.
        secure = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
        response.set_cookie(COOKIE, cookie, SESSION_S, secure=secure, httponly=True, samesite="strict")
    return Session(key_required=gateway.keyring.key_required, authenticated=True)


@router.delete("", status_code=204)
async def close_session(response: Response) -> None:
    response.delete_cookie(COOKIE, httponly=True, samesite="strict")
