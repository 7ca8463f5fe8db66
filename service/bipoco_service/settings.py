"""The gateway's settings, each default with its reason."""

import base64
import ipaddress
import re
from typing import Self

from pydantic import Field, HttpUrl, SecretStr, field_validator, model_validator
from pydantic_core import PydanticCustomError

from bipoco_store.settings import ServiceSettings

DEFAULT_OWNER = "default"
"""Owns what is made with `BIPOCO_API_KEY` or with no key, so that setting or changing it keeps the jobs."""

_KEY = r"[!-~]+"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class GatewaySettings(ServiceSettings):
    host: str = "127.0.0.1"
    port: int = Field(default=8000, ge=1, le=65535)

    api_key: SecretStr | None = None

    api_keys: SecretStr | None = None
    """`name=key,name=key`. Jobs belong to the name, so a key can be changed, or two used side by side."""

    max_upload_bytes: int = Field(default=64 * 2**30, ge=1)
    """Hours of 4K."""

    max_queue: int = Field(default=10_000, ge=1)

    video_retention_days: float | None = Field(default=None, gt=0)
    result_retention_days: float | None = Field(default=None, gt=0)

    webhook_url: HttpUrl | None = None
    webhook_secret: SecretStr | None = None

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
    def webhook_key(self) -> bytes:
        return _webhook_key(self.webhook_secret) if self.webhook_secret else b""

    @field_validator("api_key")
    @classmethod
    def _check_key(cls, key: SecretStr | None) -> SecretStr | None:
        if key and not re.fullmatch(_KEY, key.get_secret_value()):
            raise _refusal("use printable ASCII without spaces, such as from `openssl rand -hex 24`")
        return key

    @field_validator("api_keys")
    @classmethod
    def _check_named_keys(cls, named_keys: SecretStr | None) -> SecretStr | None:
        _named_keys(named_keys)
        return named_keys

    @field_validator("webhook_secret")
    @classmethod
    def _check_secret(cls, secret: SecretStr | None) -> SecretStr | None:
        if secret:
            _webhook_key(secret)
        return secret

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if len(self.owners) < len(_named_keys(self.api_keys)) + bool(self.api_key):
            raise _refusal("BIPOCO_API_KEY and BIPOCO_API_KEYS name the same key twice.")
        if not self.owners and not is_loopback(self.host):
            raise _refusal(f"Others can reach {self.host}, so set BIPOCO_API_KEY or listen on 127.0.0.1.")
        if self.webhook_url and not self.webhook_secret:
            raise _refusal("BIPOCO_WEBHOOK_URL needs BIPOCO_WEBHOOK_SECRET, to sign with.")
        return self


def _refusal(message: str) -> ValueError:
    """Unlike a plain ValueError, it is shown without a prefix."""
    return PydanticCustomError("setting", "{message}", {"message": message})


def _named_keys(setting: SecretStr | None) -> list[tuple[str, str]]:
    entries = setting.get_secret_value().split(",") if setting else []
    # The key can't begin with "=", or a bare base64 key would pass as a name and its padding.
    matches = [re.fullmatch(rf"([\w-]+)=((?!=){_KEY})", entry.strip(), re.ASCII) for entry in entries]
    if not all(matches):
        raise _refusal("write name=key,name=key, with letters, digits, - and _ in the names")
    return [(match[1], match[2]) for match in matches if match]


def _webhook_key(secret: SecretStr) -> bytes:
    try:
        key = base64.b64decode(secret.get_secret_value().removeprefix("whsec_"), validate=True)
    except ValueError:
        key = b""
    if not key:
        raise _refusal("use whsec_ and a base64 key: whsec_$(openssl rand -base64 32)")
    return key
