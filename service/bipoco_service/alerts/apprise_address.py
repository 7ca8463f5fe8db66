"""Send to one of Apprise's addresses, which may have several targets."""

import hashlib
import logging
import re
from pathlib import Path
from typing import Any

from apprise import Apprise, AppriseAsset, NotifyFormat, NotifyType

from bipoco_service.alerts.receiver import DeliveryError
from bipoco_service.alerts.wording import Message
from bipoco_store.record import new_id

TIMEOUT_S = 30

_MATRIX_TRANSACTION = re.compile(r"(/rooms/[^/]+/send/[^/]+/)[^/]+")

# Their warnings quote tokens and addresses.
logging.getLogger("apprise").propagate = False
logging.getLogger("urllib3").setLevel(logging.ERROR)


class AppriseAddress:
    """For one thread. It keeps its login between messages, since servers limit how often one may log in."""

    def __init__(self, url: str) -> None:
        # Without these, messages carry an icon that the phone would fetch from GitHub.
        asset = AppriseAsset(
            app_id="BiPOCO",
            app_desc="BiPOCO",
            app_url="",
            image_url_mask="",
            image_url_logo="",
            async_mode=False,
        )
        self._service: Any = Apprise.instantiate(url, asset)
        if self._service is None:
            raise ValueError("Apprise can't use this address.")
        self._apprise = Apprise(self._service, asset)
        self.service_name, self.takes_pictures = (
            str(self._service.service_name),
            self._service.attachment_support,
        )
        if self._service.protocol == "matrix":
            _renew_transaction_ids(self._service)

    def send(self, message: Message, picture: Path | None, reached: set[str]) -> None:
        """Leaves out the targets in `reached`, and adds those that take the message."""
        earlier = frozenset(reached)

        def note(target: object, per_message: bool = False) -> None:
            if type(target) is not object:  # That marks a piece of a long message, not a target.
                reached.add(_digest(target))

        # Plug-ins call these for each target. Apprise's own forget the answers when the call returns.
        self._service.is_delivered = lambda target, per_message=False: _digest(target) in earlier
        self._service.mark_delivered = note
        result = self._apprise.notify(
            message.body,
            message.title,
            NotifyType(message.urgency),
            body_format=NotifyFormat.TEXT,
            attach=str(picture) if picture else None,
            timeout=TIMEOUT_S,
        )
        if not result:
            said = " ".join(entry.message for entry in result.logs())
            if status := re.search(r"error=(\d{3})\b", said):
                raise DeliveryError(f"The request failed: status {status[1]}.")
            raise DeliveryError("The service can't be reached, or refuses the message.")


def _digest(target: object) -> str:
    """A target may be a token or a phone number."""
    return hashlib.sha256(repr(target).encode()).hexdigest()[:16]


def _renew_transaction_ids(matrix: Any) -> None:
    """With a token, the plug-in uses one id for all it ever sends, and servers drop what repeats an id."""
    fetch = matrix._fetch
    matrix._fetch = lambda path, *arguments, **options: fetch(
        _MATRIX_TRANSACTION.sub(rf"\g<1>{new_id()}", path), *arguments, **options
    )
