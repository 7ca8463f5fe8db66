"""Who did what."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query
from pydantic import BaseModel, Field

from bipoco_service.context import TheCaller
from bipoco_store import audit

router = APIRouter(prefix="/v1/audit", tags=["Report"])


class AuditView(BaseModel):
    at: datetime
    by: str
    action: audit.Action
    camera: str | None
    event: str | None
    job: str | None
    detail: str | None = Field(description="Such as the verdict, or the names of the settings that changed.")


class AuditPage(BaseModel):
    entries: list[AuditView]
    next: str | None = Field(description="The `cursor` of the following page.")


@router.get("")
def list_audit(
    caller: TheCaller,
    limit: Annotated[int, Query(ge=1, le=500)] = 50,
    cursor: Annotated[str | None, Query(pattern=r"^[1-9][0-9]{0,17}-[0-9]{1,18}$")] = None,
) -> AuditPage:
    """Newest first. Not for viewers."""
    if caller.is_viewer:
        raise HTTPException(403, "Only an owner's key can read the audit log.")
    found = audit.newest(caller.gateway.redis, caller.owner, limit + 1, cursor)
    entries = [AuditView.model_validate(vars(each.entry) | {"at": each.at}) for each in found[:limit]]
    return AuditPage(entries=entries, next=found[limit - 1].cursor if len(found) > limit else None)
