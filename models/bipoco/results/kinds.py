"""What an event can be."""

from enum import StrEnum


class Kind(StrEnum):
    """The order is that of every array by kind, stored ones included."""

    FALL = "fall"
    RUN = "run"
    RIDE = "ride"
    FIGHT = "fight"
    UNUSUAL = "unusual"

    @property
    def column(self) -> int:
        return KINDS.index(self)


KINDS = tuple(Kind)
