"""Set, read and delete cameras, and see what they see and have learned."""

import logging
from functools import partial
from typing import Annotated, Literal

from anyio import to_thread
from fastapi import APIRouter, Depends, Header, HTTPException, Query, Response
from pydantic import AwareDatetime

from bipoco.errors import InputError
from bipoco.video.address import check_address, has_mask, masked
from bipoco_service.cameras.schemas import (
    CameraList,
    CameraRequest,
    CameraScorePage,
    CameraView,
    LessonList,
    LessonView,
    NewCertificate,
    revision_of,
)
from bipoco_service.cameras.stills import still_jpeg
from bipoco_service.cameras.upkeep import erase_camera, erase_pictures
from bipoco_service.context import Caller, TheCaller, pick
from bipoco_service.downloads import answers_with
from bipoco_service.events.routes import Width
from bipoco_service.problems import not_found
from bipoco_store.audit import Action
from bipoco_store.cameras.camera import Camera, CameraName, CameraSettings, normal_name
from bipoco_store.cameras.memory import CameraMemory, place_of
from bipoco_store.connection import redis_time

log = logging.getLogger(__name__)
router = APIRouter(prefix="/v1/cameras", tags=["Cameras"])

RECENT_S = 300

_ROUNDING_S = 1e-6
"""Times are answered to the microsecond, and a page's `next` must still find its frame."""


def _own_camera(caller: TheCaller, name: str) -> Camera:
    if (camera := caller.gateway.cameras.get(caller.owner, normal_name(name))) is None:
        raise not_found("camera")
    return camera


TheCamera = Annotated[Camera, Depends(_own_camera)]


@router.get("")
def list_cameras(caller: TheCaller) -> CameraList:
    return CameraList(cameras=[_view(caller, each) for each in caller.gateway.cameras.of_owner(caller.owner)])


@router.get("/{name}")
def get_camera(caller: TheCaller, camera: TheCamera, response: Response) -> CameraView:
    view = _view(caller, camera)
    response.headers["ETag"] = f'"{view.revision}"'
    return view


def _view(caller: Caller, camera: Camera) -> CameraView:
    return CameraView.of(camera, caller.gateway.cameras.status(camera))


@router.put("/{name:path}", max_body_size=2**18)
def set_camera(
    caller: TheCaller,
    name: CameraName,
    wanted: CameraRequest,
    response: Response,
    if_match: Annotated[str | None, Header(description="Refuse if the camera has another ETag.")] = None,
    if_none_match: Annotated[Literal["*"] | None, Header(description="Refuse a name that is in use.")] = None,
) -> CameraView:
    """Replaces all settings. With a `url`, it is watched. `privacy` erases earlier pictures too."""
    gateway = caller.gateway
    if wanted.profile:
        pick(gateway.profiles.newest_first(caller.owner), wanted.profile, "profile")

    def settle(before: CameraSettings | None) -> CameraSettings:
        if before and if_none_match:
            raise HTTPException(412, "There is already a camera of that name.")
        if if_match and not (before and (if_match == "*" or revision_of(before) in if_match)):
            raise HTTPException(412, "Someone else has changed or deleted this camera since you read it.")
        url = _address(caller, wanted.url, before.url if before else None)
        return CameraSettings.model_validate(vars(wanted) | {"url": url})

    gateway.settings.check_receiver_names(caller.owner, wanted.notify or ())
    earlier = gateway.cameras.get(caller.owner, name)
    camera = gateway.cameras.put(caller.owner, name, settle)
    caller.record_settings(earlier, camera)
    if earlier and (degrees := (camera.settings.rotate or 0) - (earlier.settings.rotate or 0)):
        gateway.events.turn_lessons(camera, degrees)
    if camera.settings.private:
        erase_pictures(gateway, camera)
    if not camera.settings.url:
        gateway.events.interrupt(camera)
    log.info("Camera set", extra={"camera_id": camera.id})
    return get_camera(caller, camera, response)


def _address(caller: Caller, wanted: str | None, stored: str | None) -> str | None:
    if wanted is None:
        return None
    # Only for the very same address, or a stored password could be sent to another host.
    if stored and wanted in (stored, masked(stored)):
        return stored
    _require_address_rights(caller)
    check_address(wanted)
    if has_mask(wanted):
        raise InputError("The address has changed, so write it whole, with the password in place of ***.")
    return wanted


def _require_address_rights(caller: Caller) -> None:
    if not caller.gateway.settings.may_set_address(caller.owner):
        raise HTTPException(
            403, "Only the owner `default` and those in BIPOCO_CAMERA_OWNERS may set an address."
        )


@router.post("/{name}/accept-view")
def accept_view(caller: TheCaller, camera: TheCamera) -> CameraView:
    """What a turned camera shows now becomes the view that it should have."""
    caller.gateway.cameras.remember(camera, CameraMemory.forget_view, restart=True)
    caller.record(Action.CAMERA_CHANGED, camera=camera.name, detail="accepted its new view")
    return _view(caller, camera)


@router.post("/{name}/accept-certificate", max_body_size=2**10)
def accept_certificate(caller: TheCaller, camera: TheCamera, new: NewCertificate) -> CameraView:
    """Trust the changed certificate of an `rtsps` camera, which then gets the password."""
    _require_address_rights(caller)
    if new.certificate != caller.gateway.cameras.status(camera).certificate:
        raise HTTPException(409, "That is not the certificate which the camera shows now.")
    accepted = {place_of(camera.settings.url or ""): new.certificate}
    caller.gateway.cameras.remember(camera, lambda memory: memory.certificates.update(accepted), restart=True)
    caller.record(Action.CAMERA_CHANGED, camera=camera.name, detail="accepted its new certificate")
    return _view(caller, camera)


@router.delete("/{name}", status_code=204)
def delete_camera(caller: TheCaller, camera: TheCamera, erase_events: bool = False) -> None:
    """Erase its settings, scores and lessons. Its uploads stay, and by default its events."""
    erase_camera(caller.gateway, camera, with_events=erase_events)
    caller.record(
        Action.CAMERA_DELETED, camera=camera.name, detail="with its events" if erase_events else None
    )
    log.info("Camera deleted", extra={"camera_id": camera.id})


@router.get("/{name}/still", **answers_with("image/jpeg"))
async def get_still(
    caller: TheCaller, camera: TheCamera, width: Width = None, skeletons: bool = True
) -> Response:
    """What the camera sees now, or without an address, a frame of its latest upload."""
    draw = partial(still_jpeg, caller.gateway, camera, width, skeletons)
    jpeg = await to_thread.run_sync(draw, limiter=caller.gateway.drawings.threads)
    return Response(jpeg, media_type="image/jpeg")


@router.get("/{name}/scores")
def get_camera_scores(
    caller: TheCaller,
    camera: TheCamera,
    since: Annotated[
        AwareDatetime | None, Query(description="By default, five minutes before `until`.")
    ] = None,
    until: Annotated[AwareDatetime | None, Query(description="By default, now.")] = None,
    limit: Annotated[int, Query(ge=1, le=10_000)] = 10_000,
) -> CameraScorePage:
    """One entry for each frame scored live in the last 24 hours, oldest first."""
    last = until.timestamp() if until else redis_time(caller.gateway.redis)
    first = since.timestamp() - _ROUNDING_S if since else last - RECENT_S
    frames = caller.gateway.camera_scores.read(camera.id, first, last, limit + 1).to_dicts()
    return CameraScorePage.model_validate(
        {
            "frames": [frame | {"time": frame["time_s"]} for frame in frames[:limit]],
            "next": frames[limit]["time_s"] if len(frames) > limit else None,
        }
    )


@router.get("/{name}/lessons")
def list_lessons(caller: TheCaller, camera: TheCamera) -> LessonList:
    """What false verdicts have taught the camera to mute."""
    lessons = caller.gateway.events.lessons(camera)
    views = [LessonView.model_validate(vars(lesson) | {"muted_count": count}) for lesson, count in lessons]
    return LessonList(lessons=views)


@router.delete("/{name}/lessons/{lesson_id}", status_code=204)
def delete_lesson(caller: TheCaller, camera: TheCamera, lesson_id: str) -> None:
    """Unmutes what it muted. The verdict stays."""
    if all(lesson.id != lesson_id for lesson, _ in caller.gateway.events.lessons(camera)):
        raise not_found("lesson")
    caller.gateway.events.forget(camera, lesson_id)
    caller.record(Action.LESSON_DELETED, camera=camera.name, event=lesson_id)
