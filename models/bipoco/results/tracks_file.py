"""Scored tracks on disk: a zip of arrays in stretches of frames, written and read a piece at a time."""

import io
import zipfile
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import IO, Self

import numpy as np

from bipoco.errors import InputError
from bipoco.results.scored_tracks import ScoredTracks

TRACKS_FORMAT = 2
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
            np.savez(packed, **{column.name: getattr(piece, column.name) for column in fields(piece)})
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
                piece = ScoredTracks(**np.load(io.BytesIO(archive.read(name))))
                yield piece[(piece.frame >= start) & (piece.frame <= stop)]


def read_tracks(source: Path | IO[bytes], start: int = 0, end: int | None = None) -> ScoredTracks:
    return ScoredTracks.concatenate(list(iter_tracks(source, start, end)))
