"""A slip in the settings stops the gateway with a reason, and without the secret."""

import pytest
from pydantic import ValidationError

from bipoco.errors import BipocoError
from bipoco_service.app import create_app
from bipoco_service.settings import GatewaySettings


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"MQTT_URL": "user:s3cret@127.0.0.1"}, "write mqtt://"),
        ({"MQTT_URL": "mqtt://user:12/s3cret@127.0.0.1"}, "percent-encoded"),
        ({"MQTT_URL": "mqtt://user:s3cret@127.0.0.1/site/#"}, "write mqtt://"),
        ({"NOTIFY_URLS": "json://127.0.0.1 nosuch://s3cret"}, "address 2"),
        ({"NOTIFY_URLS": "json://127.0.0.1", "API_KEYS": "north=key"}, "BIPOCO_OWNER_ALERTS"),
        ({"NOTIFY_URLS": "ward 3=json://s3cret@127.0.0.1"}, "name=service://"),
        ({"ESCALATE_URLS": "night=nosuch://s3cret"}, "address 1 in the ESCALATE_URLS"),
        ({"OWNER_ALERTS": "north=s3cret"}, "JSON"),
        ({"OWNER_ALERTS": '{"north": {"notify": "s3cret"}}', "API_KEYS": "north=key"}, "north.notify"),
        ({"OWNER_ALERTS": '{"nord": {}}', "API_KEYS": "north=key"}, "not 'nord'"),
    ],
)
def test_a_wrong_setting_is_named(settings, reason, monkeypatch, tmp_path):
    for name, value in {
        "DATA_DIR": str(tmp_path),
        "REDIS_URL": f"unix://{tmp_path}/none",
        **settings,
    }.items():
        monkeypatch.setenv(f"BIPOCO_{name}", value)
    with pytest.raises((ValidationError, BipocoError), match=reason) as refusal:
        create_app(GatewaySettings())
    assert "s3cret" not in str(refusal.value)
