import pytest
from pydantic import ValidationError

from bipoco_service.settings import GatewaySettings


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"host": "0.0.0.0"}, "BIPOCO_API_KEY"),
        ({"host": "::"}, "BIPOCO_API_KEY"),
        ({"host": "cameras.example"}, "BIPOCO_API_KEY"),
        ({"api_key": "hunter2 "}, "without spaces"),
        ({"api_keys": "hunter2"}, "name=key"),
        ({"api_keys": "hunter2=="}, "name=key"),
        ({"api_key": "hunter2", "api_keys": "alice=hunter2"}, "twice"),
        ({"webhook_url": "http://127.0.0.1/hook"}, "BIPOCO_WEBHOOK_SECRET"),
        ({"webhook_secret": "hunter2!"}, "whsec_"),
        ({"s3_url": "bucket"}, "s3://"),
        ({"s3_endpoint": "minio:9000"}, "https://"),
        ({"api_key": "hunter2", "viewer_keys": "hunter2"}, "twice"),
        ({"viewer_keys": "hunter2"}, "no key"),
        ({"api_key": "k", "viewer_keys": "nurse=hunter2"}, "no key"),
        ({"video_retention_days": 0}, "greater than 0"),
    ],
)
def test_unsafe_or_unclear_settings_are_refused_without_showing_secrets(settings, words):
    with pytest.raises(ValidationError, match=words) as refusal:
        GatewaySettings(**settings)
    assert "hunter2" not in str(refusal.value)


def test_keys_belong_to_names():
    settings = GatewaySettings(host="0.0.0.0", api_key="k0", api_keys="alice=k1=, alice/Zoë B.=k2,bob=k3")
    assert settings.owner_keys == [
        ("default", None, "k0"),
        ("alice", None, "k1="),
        ("alice", "Zoë B.", "k2"),
        ("bob", None, "k3"),
    ]


def test_a_viewers_key_shows_the_named_owner_or_else_the_default():
    settings = GatewaySettings(
        api_key="k0", api_keys="alice=k1", viewer_keys="v/0==, alice=v1, default/nurse-desk=v2"
    )
    assert settings.viewing_keys == [
        ("default", None, "v/0=="),
        ("alice", None, "v1"),
        ("default", "nurse-desk", "v2"),
    ]


def test_an_empty_key_is_no_key(monkeypatch):
    monkeypatch.setenv("BIPOCO_API_KEY", "")
    with pytest.raises(ValidationError):
        GatewaySettings(host="0.0.0.0")
