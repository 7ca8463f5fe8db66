"""Scored tracks on disk: a zip of arrays in stretches of frames, written and read a piece at a time."""

import io
import zipfile
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import IO, Any, Self

import numpy as np

from bipoco.errors import InputError
from bipoco.results.kinds import KINDS, in_todays_columns
from bipoco.results.migrations import FORMAT_2_KINDS
from bipoco.results.packing import names_of, number_names
from bipoco.results.scored_tracks import ScoredTracks

TRACKS_FORMAT = 3
"""Each piece names its kinds and zones. Format 2 has five kinds and no reasons, and format 1 no kinds."""

FRAMES_PER_PIECE = 250
_FORMAT_MEMBER = "format"


class TracksWriter:
    """Write rows in batches, each for later frames than the batch before."""

    def __init__(self, path: Path) -> None:
        self._archive = zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1)
        self._archive.writestr(_FORMAT_MEMBER, str(TRACKS_FORMAT))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._archive.close()

    def write(self, tracks: ScoredTracks) -> None:
        tracks = tracks[np.lexsort((tracks.track_id, tracks.frame))]
        piece_of_row = tracks.frame // FRAMES_PER_PIECE
        for number in np.unique(piece_of_row):
            piece = tracks[piece_of_row == number]
            packed = io.BytesIO()
            columns = {column.name: getattr(piece, column.name) for column in fields(piece)}
            zones, columns["zone"] = number_names(piece.zone)
            np.savez(packed, kinds=[kind.value for kind in KINDS], zones=np.array(zones, str), **columns)
            self._archive.writestr(f"{piece.frame[0]}-{piece.frame[-1]}.npz", packed.getvalue())


def iter_tracks(source: Path | IO[bytes], start: int = 0, end: int | None = None) -> Iterator[ScoredTracks]:
    """Yield the rows of frames `start` to `end`, inclusive, in pieces and in frame order."""
    stop = np.inf if end is None else end
    with zipfile.ZipFile(source) as archive:
        if (version := int(archive.read(_FORMAT_MEMBER))) > TRACKS_FORMAT:
            raise InputError(f"These tracks have format {version}; upgrade BiPOCO to open them.")
        for name in archive.namelist():
            if name == _FORMAT_MEMBER:
                continue
            first, last = map(int, name.removesuffix(".npz").split("-"))
            if last >= start and first <= stop:
                piece = _piece(dict(np.load(io.BytesIO(archive.read(name)))))
                yield piece[(piece.frame >= start) & (piece.frame <= stop)]


def _piece(columns: dict[str, Any]) -> ScoredTracks:
    kinds = list(columns.pop("kinds", FORMAT_2_KINDS))
    if "zones" in columns:
        columns["zone"] = names_of(columns.pop("zones").tolist(), columns["zone"])
    for name, missing in (("by_kind", np.nan), ("reason", 0), ("zone", None)):
        if name in columns:
            columns[name] = in_todays_columns(columns[name], kinds, missing)
    return ScoredTracks(**columns)


def read_tracks(source: Path | IO[bytes], start: int = 0, end: int | None = None) -> ScoredTracks:
    return ScoredTracks.concatenate(list(iter_tracks(source, start, end)))
