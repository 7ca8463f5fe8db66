"""Camera profiles, made from finished jobs of normal footage."""

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import contextmanager_in_threadpool, run_in_threadpool
from pydantic import BaseModel, ConfigDict, Field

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
from bipoco_store.erasure import erase_if_quick
from bipoco_store.jobs.job import ScoreJob
from bipoco_store.profiles import StoredProfile

router = APIRouter(prefix="/v1/profiles", tags=["Camera profiles"])

FIT_TIMEOUT_S = 600


class ProfileRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str = Field(min_length=1, max_length=MAX_NAME_LENGTH)
    jobs: list[str] = Field(min_length=1, max_length=1000, description="Succeeded jobs from one camera.")
    false_alarms_per_hour: float = Field(default=1.0, gt=0, le=3600)


class ProfileList(BaseModel):
    profiles: list[ProfileView]


@router.post("", status_code=201, max_body_size=2**20)
async def create_profile(
    request: Request, response: Response, caller: TheCaller, wanted: ProfileRequest
) -> ProfileView:
    """Learn what is normal for a camera. A name that is in use passes to the new profile."""
    gateway, job_ids = caller.gateway, list(dict.fromkeys(wanted.jobs))
    footage = await run_in_threadpool(_footage, caller, job_ids)
    async with contextmanager_in_threadpool(gateway.scratch.folder()) as scratch:
        fitting = gateway.isolation.run(
            isolated_calls.profile, footage, wanted.false_alarms_per_hour, scratch, timeout_s=FIT_TIMEOUT_S
        )
        document, summary = await while_connected(request, fitting)
    profile = StoredProfile(name=wanted.name, jobs=job_ids, summary=summary)
    await run_in_threadpool(gateway.profiles.add, caller.owner, profile, document)
    await run_in_threadpool(caller.record, Action.PROFILE_CREATED, detail=profile.id)
    response.headers["Location"] = link(f"{router.prefix}/{profile.id}")
    return _view(profile)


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
