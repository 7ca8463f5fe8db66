"""What an event can be. A new kind is a new row here, and something that scores it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from bipoco.errors import InputError


@dataclass(frozen=True)
class KindInfo:
    """title: a word or two, for a badge
    headline: the start of a message to a phone
    colour: `#rrggbb`, bright enough for a dark ground
    priority: the higher one is told first, and names someone who does two things at once
    gap_s: a dip in the score that is shorter than this doesn't split an event
    can_mute: whether a `false` verdict may silence its like
    zone_role: the role of the zones that raise it; None if the scorer does
    urgent: someone may be hurt
    per_person: each person has an event of their own, where others share one
    """

    title: str
    headline: str
    colour: str
    priority: int
    gap_s: float = 1.0
    can_mute: bool = True
    zone_role: str | None = None
    urgent: bool = False
    per_person: bool = False

    @property
    def rgb(self) -> tuple[int, int, int]:
        red, green, blue = bytes.fromhex(self.colour[1:])
        return red, green, blue


class Kind(StrEnum):
    """The order is that of the columns of every array by kind. Stored arrays name their columns."""

    info: KindInfo

    def __new__(cls, name: str, *row: KindInfo) -> Self:
        kind = str.__new__(cls, name)
        kind._value_, (kind.info,) = name, row
        return kind

    FALL = "fall", KindInfo("Fall", "Fall", "#ff3c30", 100, can_mute=False, urgent=True, per_person=True)
    RUN = "run", KindInfo("Run", "Running", "#ffab57", 20)
    RIDE = "ride", KindInfo("Ride", "Rider", "#7db4ff", 30)
    FIGHT = "fight", KindInfo("Fight", "Fight", "#dd9bf5", 80, gap_s=5, urgent=True)
    UNUSUAL = "unusual", KindInfo("Unusual", "Unusual motion", "#ff7eb6", 10)
    LOITER = "loiter", KindInfo("Loitering", "Loitering", "#4fd1e0", 40, 5, False, "loiter")
    INTRUSION = "intrusion", KindInfo("Intrusion", "Intrusion", "#e8d44a", 60, 5, False, "keep_out")
    BED_EXIT = "bed_exit", KindInfo("Bed exit", "Out of bed", "#a5d65a", 70, 1, False, "bed")

    @property
    def column(self) -> int:
        return KINDS.index(self)


KINDS = tuple(Kind)
SCORED_KINDS = tuple(kind for kind in KINDS if kind.info.zone_role is None)
"""Those that the scorer gives. The others' columns are NaN until a zone fills them."""

BY_PRIORITY = tuple(sorted(KINDS, key=lambda kind: -kind.info.priority))


def columns_of(names: Sequence[str]) -> list[int]:
    """Today's column for each kind that a stored record names."""
    if unknown := [name for name in names if name not in KINDS]:
        raise InputError(f"This record has the kind `{unknown[0]}`; upgrade BiPOCO to open it.")
    return [Kind(name).column for name in names]


def in_todays_columns(stored: NDArray[Any], names: Sequence[str], missing: object = np.nan) -> NDArray[Any]:
    """From (N, len(names)) to (N, kinds)."""
    wide = np.full((len(stored), len(KINDS)), missing, stored.dtype)
    wide[:, columns_of(names)] = stored
    return wide
