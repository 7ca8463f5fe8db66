"""Observations on disk: a zip of arrays in pieces, and a header that says what made them."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import fields, replace
from pathlib import Path
from typing import IO, Self

import numpy as np
from pydantic import BaseModel

from bipoco.arrays import Floats
from bipoco.errors import InputError
from bipoco.tracks.observations import Observations, Observed
from bipoco.tracks.prompts import PROMPTS, Subject, columns_of
from bipoco.video_info import Gap, VideoInfo

OBSERVATIONS_FORMAT = 3
"""Format 1 has no `appearance`. Format 2 has `lying` and `fighting` in its place, from about 0 to 1."""

_FORMAT_MEMBER, _HEADER_MEMBER = "format", "header.json"


class ObservationsHeader(BaseModel):
    """`networks` and `tracker` are versions; they are None for tracks that another program found.

    `view` tells one camera's view from another's, and is no picture.
    """

    video: VideoInfo
    networks: str | None = None
    tracker: str | None = None
    warnings: list[str] = []
    gaps: list[Gap] = []
    view: list[float] | None = None


class ObservationsWriter:
    """Write the pieces in order, and the header last."""

    def __init__(self, path: Path) -> None:
        self._archive = zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1)
        self._archive.writestr(_FORMAT_MEMBER, str(OBSERVATIONS_FORMAT))
        self._pieces = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._archive.close()

    def write(self, piece: Observed) -> None:
        columns = {column.name: getattr(piece.people, column.name) for column in fields(Observations)}
        packed = io.BytesIO()
        np.savez(packed, frame_times_s=piece.frame_times_s, **columns)
        self._archive.writestr(f"{self._pieces}.npz", packed.getvalue())
        self._pieces += 1

    def passing(self, pieces: Iterable[Observed]) -> Iterator[Observed]:
        """Write each piece on its way to someone else."""
        for piece in pieces:
            self.write(piece)
            yield piece

    def write_header(self, header: ObservationsHeader) -> None:
        self._archive.writestr(_HEADER_MEMBER, header.model_dump_json())


def read_header(source: Path | IO[bytes]) -> ObservationsHeader:
    with _open(source) as archive:
        return ObservationsHeader.model_validate_json(archive.read(_HEADER_MEMBER))


def iter_observations(source: Path | IO[bytes], *, backwards: bool = False) -> Iterator[Observed]:
    with _open(source) as archive:
        for name in archive.namelist()[:: -1 if backwards else 1]:
            if name.endswith(".npz"):
                columns = dict(np.load(io.BytesIO(archive.read(name))))
                frame_times_s = columns.pop("frame_times_s")
                if "lying" in columns:
                    columns["appearance"] = _from_format_2(columns.pop("lying"), columns.pop("fighting"))
                yield Observed(frame_times_s, replace(Observations.blank(len(columns["time_s"])), **columns))


def _from_format_2(lying: Floats, fighting: Floats) -> Floats:
    """Logits that say as much. Its probes were in most doubt at these values."""
    logits = np.zeros((len(lying), len(PROMPTS)))
    logits[:, columns_of(Subject.ON_FLOOR)] = (2 + 15 * (lying[:, None] - 0.19)).clip(-4, 4.5)
    logits[:, columns_of(Subject.FIGHTING)] = (2 + 8 * (fighting[:, None] - 0.4)).clip(-4, 4.5)
    return np.where(np.isnan(lying)[:, None], np.nan, logits).astype(np.float16)


def _open(source: Path | IO[bytes]) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(source)
    if (version := int(archive.read(_FORMAT_MEMBER))) > OBSERVATIONS_FORMAT:
        archive.close()
        raise InputError(f"These observations have format {version}; upgrade BiPOCO to open them.")
    return archive
