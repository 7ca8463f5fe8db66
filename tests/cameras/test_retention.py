import time

import pytest

from bipoco_service.context import Gateway
from bipoco_service.events.media import snapshot_jpeg
from bipoco_service.events.upkeep import apply_event_retention
from bipoco_service.settings import GatewaySettings
from tests.cameras.made import live_event

DAY_S = 24 * 3600


@pytest.mark.parametrize(
    ("settings", "listed", "pictured"),
    [
        ({}, [1, 20, 400], [1, 20]),
        ({"event_retention_days": 365, "event_media_retention_days": 7}, [1, 20], [1]),
        ({"event_retention_days": 7}, [1], [1]),
    ],
)
def test_live_events_and_their_pictures_go_by_age(backend, tmp_path, settings, listed, pictured):
    gateway = Gateway(GatewaySettings(data_dir=tmp_path, redis_url=backend.settings.redis_url, **settings))
    events = {days: live_event(at=time.time() - days * DAY_S) for days in (1, 20, 400)}
    lasting = live_event(at=0, open=True)
    for event in (*events.values(), lasting):
        gateway.events.save_live(event, is_new=True)
        (tmp_path / "snapshot").write_bytes(b"a picture")
        gateway.files.put(event.snapshot_key(private=False), tmp_path / "snapshot")

    apply_event_retention(gateway)
    kept = {days: found for days, event in events.items() if (found := gateway.events.get(event.id))}
    assert list(kept) == listed
    assert {path.parent.name for path in tmp_path.rglob("snapshot")} == {
        lasting.id,
        *(events[days].id for days in pictured),
    }
    for days in kept.keys() - pictured:
        with pytest.raises(FileNotFoundError):
            snapshot_jpeg(gateway, kept[days])
