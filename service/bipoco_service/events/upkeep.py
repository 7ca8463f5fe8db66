"""Erase events and their pictures, on request or by age."""

from collections.abc import Iterable

from bipoco_service.context import Gateway
from bipoco_service.upkeep.removal import DAY_S
from bipoco_store.erasure import erase_if_quick
from bipoco_store.events.erasing import Erasure, erase_batches, unfinished_erasures


def erase_events(gateway: Gateway, event_ids: Iterable[str]) -> None:
    for event_id in event_ids:
        _remove(gateway, gateway.events.delete(event_id))
    erase_if_quick(gateway.redis)


def continue_erasure(gateway: Gateway, erasure: Erasure, most_batches: int | None = None) -> None:
    for done, folders in enumerate(erase_batches(gateway.redis, erasure), 1):
        _remove(gateway, folders)
        if done == most_batches:
            return
    erase_if_quick(gateway.redis)


def finish_erasures(gateway: Gateway) -> None:
    for erasure in unfinished_erasures(gateway.redis):
        continue_erasure(gateway, erasure)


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
