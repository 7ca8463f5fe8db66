"""A picture of what a camera sees."""

from dataclasses import replace

from fastapi import HTTPException

from bipoco_service.context import Gateway
from bipoco_service.events.media import job_source, still_of
from bipoco_service.schemas import ResultSummary
from bipoco_store.cameras.camera import Camera
from bipoco_store.cameras.stills import StillRequest, ask_for_still


def still_jpeg(gateway: Gateway, camera: Camera, width: int | None, skeletons: bool) -> bytes:
    if camera.settings.url is None:
        return _from_latest_upload(gateway, camera, width, skeletons)
    request = StillRequest(camera=camera.id, revision=camera.revision, width=width, skeletons=skeletons)
    if jpeg := ask_for_still(gateway.redis, request):
        return jpeg
    raise HTTPException(409, gateway.cameras.status(camera).reason or "The camera's worker gave no picture.")


def _from_latest_upload(gateway: Gateway, camera: Camera, width: int | None, skeletons: bool) -> bytes:
    for job in map(gateway.jobs.get_scoring, gateway.jobs.ids_of_camera(camera.owner, camera.name)):
        if job and job.summary:
            video = ResultSummary.model_validate(job.summary).video
            source = replace(job_source(job, (video.width, video.height), (0, 0), (0, 0)), zoning="{}")
            return still_of(gateway, source if skeletons else replace(source, tracks_key=None), width)
    raise HTTPException(409, "The camera has no address, and none of its uploads has been scored.")
