"""Camera profiles, made from finished jobs of normal footage, or from what a live camera has seen."""

from collections.abc import Callable
from typing import Any, Self

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import contextmanager_in_threadpool, run_in_threadpool
from pydantic import BaseModel, ConfigDict, Field, model_validator

from bipoco.errors import InputError
from bipoco.results.result import Result
from bipoco_service import isolated_calls
from bipoco_service.base_path import link
from bipoco_service.context import Caller, TheCaller, pick
from bipoco_service.disconnects import while_connected
from bipoco_service.downloads import answers_with, attachment
from bipoco_service.intake.forms import MAX_NAME_LENGTH
from bipoco_service.problems import not_found
from bipoco_service.schemas import ProfileView
from bipoco_store.audit import Action
from bipoco_store.cameras.camera import CameraName
from bipoco_store.cameras.sample import KEPT_HOURS, latest_minutes
from bipoco_store.erasure import erase_if_quick
from bipoco_store.jobs.job import ScoreJob
from bipoco_store.profiles import StoredProfile

router = APIRouter(prefix="/v1/profiles", tags=["Camera profiles"])

FIT_TIMEOUT_S = 600

Fitted = tuple[str, dict[str, Any]]
"""A profile's document and its summary."""


class ProfileRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str = Field(min_length=1, max_length=MAX_NAME_LENGTH)
    jobs: list[str] = Field(default=[], max_length=1000, description="Succeeded jobs from one camera.")
    camera: CameraName | None = Field(default=None, description="A live camera, instead of `jobs`.")
    hours: float = Field(default=24, gt=0, le=KEPT_HOURS, description="How far back, for a `camera`.")
    false_alarms_per_hour: float = Field(default=1.0, gt=0, le=3600)

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if bool(self.jobs) == bool(self.camera):
            raise ValueError("give either `jobs` or a `camera`")
        if self.jobs and "hours" in self.model_fields_set:
            raise ValueError("`hours` is only for a `camera`")
        return self


class ProfileList(BaseModel):
    profiles: list[ProfileView]


@router.post("", status_code=201, max_body_size=2**20)
async def create_profile(
    request: Request, response: Response, caller: TheCaller, wanted: ProfileRequest
) -> ProfileView:
    """Learn what is normal for a camera. A name that is in use passes to the new profile."""
    gateway, job_ids = caller.gateway, list(dict.fromkeys(wanted.jobs))
    rate = wanted.false_alarms_per_hour

    async def fit(how: Callable[..., Fitted], *arguments: object) -> Fitted:
        return await while_connected(request, gateway.isolation.run(how, *arguments, timeout_s=FIT_TIMEOUT_S))

    if wanted.camera:
        seen = await run_in_threadpool(_seen, caller, wanted.camera, wanted.hours)
        document, summary = await fit(isolated_calls.live_profile, wanted.camera, *seen, rate)
    else:
        footage = await run_in_threadpool(_footage, caller, job_ids)
        async with contextmanager_in_threadpool(gateway.scratch.folder()) as scratch:
            document, summary = await fit(isolated_calls.profile, footage, rate, scratch)
    profile = StoredProfile(name=wanted.name, jobs=job_ids, summary=summary)
    await run_in_threadpool(gateway.profiles.add, caller.owner, profile, document)
    await run_in_threadpool(caller.record, Action.PROFILE_CREATED, camera=wanted.camera, detail=profile.id)
    response.headers["Location"] = link(f"{router.prefix}/{profile.id}")
    return _view(profile)


def _seen(caller: Caller, name: str, hours: float) -> tuple[list[bytes], list[float] | None]:
    gateway = caller.gateway
    if (camera := gateway.cameras.get(caller.owner, name)) is None:
        raise not_found("camera")
    if not camera.settings.url:
        raise InputError(f"{name} has no address, so it isn't watched. Make its profile from jobs.")
    return latest_minutes(gateway.redis, camera, hours), gateway.cameras.memory(camera).view


def _footage(caller: Caller, job_ids: list[str]) -> list[tuple[ScoreJob, Result]]:
    jobs = [caller.scored_job(job_id) for job_id in job_ids]
    if any(job.prototype for job in jobs):
        raise InputError("A job that was scored with a prototype has no people to make a profile from.")
    return [(job, caller.result(job)) for job in jobs]


@router.get("")
def list_profiles(caller: TheCaller) -> ProfileList:
    return ProfileList(profiles=[_view(each) for each in caller.gateway.profiles.newest_first(caller.owner)])


@router.get("/{profile_id}")
def get_profile(caller: TheCaller, profile_id: str) -> ProfileView:
    return _view(_find(caller, profile_id))


@router.get("/{profile_id}/file", **answers_with("application/json"))
def download_profile(caller: TheCaller, profile_id: str) -> Response:
    """For `bipoco score --profile`."""
    profile = _find(caller, profile_id)
    if (document := caller.gateway.profiles.document(profile.id)) is None:
        raise not_found("profile")
    return Response(document, 200, attachment(profile.name, "profile.json"), "application/json")


@router.delete("/{profile_id}", status_code=204)
def delete_profile(caller: TheCaller, profile_id: str) -> None:
    """Jobs that wait to use it keep their own copy until they end."""
    profile = _find(caller, profile_id)
    others = [each for each in caller.gateway.profiles.newest_first(caller.owner) if each.id != profile.id]
    lost_names = {profile.id, profile.name} - {each.name for each in others}
    for camera in caller.gateway.cameras.of_owner(caller.owner):
        if camera.settings.profile in lost_names:
            raise HTTPException(409, f"The camera {camera.name} uses this profile. Change that first.")
    caller.gateway.profiles.delete(caller.owner, profile)
    caller.record(Action.PROFILE_DELETED, detail=profile.id)
    erase_if_quick(caller.gateway.redis)


def _find(caller: Caller, profile_id: str) -> StoredProfile:
    return pick(caller.gateway.profiles.newest_first(caller.owner), profile_id, "profile")


def _view(profile: StoredProfile) -> ProfileView:
    return ProfileView.model_validate(profile, from_attributes=True)
