"""Stretches of time as users write them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from bipoco.errors import InputError
from bipoco.prototypes.input.recording import Source, input_name

_TIME = r"-?(?:\d{1,12}(?:\.\d*)?|\.\d+)"
_STRETCH = re.compile(rf"(?:([1-9]\d{{0,3}})@)?({_TIME})?-({_TIME})?")


@dataclass(frozen=True)
class Stretch:
    """Seconds on the clock of one of several files, which count from 1. An end that is None is the file's."""

    file: int
    start_s: float | None
    end_s: float | None

    @classmethod
    def parse(cls, text: str) -> Self:
        """From START-END, or N@START-END for another file than the first. Either time may be left out."""
        found = _STRETCH.fullmatch(text)
        if not found:
            raise InputError(
                f"{text[:40]!r} is not a stretch of time; write START-END in seconds, such as 2.5-5."
            )
        start_s, end_s = (None if time is None else float(time) for time in found.groups()[1:])
        if start_s is not None and end_s is not None and end_s <= start_s:
            raise InputError(f"The stretch {text[:40]} must end after it starts.")
        return cls(int(found[1] or 1), start_s, end_s)

    def of(self, source: Source) -> Source:
        times = "-".join("" if time_s is None else f"{time_s:g}" for time_s in (self.start_s, self.end_s))
        return replace(source, start_s=self.start_s, end_s=self.end_s, name=f"{input_name(source)}@{times}")


def cut(sources: Sequence[Source], stretches: Iterable[Stretch]) -> list[Source]:
    """A source for each stretch, in the order of the files. A file that no stretch names stays whole."""
    parts: list[list[Source]] = [[] for _ in sources]
    for stretch in stretches:
        if stretch.file > len(sources):
            raise InputError(f"A stretch names file {stretch.file}, and the last file is {len(sources)}.")
        parts[stretch.file - 1].append(stretch.of(sources[stretch.file - 1]))
    return [part for source, own in zip(sources, parts, strict=True) for part in own or [source]]
