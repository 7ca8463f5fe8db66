"""Who is told, and when: the settings of alerts, each default with its reason."""

import base64
import re
from typing import Annotated, NamedTuple, Self
from urllib.parse import SplitResult, urlsplit

from pydantic import BaseModel, ConfigDict, Field, HttpUrl, Json, SecretStr, field_validator, model_validator
from pydantic_settings import NoDecode

from bipoco_store.events.answers import ReminderTimes
from bipoco_store.settings import refusal

_ADDRESS_START = re.compile(r"(?:^|[\s,;]+)(?:([\w.-]+)=)?(?=[A-Za-z0-9]+://)")


class NamedAddress(NamedTuple):
    url: str
    names: frozenset[str]


class Addresses(BaseModel):
    """Where one owner's alerts go."""

    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)

    webhook_url: HttpUrl | None = None
    webhook_secret: SecretStr | None = None

    mqtt_url: SecretStr | None = None
    """`mqtt://user:password@host:port/prefix`, or `mqtts://`."""

    notify_urls: SecretStr | None = None
    """Apprise's addresses, with spaces or commas between them. `name=address` gives one a name."""

    escalate_urls: SecretStr | None = None
    """The same, for those who hear only of falls that nobody has answered."""

    @property
    def webhook_key(self) -> bytes:
        return _webhook_key(self.webhook_secret) if self.webhook_secret else b""

    @property
    def receiver_names(self) -> set[str]:
        lists = (self.notify_urls, self.escalate_urls)
        return {name for urls in lists for address in named_addresses(urls) for name in address.names}

    @field_validator("notify_urls", "escalate_urls")
    @classmethod
    def _check_list(cls, urls: SecretStr | None) -> SecretStr | None:
        named_addresses(urls)
        return urls

    @field_validator("webhook_secret")
    @classmethod
    def _check_secret(cls, secret: SecretStr | None) -> SecretStr | None:
        if secret:
            _webhook_key(secret)
        return secret

    @field_validator("mqtt_url")
    @classmethod
    def _check_broker(cls, url: SecretStr | None) -> SecretStr | None:
        if url:
            broker_address(url)
        return url

    @model_validator(mode="after")
    def _check_signing(self) -> Self:
        if self.webhook_url and not self.webhook_secret:
            raise refusal("BIPOCO_WEBHOOK_URL needs BIPOCO_WEBHOOK_SECRET, to sign with.")
        return self


class AlertSettings(Addresses):
    """The addresses at this level are those of the owner `default`."""

    owner_alerts: Annotated[Json[dict[str, Addresses]] | None, NoDecode] = None
    """The other owners' addresses, by name."""

    public_url: HttpUrl | None = None
    """Where those who get an alert reach the service. By default, where it listens."""

    snapshot_link_s: float = Field(default=24 * 3600, gt=0, le=365 * 24 * 3600)
    """The morning shift can still open the night's alerts."""

    alert_max_age_s: float = Field(default=900, gt=0)
    """Older footage rings nothing. It leaves time to close, send and score a ten-minute segment."""

    notify_pause_s: float = Field(default=300, ge=0, le=24 * 3600)
    """Between two messages of one kind from one camera. A game of tag is one message."""

    remind_after_s: float = Field(default=120, ge=0.1)
    """Until an unanswered fall is first sent again. Long enough to walk to a room."""

    escalate_after_s: float = Field(default=300, ge=0)
    """Until it also goes to the second list, by when the first has had one reminder."""

    mqtt_discovery_prefix: str = Field(default="homeassistant", pattern=r"^[\w-]+(/[\w-]+)*$")

    @property
    def reminder_times(self) -> ReminderTimes:
        return ReminderTimes(self.remind_after_s, self.escalate_after_s, self.alert_max_age_s)


def named_addresses(urls: SecretStr | None) -> list[NamedAddress]:
    """An address that stands under several names is one receiver."""
    before, *pieces = _ADDRESS_START.split(urls.get_secret_value().strip(" \t\r\n,;") if urls else "")
    if before:
        raise refusal("write service://... or name=service://..., with letters, digits, - and _ in a name")
    names: dict[str, set[str | None]] = {}
    for name, url in zip(pieces[::2], pieces[1::2], strict=True):
        names.setdefault(url, set()).add(name)
    # Without a name it hears of everything, whatever other names it has.
    return [
        NamedAddress(url, frozenset(() if None in own else filter(None, own))) for url, own in names.items()
    ]


def broker_address(url: SecretStr) -> SplitResult:
    text = url.get_secret_value().strip()
    try:
        parts = urlsplit(text)
        # An @ after the host is a password with a bare /, whose start would be taken for the host.
        is_whole = parts.port != 0 and not set("#?") & set(text) and not set("@+$") & set(parts.path)
        if parts.scheme in ("mqtt", "mqtts") and parts.hostname and is_whole:
            return parts
    except ValueError:
        pass
    raise refusal(
        "write mqtt://user:password@host:1883, or mqtts://, with any / ? # in the password percent-encoded"
    )


def _webhook_key(secret: SecretStr) -> bytes:
    try:
        key = base64.b64decode(secret.get_secret_value().removeprefix("whsec_"), validate=True)
    except ValueError:
        key = b""
    if not key:
        raise refusal("use whsec_ and a base64 key: whsec_$(openssl rand -base64 32)")
    return key
