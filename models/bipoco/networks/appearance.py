"""What an appearance network is asked and what it gives."""

from collections.abc import Sequence
from typing import Protocol

from bipoco.arrays import Floats
from bipoco.networks.poses import Crop, Croppable


class AppearanceNetwork(Protocol):
    def describe(self, requests: Sequence[tuple[Croppable, Crop]]) -> list[Floats]:
        """An embedding of unit length for each crop."""
