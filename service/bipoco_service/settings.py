"""The gateway's settings, each default with its reason."""

import ipaddress
import re
from typing import Self

from pydantic import Field, SecretStr, field_validator, model_validator

from bipoco_service.alerts.settings import AlertSettings
from bipoco_store.settings import ServiceSettings, refusal

DEFAULT_OWNER = "default"
"""Owns what is made with `BIPOCO_API_KEY` or with no key, so that setting or changing it keeps the jobs."""

_KEY = r"[!-~]+"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class GatewaySettings(AlertSettings, ServiceSettings):
    model_config = ServiceSettings.model_config

    host: str = "127.0.0.1"
    port: int = Field(default=8000, ge=1, le=65535)

    api_key: SecretStr | None = None

    api_keys: SecretStr | None = None
    """`name=key,name=key`. Jobs belong to the name, so a key can be changed, or two used side by side."""

    viewer_keys: SecretStr | None = None
    """`key,name=key`. Each reviews what the owner of that name has, or `default` without one."""

    camera_owners: str = ""
    """Names, with commas. Workers connect to a camera's address, so not everyone may set one."""

    max_upload_bytes: int = Field(default=64 * 2**30, ge=1)
    """Hours of 4K."""

    max_queue: int = Field(default=10_000, ge=1)

    video_retention_days: float | None = Field(default=None, gt=0)
    result_retention_days: float | None = Field(default=None, gt=0)
    event_retention_days: float | None = Field(default=None, gt=0)

    event_media_retention_days: float = Field(default=30, gt=0)
    """Cameras make snapshots and clips without anyone asking, so these don't stay for ever."""

    recent_scores_bytes: int = Field(default=16 * 2**20, ge=0)
    """The newest jobs' scores stay in Redis up to this size, about five hours of footage."""

    @property
    def url(self) -> str:
        return f"http://[{self.host}]:{self.port}" if ":" in self.host else f"http://{self.host}:{self.port}"

    @property
    def owners(self) -> dict[str, str]:
        """Whose jobs each key opens."""
        owners = {key: name for name, key in _named_keys(self.api_keys)}
        if self.api_key:
            owners[self.api_key.get_secret_value()] = DEFAULT_OWNER
        return owners

    @property
    def viewers(self) -> dict[str, str]:
        """Whose jobs each viewer's key shows."""
        return {key: name for name, key in _named_keys(self.viewer_keys, DEFAULT_OWNER)}

    def may_set_address(self, owner: str) -> bool:
        return owner in (DEFAULT_OWNER, *map(str.strip, self.camera_owners.split(",")))

    @field_validator("api_key")
    @classmethod
    def _check_key(cls, key: SecretStr | None) -> SecretStr | None:
        if key and not re.fullmatch(_KEY, key.get_secret_value()):
            raise refusal("use printable ASCII without spaces, such as from `openssl rand -hex 24`")
        return key

    @field_validator("api_keys")
    @classmethod
    def _check_named_keys(cls, named_keys: SecretStr | None) -> SecretStr | None:
        _named_keys(named_keys)
        return named_keys

    @field_validator("viewer_keys")
    @classmethod
    def _check_viewer_keys(cls, keys: SecretStr | None) -> SecretStr | None:
        _named_keys(keys, DEFAULT_OWNER)
        return keys

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        listed = len(_named_keys(self.api_keys)) + len(_named_keys(self.viewer_keys, DEFAULT_OWNER))
        if len(self.owners | self.viewers) < listed + bool(self.api_key):
            raise refusal("BIPOCO_API_KEY, BIPOCO_API_KEYS and BIPOCO_VIEWER_KEYS name the same key twice.")
        if not set(self.viewers.values()) <= set(self.owners.values()):
            raise refusal(
                "BIPOCO_VIEWER_KEYS is for an owner who has no key. Write a viewer's key alone to show what "
                "BIPOCO_API_KEY has, or as name=key with a name from BIPOCO_API_KEYS."
            )
        if not self.owners and not is_loopback(self.host):
            raise refusal(f"Others can reach {self.host}, so set BIPOCO_API_KEY or listen on 127.0.0.1.")
        return self


def _named_keys(setting: SecretStr | None, default_name: str | None = None) -> list[tuple[str, str]]:
    pairs = []
    for entry in map(str.strip, setting.get_secret_value().split(",") if setting else []):
        # The key can't begin with "=", or a bare base64 key would pass as a name and its padding.
        if match := re.fullmatch(rf"([\w-]+)=((?!=){_KEY})", entry, re.ASCII):
            pairs.append((match[1], match[2]))
        elif default_name and re.fullmatch(_KEY, entry):
            pairs.append((default_name, entry))
        else:
            raise refusal("write name=key,name=key, with letters, digits, - and _ in the names")
    return pairs
