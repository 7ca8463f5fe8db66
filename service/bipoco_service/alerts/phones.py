"""Alerts for people, through Apprise: phones, chats and mail."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import cv2
import numpy as np

from bipoco.errors import BipocoError
from bipoco.results.kinds import Kind
from bipoco_service.alerts import wording
from bipoco_service.alerts.alert import Alert
from bipoco_service.alerts.apprise_address import AppriseAddress
from bipoco_service.alerts.links import acknowledge_link, public_url
from bipoco_service.alerts.receiver import DeliveryError, NotYet, PartlyDelivered, Receiver
from bipoco_service.alerts.settings import NamedAddress
from bipoco_service.alerts.wording import Message
from bipoco_service.context import Gateway
from bipoco_service.events.media import snapshot_jpeg
from bipoco_store.cameras.camera import Camera
from bipoco_store.cameras.status import State
from bipoco_store.events.event import StoredEvent
from bipoco_store.events.outbox import KEPT_S, Notice, NoticeType

GATHER_S = 2
"""An outage waits this long for others: cameras on one switch fail together."""

MARKS_LAST_S = 90 * 24 * 3600
"""How long a receiver remembers that it was told of an event or an outage."""


def phones(
    gateway: Gateway, owner: str, addresses: list[NamedAddress], *, is_escalation: bool
) -> list[Receiver]:
    all_names = frozenset(name for each in addresses for name in each.names)
    return [
        Phone(gateway, owner, address, number, all_names, is_escalation)
        for number, address in enumerate(addresses, 1)
    ]


class Phone(Receiver):
    """`all_names` are those of its whole list."""

    channel = "notify"

    def __init__(
        self,
        gateway: Gateway,
        owner: str,
        address: NamedAddress,
        number: int,
        all_names: Collection[str],
        is_escalation: bool,
    ) -> None:
        role = "escalate" if is_escalation else "notify"
        try:
            self._address = AppriseAddress(address.url)
        except ValueError:
            raise BipocoError(
                f"Apprise can't use address {number} in the {role.upper()}_URLS of the owner {owner}."
            ) from None
        name = f"{role} {number} ({self._address.service_name})"
        super().__init__(gateway, owner, f"{role} {address.url}" if is_escalation else address.url, name)
        self.names, self.is_escalation = address.names, is_escalation
        self._url, self._all_names = address.url, frozenset(all_names)

    def wants(self, notice: Notice) -> bool:
        if not super().wants(notice) or notice.type is NoticeType.EVENT_ENDED:
            return False
        if self.is_escalation:
            return notice.escalated and notice.type is not NoticeType.EVENT_STARTED
        return notice.type is not NoticeType.EVENT_ESCALATED

    def deliver(self, alert: Alert, tries: int) -> bool:
        if alert.event and alert.notice.type is NoticeType.EVENT_ACKNOWLEDGED:
            if was_told := self.mailbox.recall(f"told:{alert.event.id}") is not None:
                self._send(alert, wording.about_acknowledgement(alert, alert.event))
            return was_told
        if alert.camera and not self._is_picked_by(alert.camera):
            return False
        if alert.event:
            return self._tell_event(alert, alert.event, tries)
        if alert.camera:
            return self._tell_status(alert, alert.camera)
        self._send(alert, wording.about_disk(alert))
        return True

    def send_test(self) -> None:
        card = cv2.putText(
            np.full((180, 320), 64, np.uint8), "Test", (90, 110), cv2.FONT_HERSHEY_SIMPLEX, 2, 255, 3
        )
        message = Message(
            "BiPOCO test", f"Alerts will arrive here.\n{public_url(self.gateway.settings)}/", "info"
        )
        with self._as_file(cv2.imencode(".jpg", card)[1].tobytes()) as picture:
            AppriseAddress(self._url).send(message, picture, set())

    def _is_picked_by(self, camera: Camera) -> bool:
        """A camera that names nobody on this list tells all of it, so that no slip leaves a fall untold."""
        picked = self._all_names.intersection(camera.settings.notify or ())
        return not (self.names and picked) or bool(self.names & picked)

    def _tell_event(self, alert: Alert, event: StoredEvent, tries: int) -> bool:
        told, rang = f"told:{event.id}", f"rang:{event.camera_id}:{event.kind}:{event.strongest.event.zone}"
        if alert.notice.type is NoticeType.EVENT_STARTED and not alert.calls_for_attention:
            return False
        if event.kind is not Kind.FALL and not self.mailbox.recall(told):
            last = self.mailbox.recall(rang)
            if last and abs(event.started_at - float(last)) < self.gateway.settings.notify_pause_s:
                return False
        link = acknowledge_link(self.gateway, event.id, ", ".join(sorted(self.names)) or self.name)
        state = self.gateway.cameras.status(alert.camera).state if alert.camera else None
        is_unseen = event.open and state not in (State.ONLINE, State.SLOW, State.UPLOADS)
        message = wording.about_event(alert, event, link, is_unseen=is_unseen)
        marks, jpeg = {told: "yes", rang: str(event.started_at)}, None
        if self._address.takes_pictures:
            with suppress(OSError, BipocoError):  # The words must go out even with the file store away.
                jpeg = snapshot_jpeg(self.gateway, event)
        try:
            with self._as_file(jpeg) as picture:
                self._send(alert, message, marks, picture)
        except DeliveryError:
            if not (jpeg and tries):
                raise
            self._send(alert, message, marks)  # Some servers take no attachments.
        return True

    def _tell_status(self, alert: Alert, camera: Camera) -> bool:
        """One message names every camera with the same news. Their own notices then find it told."""
        is_back = alert.notice.type is NoticeType.CAMERA_ONLINE
        if not self._is_untold(alert, camera, is_back):
            return False
        if (wait_s := max(alert.stored_at + GATHER_S - alert.now, self._pause_s(alert, camera, is_back))) > 0:
            raise NotYet(wait_s)
        cameras = self.gateway.cameras
        status = cameras.status(camera)
        if not is_back and (status.online or not camera.settings.url):
            return False
        group = [(camera, None if is_back else alert.notice.reason)] + [
            (each, theirs.reason)
            for each in cameras.of_owner(self.owner)
            if each.id != camera.id
            and self._is_picked_by(each)
            and (theirs := cameras.status(each)).announced_online is theirs.online is is_back
            and self._is_untold(alert, each, is_back)
            and self._pause_s(alert, each, is_back) <= 0
        ]
        state = (
            "back online"
            if is_back
            else "blind"
            if len(group) == 1 and status.state is State.BLIND
            else "offline"
        )
        reasons = {each.name: reason for each, reason in group}
        message = wording.about_cameras(
            alert, state, reasons, f"{public_url(self.gateway.settings)}/#/cameras"
        )
        marks = {f"told-offline:{each.id}": f"{'no' if is_back else 'yes'} {alert.id}" for each, _ in group}
        if not is_back:
            marks |= {f"rang:{each.id}:offline": f"{alert.now} {alert.id}" for each, _ in group}
        self._send(alert, message, marks)
        return True

    def _is_untold(self, alert: Alert, camera: Camera, is_back: bool) -> bool:
        """Also if this very alert told it, to only some targets."""
        told_offline, _, by_alert = (self.mailbox.recall(f"told-offline:{camera.id}") or "no").partition(" ")
        return by_alert == alert.id or (told_offline == "yes") is is_back

    def _pause_s(self, alert: Alert, camera: Camera, is_back: bool) -> float:
        """An outage within the pause is put off, not dropped: the last word is always the true one."""
        rang_at, _, by_alert = (self.mailbox.recall(f"rang:{camera.id}:offline") or "0").partition(" ")
        if is_back or by_alert == alert.id:
            return 0
        return float(rang_at) + self.gateway.settings.notify_pause_s - alert.now

    def _send(
        self, alert: Alert, message: Message, marks: dict[str, str] | None = None, picture: Path | None = None
    ) -> None:
        """Remembers `marks` once anyone has the message."""
        progress = f"reached:{alert.id}"
        reached = set((self.mailbox.recall(progress) or "").split())
        is_first = not reached
        try:
            self._address.send(message, picture, reached)
        except DeliveryError as error:
            if not reached:
                raise
            self.mailbox.remember({progress: " ".join(reached)}, KEPT_S)
            if is_first:
                self.mailbox.remember(marks or {}, MARKS_LAST_S)
            raise PartlyDelivered(f"Some of this address's targets fail. {error}") from error
        if is_first:
            self.mailbox.remember(marks or {}, MARKS_LAST_S)

    @contextmanager
    def _as_file(self, jpeg: bytes | None) -> Iterator[Path | None]:
        """Many plug-ins open the picture by its path. On a full disk the words go alone."""
        with ExitStack() as cleanup:
            picture = None
            if jpeg and self._address.takes_pictures:
                with suppress(OSError):
                    path = cleanup.enter_context(self.gateway.scratch.folder()) / "snapshot.jpg"
                    path.write_bytes(jpeg)
                    picture = path
            yield picture
