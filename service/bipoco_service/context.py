"""What routes are handed: the gateway's parts, the caller, and the caller's job."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Protocol, TypeVar

from fastapi import Depends, HTTPException, Query, Request

from bipoco.results.result import Result
from bipoco_service.access.keyring import Identity, Keyring
from bipoco_service.events.change_watch import ChangeWatch
from bipoco_service.events.drawing import Drawings
from bipoco_service.isolation import Isolation
from bipoco_service.pacing import Pacer
from bipoco_service.problems import not_found
from bipoco_service.settings import GatewaySettings
from bipoco_store import audit
from bipoco_store.audit import Action, AuditEntry
from bipoco_store.backend import Backend
from bipoco_store.cameras.camera import Camera, CameraSettings
from bipoco_store.jobs.job import ClipJob, Job, ListedJob, ScoreJob, Status

MAX_FRAME = 2**31 - 1


class Gateway(Backend):
    settings: GatewaySettings

    def __init__(self, settings: GatewaySettings) -> None:
        super().__init__(settings)
        self.keyring = Keyring(settings)
        self.isolation = Isolation()
        self.drawings = Drawings()
        self.pacer = Pacer()
        self.changes = ChangeWatch(self.redis)


class Named(Protocol):
    id: str
    name: str


NamedThing = TypeVar("NamedThing", bound=Named)


def pick(newest_first: Sequence[NamedThing], id_or_name: str, thing: str) -> NamedThing:
    for candidate in newest_first:
        if id_or_name in (candidate.id, candidate.name):
            return candidate
    raise not_found(thing)


class Caller:
    """Someone else's job looks the same as one that doesn't exist."""

    def __init__(self, gateway: Gateway, identity: Identity) -> None:
        self.gateway = gateway
        self.owner, self.person, self.is_viewer = identity.owner, identity.person, identity.is_viewer

    def record(self, action: Action, **about: str | None) -> None:
        """In the audit log. `about` may hold `camera`, `event`, `job` and `detail`."""
        audit.record(self.gateway.redis, self.owner, self._entry(action, about))

    def record_settings(self, before: Camera | None, after: Camera) -> None:
        """Only the names of what changed, since an address holds a password."""
        old = before.settings if before else CameraSettings()
        changed = ", ".join(sorted(name for name, value in after.settings if value != getattr(old, name)))
        if changed or before is None:
            action = Action.CAMERA_CHANGED if before else Action.CAMERA_ADDED
            self.record(action, camera=after.name, detail=changed or None)

    def record_view(self, action: Action, **about: str | None) -> None:
        audit.record_view(self.gateway.redis, self.owner, self._entry(action, about))

    def job(self, job_id: str) -> ListedJob | ClipJob:
        job = self.gateway.jobs.get(job_id)
        if not isinstance(job, ListedJob | ClipJob) or job.owner != self.owner:
            raise not_found("job")
        return job

    def scoring_job(self, job_id: str) -> ScoreJob:
        if not isinstance(job := self.job(job_id), ScoreJob):
            raise HTTPException(404, f"A {job.kind} job has no scores.")
        return job

    def scored_job(self, job_id: str) -> ScoreJob:
        require_success(job := self.scoring_job(job_id))
        return job

    def result(self, job: ScoreJob, threshold: float | None = None) -> Result:
        if (result := self.gateway.scores.result(job)) is None:
            raise not_found("job")
        return result if threshold is None else replace(result, threshold=threshold)

    def _entry(self, action: Action, about: dict[str, str | None]) -> AuditEntry:
        return AuditEntry.model_validate({"by": self.person, "action": action, **about})


def require_success(job: Job) -> None:
    if job.status is Status.FAILED:
        raise HTTPException(409, f"The job failed: {job.error}")
    if job.status is not Status.SUCCEEDED:
        raise HTTPException(409, f"The job is {job.status}, so it has no result.")


async def _gateway(request: Request) -> Gateway:
    gateway: Gateway = request.app.state.gateway
    return gateway


async def _caller(request: Request) -> Caller:
    return Caller(request.app.state.gateway, request.state.identity)


TheGateway = Annotated[Gateway, Depends(_gateway)]
TheCaller = Annotated[Caller, Depends(_caller)]
Threshold = Annotated[float | None, Query(ge=0, le=1, description="By default, the result's own.")]
FrameIndex = Annotated[int, Query(ge=0, le=MAX_FRAME)]
OptionalFrameIndex = Annotated[int | None, Query(ge=0, le=MAX_FRAME)]
