"""Erase events and their pictures, on request or by age."""

from collections.abc import Iterable

from bipoco_service.context import Gateway
from bipoco_service.upkeep.removal import DAY_S
from bipoco_store.cameras.camera import Camera
from bipoco_store.erasure import erase_if_quick
from bipoco_store.events.changes import note_erased_pictures
from bipoco_store.events.erasing import begin_erasure, erase_batches, unfinished_erasures


def erase_events(gateway: Gateway, event_ids: Iterable[str]) -> None:
    for event_id in event_ids:
        _remove(gateway, gateway.events.delete(event_id))
    erase_if_quick(gateway.redis)


def erase_camera_events(gateway: Gateway, camera: Camera) -> None:
    """Hides them all, and removes the first batch. `finish_erasures` does the rest."""
    _remove(gateway, next(erase_batches(gateway.redis, begin_erasure(gateway.redis, camera))))
    note_erased_pictures(gateway.redis, camera.owner, "camera", camera.name)


def finish_erasures(gateway: Gateway) -> None:
    for erasure in unfinished_erasures(gateway.redis):
        for folders in erase_batches(gateway.redis, erasure):
            _remove(gateway, folders)
        erase_if_quick(gateway.redis)


def apply_event_retention(gateway: Gateway) -> None:
    """For live cameras. An upload's events last as long as its job."""
    if days := gateway.settings.event_retention_days:
        for event_id in gateway.events.ended_before(days * DAY_S):
            _remove(gateway, gateway.events.delete(event_id))
    media_s = gateway.settings.event_media_retention_days * DAY_S
    for event_id in gateway.events.ended_before(media_s, with_media=True):
        _remove(gateway, gateway.events.expire_media(event_id))


def _remove(gateway: Gateway, folders: list[str]) -> None:
    for folder in folders:
        gateway.trash.remove_early(folder)
