"""Alerts for people, through Apprise: phones, chats and mail."""

import logging
import re
from contextlib import suppress
from datetime import datetime

import cv2
import numpy as np
from apprise import Apprise, AppriseAsset, NotifyFormat, NotifyType
from apprise.attachment.memory import AttachMemory
from apprise.utils.parse import parse_urls

from bipoco.errors import BipocoError
from bipoco.results.kinds import Kind
from bipoco_service.alerts.alert import Alert
from bipoco_service.alerts.links import public_url
from bipoco_service.alerts.receiver import DeliveryError, NotYet, Receiver
from bipoco_service.context import Gateway
from bipoco_service.events.media import snapshot_jpeg
from bipoco_store.cameras.camera import camera_id
from bipoco_store.events.event import StoredEvent
from bipoco_store.events.outbox import KEPT_S, NoticeType

TIMEOUT_S = 30

JUST_NOW_S = 60
"""Anything older says so in its title."""

_HEADLINES = {
    Kind.FALL: "Fall",
    Kind.RUN: "Running",
    Kind.RIDE: "Rider",
    Kind.FIGHT: "Fight",
    Kind.UNUSUAL: "Unusual motion",
}

# Their warnings quote tokens and addresses.
logging.getLogger("apprise").propagate = False
logging.getLogger("urllib3").setLevel(logging.ERROR)


def phones(gateway: Gateway, owner: str, urls: str) -> list[Receiver]:
    addresses = parse_urls(urls)  # type: ignore[no-untyped-call]
    return [Phone(gateway, owner, url, number) for number, url in enumerate(addresses, 1)]


class Phone(Receiver):
    channel = "notify"

    def __init__(self, gateway: Gateway, owner: str, url: str, number: int) -> None:
        # Without these, messages carry an icon that the phone would fetch from GitHub.
        asset = AppriseAsset(
            app_id="BiPOCO",
            app_desc="BiPOCO",
            app_url="",
            image_url_mask="",
            image_url_logo="",
            async_mode=False,
        )
        if (service := Apprise.instantiate(url, asset)) is None:
            raise BipocoError(f"Apprise can't use address {number} in the NOTIFY_URLS of the owner {owner}.")
        super().__init__(gateway, owner, url, f"{self.channel} {number} ({service.service_name})")
        self._apprise = Apprise(service, asset)
        self._takes_pictures = service.attachment_support

    def deliver(self, alert: Alert, tries: int) -> bool:
        if alert.event:
            return alert.calls_for_attention and self._tell_event(alert, alert.event, tries)
        return self._tell_status(alert)

    def send_test(self) -> None:
        card = cv2.putText(
            np.full((180, 320), 64, np.uint8), "Test", (90, 110), cv2.FONT_HERSHEY_SIMPLEX, 2, 255, 3
        )
        body = f"Alerts will arrive here.\n{public_url(self.gateway.settings)}/"
        self._send("BiPOCO test", body, NotifyType.INFO, cv2.imencode(".jpg", card)[1].tobytes())

    def _tell_event(self, alert: Alert, event: StoredEvent, tries: int) -> bool:
        mark, last = f"rang:{event.camera_id}:{event.kind}", None
        if event.kind is not Kind.FALL:
            last = self.mailbox.recall(mark)
        if last and abs(event.started_at - float(last)) < self.gateway.settings.notify_pause_s:
            return False
        title, body = _wording(alert, _HEADLINES[event.kind], event.started_at)
        urgency = NotifyType.FAILURE if event.kind in (Kind.FALL, Kind.FIGHT) else NotifyType.WARNING
        picture = None
        if self._takes_pictures:
            with suppress(OSError, BipocoError):  # The words must go out even with the file store away.
                picture = snapshot_jpeg(self.gateway, event)
        try:
            self._send(title, body, urgency, picture)
        except DeliveryError:
            if not (picture and tries):
                raise
            self._send(title, body, urgency)  # Some servers take no attachments.
        self.mailbox.remember(mark, str(event.started_at), KEPT_S)
        return True

    def _tell_status(self, alert: Alert) -> bool:
        """An outage within the pause is put off, not dropped: the last word is always the true one."""
        notice, camera = alert.notice, camera_id(self.owner, alert.notice.camera or "")
        told, rang = f"told-offline:{camera}", f"rang:{camera}:offline"
        if notice.type is NoticeType.CAMERA_ONLINE:
            if self.mailbox.recall(told) is None:
                return False
            self._send(*_wording(alert, "Camera back online", alert.stored_at), NotifyType.SUCCESS)
            self.mailbox.forget(told)
            return True
        wait_s = float(self.mailbox.recall(rang) or 0) + self.gateway.settings.notify_pause_s - alert.now
        if wait_s > 0:
            raise NotYet(wait_s)
        current = self.gateway.cameras.by_id(camera)
        if current is None or not current.settings.url or self.gateway.cameras.status(current).online:
            return False
        self._send(*_wording(alert, "Camera offline", alert.stored_at), NotifyType.WARNING)
        self.mailbox.remember(told, "yes")
        self.mailbox.remember(rang, str(alert.now), KEPT_S)
        return True

    def _send(self, title: str, body: str, urgency: NotifyType, picture: bytes | None = None) -> None:
        attachment = None
        if picture and self._takes_pictures:
            attachment = AttachMemory(picture, "snapshot.jpg", "image/jpeg")  # type: ignore[no-untyped-call]
        result = self._apprise.notify(
            body, title, urgency, body_format=NotifyFormat.TEXT, attach=attachment, timeout=TIMEOUT_S
        )
        if not result:
            said = " ".join(entry.message for entry in result.logs())
            if status := re.search(r"error=(\d{3})\b", said):
                raise DeliveryError(f"The request failed: status {status[1]}.")
            raise DeliveryError("The service can't be reached, or refuses the message.")


def _wording(alert: Alert, headline: str, time: float) -> tuple[str, str]:
    minutes = (age_s := alert.now - time) / 60
    ago = f" {minutes:.0f} min ago" if minutes < 120 else f" {minutes / 60:.0f} h ago"
    title = f"{headline}{ago if age_s > JUST_NOW_S else ''}: {alert.notice.camera}"
    when = f"{datetime.fromtimestamp(time).astimezone():%H:%M:%S %Z, %d %b %Y}"
    lines = [when, alert.notice.reason, alert.document["data"]["links"]["page"]]
    return title, "\n".join(filter(None, lines))
