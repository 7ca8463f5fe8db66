"""Refuse query options that a route doesn't have. Ignoring `?profil=yard` would score without the profile."""

from fastapi import Request

from bipoco.errors import InputError


async def refuse_unknown_options(request: Request) -> None:
    if not request.query_params:
        return
    operation = (
        request.app.openapi()["paths"].get(request.scope["route"].path_format, {}).get(request.method.lower())
    )
    if operation is None:
        return  # The page's own files.
    known = [each["name"] for each in operation.get("parameters", []) if each["in"] == "query"]
    if unknown := [name for name in request.query_params if name not in known]:
        raise InputError(
            f"There is no option `{unknown[0][:100]}`. This request takes {', '.join(known) or 'none'}."
        )
