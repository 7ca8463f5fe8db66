"""What a camera's watchers have learned of it, so that the next one knows it too."""

from urllib.parse import urlsplit

from pydantic import Field

from bipoco.video.address import check_address
from bipoco.video.blindness import Blindness
from bipoco_store.record import Record


class CameraMemory(Record):
    view: list[float] | None = None
    """It tells this view from another, and is no picture."""

    blind: Blindness | None = None
    certificates: dict[str, str] = Field(default_factory=dict)
    """By `place_of` their address."""

    def forget_view(self) -> None:
        self.view = self.blind = None


def place_of(url: str) -> str:
    """The host and the port."""
    return urlsplit(check_address(url)).netloc.rpartition("@")[2].lower()
