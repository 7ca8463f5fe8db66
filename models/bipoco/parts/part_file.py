"""A tracked part on disk: an observations file, with what joining needs beside the observations."""

import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import TypeAdapter

from bipoco.errors import InputError
from bipoco.parts.changes import CELLS, Changes
from bipoco.parts.reading import PartReading
from bipoco.tracks.observations import Observed
from bipoco.tracks.observations_file import (
    ObservationsHeader,
    ObservationsWriter,
    iter_observations,
    read_header,
)

PART_FORMAT = 1
_READING = TypeAdapter(PartReading)


@dataclass(frozen=True)
class TrackedPart:
    """`observed` includes the lead-in and the lead-out, and its track ids are the part's own."""

    header: ObservationsHeader
    reading: PartReading
    observed: Observed
    changes: Changes

    def save(self, path: Path) -> None:
        with ObservationsWriter(path) as writer:
            writer.write(self.observed)
            writer.write_header(self.header)
        with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("part/format", str(PART_FORMAT))
            archive.writestr("part/reading.json", _READING.dump_json(self.reading))
            archive.writestr("part/change_times", self.changes.time_s.astype("<f8").tobytes())
            archive.writestr("part/changes", self.changes.differs.tobytes())

    @classmethod
    def load(cls, path: Path) -> Self:
        with zipfile.ZipFile(path) as archive:
            if (version := int(archive.read("part/format"))) > PART_FORMAT:
                raise InputError(f"This part has format {version}; upgrade BiPOCO to open it.")
            reading = _READING.validate_json(archive.read("part/reading.json"))
            changes = Changes(
                np.frombuffer(archive.read("part/change_times"), "<f8"),
                np.frombuffer(archive.read("part/changes"), bool).reshape(-1, *CELLS[::-1]),
            )
        return cls(read_header(path), reading, Observed.concatenate(list(iter_observations(path))), changes)
