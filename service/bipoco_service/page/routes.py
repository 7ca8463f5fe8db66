"""Serve the page's files. They hold no user data, so they need no key."""

from fastapi import APIRouter, Request, Response
from fastapi.staticfiles import StaticFiles

_SAME_ORIGIN_ONLY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; media-src 'self' blob:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
PAGE_POLICY = (
    f"{_SAME_ORIGIN_ONLY}; style-src 'self'; img-src 'self' blob:; require-trusted-types-for 'script'"
)
"""Trusted Types with no policy make the browser refuse any string that a script hands to the HTML parser."""

DOCS_POLICY = f"{_SAME_ORIGIN_ONLY}; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:"
"""Swagger UI sets inline styles and embeds its icons."""

_page_files = StaticFiles(packages=[("bipoco_service.page", "static")])
_swagger_files = StaticFiles(packages=[("fastapi_offline", "static")])

router = APIRouter(include_in_schema=False)


@router.api_route("/", methods=["GET", "HEAD"])
async def review_page(request: Request) -> Response:
    return await _serve(_page_files, "index.html", request)


@router.get("/docs")
async def api_documentation(request: Request) -> Response:
    return await _serve(_page_files, "docs.html", request, DOCS_POLICY)


@router.get("/assets/swagger/{name}")
async def swagger_asset(name: str, request: Request) -> Response:
    return await _serve(_swagger_files, name, request)


@router.get("/assets/{path:path}")
async def page_asset(path: str, request: Request) -> Response:
    return await _serve(_page_files, path, request)


async def _serve(files: StaticFiles, path: str, request: Request, policy: str = PAGE_POLICY) -> Response:
    response = await files.get_response(path, request.scope)
    response.headers["Content-Security-Policy"] = policy
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "same-origin"
    # File names carry no hash, so browsers must ask each time or an upgrade would mix old and new modules.
    response.headers["Cache-Control"] = "no-cache"
    return response
