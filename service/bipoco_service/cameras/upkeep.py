"""Erase what a camera leaves, and notice cameras that no worker watches."""

from bipoco_service.context import Gateway
from bipoco_service.events.upkeep import erase_camera_events
from bipoco_store.cameras.camera import Camera, pictures_folder, scores_folder
from bipoco_store.erasure import erase_if_quick
from bipoco_store.events.changes import note_erased_pictures


def erase_pictures(gateway: Gateway, camera: Camera) -> None:
    gateway.trash.remove_early(pictures_folder(camera.id))
    for job_id in gateway.jobs.ids_of_camera(camera.owner, camera.name):
        gateway.trash.remove_early(gateway.jobs.make_private(job_id))
    note_erased_pictures(gateway.redis, camera.owner, "camera", camera.name)


def erase_camera(gateway: Gateway, camera: Camera, *, with_events: bool) -> None:
    gateway.events.forget(camera)
    gateway.cameras.delete(camera)
    gateway.events.interrupt(camera)
    gateway.trash.remove_early(scores_folder(camera.id))
    if with_events:
        erase_camera_events(gateway, camera)
    erase_if_quick(gateway.redis)


def tend_cameras(gateway: Gateway) -> None:
    for camera in gateway.cameras.announce_unwatched():
        gateway.events.interrupt_all_but_falls(camera)
