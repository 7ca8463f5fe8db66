"""The gateway's settings, each default with its reason."""

import ipaddress
import re
from collections.abc import Collection
from typing import NamedTuple, Self

from pydantic import Field, HttpUrl, SecretStr, field_validator, model_validator

from bipoco.errors import InputError
from bipoco_service.alerts.settings import Addresses, AlertSettings
from bipoco_store.settings import ServiceSettings, refusal

DEFAULT_OWNER = "default"
"""Owns what is made with `BIPOCO_API_KEY` or with no key, so that setting or changing it keeps the jobs."""

_KEY = r"[!-~]+"

# The key can't begin with "=", or a bare base64 key would pass as a name and its padding.
_NAMED_KEY = re.compile(rf"([A-Za-z0-9_-]+)(?:/(\w[\w .'@-]{{0,59}}))?=((?!=){_KEY})")


class NamedKey(NamedTuple):
    owner: str
    person: str | None
    key: str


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
    """`owner=key,owner/person=key`. Jobs belong to the owner, so that keys can change."""

    viewer_keys: SecretStr | None = None
    """`key,owner=key,owner/person=key`. Each reviews what that owner has, or `default` without one."""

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

    heartbeat_url: HttpUrl | None = None

    heartbeat_s: float = Field(default=60, ge=1)
    """The shortest period that most monitors offer."""

    recent_scores_bytes: int = Field(default=16 * 2**20, ge=0)
    """The newest jobs' scores stay in Redis up to this size, about five hours of footage."""

    @property
    def url(self) -> str:
        return f"http://[{self.host}]:{self.port}" if ":" in self.host else f"http://{self.host}:{self.port}"

    @property
    def owner_keys(self) -> list[NamedKey]:
        plain = [NamedKey(DEFAULT_OWNER, None, self.api_key.get_secret_value())] if self.api_key else []
        return plain + _named_keys(self.api_keys)

    @property
    def viewing_keys(self) -> list[NamedKey]:
        return _named_keys(self.viewer_keys, DEFAULT_OWNER)

    @property
    def owners(self) -> set[str]:
        return {each.owner for each in self.owner_keys} or {DEFAULT_OWNER}

    @property
    def addresses(self) -> dict[str, Addresses]:
        """By owner."""
        return {DEFAULT_OWNER: self, **(self.owner_alerts or {})}

    def check_receiver_names(self, owner: str, names: Collection[str]) -> None:
        known = self.addresses.get(owner, Addresses()).receiver_names
        if unknown := set(names) - known:
            choice = f"Their names are {', '.join(sorted(known))}." if known else "None has a name."
            raise InputError(f"`notify` names {min(unknown)!r}, which is no receiver of alerts. {choice}")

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
        keys = [each.key for each in self.owner_keys + self.viewing_keys]
        if len(set(keys)) < len(keys):
            raise refusal("BIPOCO_API_KEY, BIPOCO_API_KEYS and BIPOCO_VIEWER_KEYS name the same key twice.")
        if not {each.owner for each in self.viewing_keys} <= {each.owner for each in self.owner_keys}:
            raise refusal(
                "BIPOCO_VIEWER_KEYS is for an owner who has no key. Write a viewer's key alone to show what "
                "BIPOCO_API_KEY has, or as name=key with a name from BIPOCO_API_KEYS."
            )
        if not keys and not is_loopback(self.host):
            raise refusal(f"Others can reach {self.host}, so set BIPOCO_API_KEY or listen on 127.0.0.1.")
        return self


def _named_keys(setting: SecretStr | None, default_owner: str | None = None) -> list[NamedKey]:
    keys = []
    for entry in map(str.strip, setting.get_secret_value().split(",") if setting else []):
        if match := _NAMED_KEY.fullmatch(entry):
            keys.append(NamedKey(match[1], match[2], match[3]))
        elif default_owner and re.fullmatch(_KEY, entry):
            keys.append(NamedKey(default_owner, None, entry))
        else:
            raise refusal("write name=key,name/person=key, with letters, digits, - and _ in the names")
    return keys
