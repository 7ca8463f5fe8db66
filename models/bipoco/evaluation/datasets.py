"""Track sets in the layout published with MPED-RNN: HR-ShanghaiTech and HR-Avenue."""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from itertools import groupby
from pathlib import Path
from typing import Self

import numpy as np

from bipoco.arrays import Bools, Floats
from bipoco.errors import InputError
from bipoco.evaluation.cache import cache_folder
from bipoco.settings import ModelSettings
from bipoco.tracks.body import track_from_joints
from bipoco.tracks.resample import RATE_HZ
from bipoco.tracks.skeleton import JOINT_COUNT
from bipoco.tracks.track import Track

_CACHE_FORMAT = 1
_COLUMNS = 1 + 2 * JOINT_COUNT

FRAME_SIZES = {"avenue": (640, 360), "shanghaitech": (856, 480)}
"""The track files don't give the picture's size."""

HR_AVENUE_LEFT_OUT = {
    "01_01": [(75, 120), (390, 436), (864, 910), (931, 1000)],
    "01_02": [(272, 319), (723, 763)],
    "01_03": [(293, 340)],
    "01_06": [(561, 624), (814, 1006)],
    "01_16": [(728, 739)],
}
"""HR-Avenue is Avenue without these frames, ends included (Morais et al., 2019)."""


class Split(StrEnum):
    TRAINING = "training"
    TESTING = "testing"


@dataclass(frozen=True)
class LabelledClip:
    """anomalous, counted: (F,); frames that aren't counted belong to Avenue but not to HR-Avenue."""

    name: str
    tracks: list[Track]
    anomalous: Bools
    counted: Bools


@dataclass(frozen=True)
class TrackSet:
    """A folder with `<split>/trajectories/<scene>/<clip>/<track>.csv`. Parsed files are cached."""

    folder: Path
    cache_dir: Path

    @classmethod
    def cached(cls, folder: Path, settings: ModelSettings) -> Self:
        return cls(folder, cache_folder(settings.model_dir) / "track-sets")

    @staticmethod
    def is_at(folder: Path) -> bool:
        return any((folder / split / "trajectories").is_dir() for split in Split)

    @property
    def name(self) -> str:
        return self.folder.resolve().name

    @property
    def known_size(self) -> tuple[int, int] | None:
        return next((size for name, size in FRAME_SIZES.items() if name in self.name.lower()), None)

    @property
    def frame_size(self) -> tuple[int, int]:
        if self.known_size:
            return self.known_size
        raise InputError(
            f"The picture size of {self.name} is unknown: only Avenue and ShanghaiTech have one."
        )

    def clips(self, split: Split) -> dict[str, list[Track]]:
        """Each clip's tracks, in name order."""
        files = sorted((self.folder / split / "trajectories").glob("*/*/*.csv"))
        if not files:
            raise InputError(f"{self.folder} has no {split}/trajectories/<scene>/<clip>/<track>.csv files.")
        clips = {}
        for name, members in groupby(zip(files, self._read(files), strict=True), lambda f: _clip_name(f[0])):
            tracks = (_track_from_rows(number, rows) for number, (_, rows) in enumerate(members))
            clips[name] = [track for track in tracks if track is not None]
        return clips

    def test_clips(self) -> list[LabelledClip]:
        """Labels without tracks are left out: ShanghaiTech's 12_0152 is not part of its HR subset."""
        labelled = []
        for name, tracks in self.clips(Split.TESTING).items():
            masks = self.folder / Split.TESTING / "frame_level_masks"
            path = next(masks.glob(f"*/{name}.npy"), None)
            if path is None:
                raise InputError(f"{masks} has no labels for clip {name}.")
            anomalous = np.load(path) > 0
            counted = np.ones_like(anomalous)
            for first, last in HR_AVENUE_LEFT_OUT.get(name, []) if "hr-avenue" in self.name.lower() else []:
                counted[first : last + 1] = False
            labelled.append(LabelledClip(name, tracks, anomalous, counted))
        return labelled

    def _read(self, files: list[Path]) -> list[Floats]:
        listing = [(str(path), (stat := path.stat()).st_size, stat.st_mtime_ns) for path in files]
        digest = hashlib.sha256(repr((_CACHE_FORMAT, listing)).encode()).hexdigest()
        cached = self.cache_dir / f"{digest[:24]}.npz"
        if cached.exists():
            with np.load(cached) as stored:
                return list(np.split(stored["rows"], stored["ends"][:-1]))
        tables = [_read_rows(path) for path in files]
        with suppress(OSError):  # A read-only cache only costs time.
            self.cache_dir.mkdir(parents=True, exist_ok=True)
            partial = cached.with_suffix(f".{os.getpid()}.npz")
            np.savez(partial, rows=np.concatenate(tables), ends=np.cumsum([len(rows) for rows in tables]))
            partial.replace(cached)
        return tables


def _clip_name(track_file: Path) -> str:
    scene, clip = track_file.parts[-3:-1]
    return clip if clip.startswith(f"{scene}_") else f"{scene}_{clip}"


def _read_rows(path: Path) -> Floats:
    expected = f"{path} should have {_COLUMNS} numbers a line: the frame, then x and y of 17 joints"
    try:
        rows = np.loadtxt(path, delimiter=",", ndmin=2, dtype=np.float32, encoding="utf-8-sig")
    except ValueError as error:
        raise InputError(f"{expected} ({error})") from error
    if rows.shape[1] != _COLUMNS or not np.isfinite(rows).all():
        raise InputError(f"{expected}.")
    return rows


def _track_from_rows(track_id: int, rows: Floats) -> Track | None:
    frames, first_row = np.unique(rows[:, 0], return_index=True)  # One published row repeats a frame.
    joints = rows[first_row, 1:].reshape(-1, JOINT_COUNT, 2)
    confidence = ((joints[..., 0] != 0) | (joints[..., 1] != 0)).astype(np.float32)
    return track_from_joints(track_id, frames.astype(np.float64) / RATE_HZ, joints, confidence)
