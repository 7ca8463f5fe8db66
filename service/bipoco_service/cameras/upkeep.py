"""Erase what a camera leaves, and notice cameras that no worker watches."""

from bipoco_service.context import Gateway
from bipoco_service.events.upkeep import continue_erasure
from bipoco_store.cameras.camera import Camera, pictures_folder, scores_folder
from bipoco_store.events.changes import note_erased_pictures
from bipoco_store.events.erasing import begin_erasure

BATCHES_AT_ONCE = 3
"""Enough to finish with a small camera before the answer."""


def erase_pictures(gateway: Gateway, camera: Camera) -> None:
    gateway.trash.remove_early(pictures_folder(camera.id))
    for job_id in gateway.jobs.ids_of_camera(camera.owner, camera.name):
        gateway.trash.remove_early(gateway.jobs.make_private(job_id))
    note_erased_pictures(gateway.redis, camera.owner, "camera", camera.name)


def erase_camera(gateway: Gateway, camera: Camera, *, with_events: bool) -> None:
    """With many events, the upkeep finishes after this returns."""
    erasure = begin_erasure(gateway.redis, camera, with_events=with_events)
    gateway.cameras.delete(camera)
    gateway.events.interrupt(camera)
    gateway.trash.remove_early(scores_folder(camera.id))
    if with_events:
        note_erased_pictures(gateway.redis, camera.owner, "camera", camera.name)
    continue_erasure(gateway, erasure, BATCHES_AT_ONCE)


def tend_cameras(gateway: Gateway) -> None:
    for camera in gateway.cameras.announce_unwatched():
        gateway.events.interrupt_all_but_falls(camera)
