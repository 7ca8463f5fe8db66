"""Where one kind of output goes: standard output, one file for all inputs, or a folder with one for each."""

import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from bipoco.errors import InputError
from bipoco_cli.inputs import VIDEO_SUFFIXES, printable

STDOUT = "-"


class Destination:
    def __init__(self, text: str, suffix: str, inputs: Sequence[Path], one_file: bool) -> None:
        self.is_stdout = text == STDOUT
        self._path, self._suffix = Path(text), suffix
        self._is_text = suffix.endswith((".json", ".csv"))
        self._root = Path(os.path.commonpath([path.resolve().parent for path in inputs]))
        self._started: set[Path] = set()
        must_be_folder = not self._is_text and not one_file
        self.is_folder = not self.is_stdout and (
            text.endswith(os.sep) or self._path.is_dir() or (must_be_folder and not self._path.suffix)
        )
        self.is_shared = not one_file and not self.is_folder
        if self.is_stdout and not self._is_text:
            raise InputError("Pictures and videos can't go to standard output: name a file.")
        if must_be_folder and not self.is_folder:
            raise InputError(f"Several inputs need a folder to write to, not {printable(self._path)}.")
        # As in `--json *.mp4`, where the shell makes the first video the output.
        if (
            self._path.suffix.lower() in VIDEO_SUFFIXES
            and not suffix.endswith(".mp4")
            and self._path.is_file()
        ):
            raise InputError(f"{printable(self._path)} is a video; it won't be overwritten.")

    def path_for(self, source: Path) -> Path:
        if not self.is_folder:
            return self._path
        return self._path / f"{source.resolve().relative_to(self._root)}{self._suffix}"

    def is_started(self, source: Path) -> bool:
        return self.path_for(source) in self._started

    def prepare(self, source: Path) -> Path:
        path = self.path_for(source)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def write(self, source: Path, pieces: Iterable[str]) -> None:
        """An older file is replaced only now, when there is something to put in it."""
        if self.is_stdout:
            sys.stdout.writelines(pieces)
            sys.stdout.flush()
        else:
            with self.prepare(source).open(
                "a" if self.is_started(source) else "w", encoding="utf-8", newline=""
            ) as file:
                file.writelines(pieces)
        self._started.add(self.path_for(source))


def check_destinations(
    destinations: Sequence[Destination], inputs: Sequence[Path], also_read: Sequence[Path]
) -> None:
    """Refuse what would overwrite an input or another output, or can't be written."""
    if sum(destination.is_stdout for destination in destinations) > 1:
        raise InputError("Only one output can go to standard output.")
    read = {_identity(path) for path in (*inputs, *also_read)}
    written = set()
    for destination in destinations:
        for path in set() if destination.is_stdout else {destination.path_for(source) for source in inputs}:
            if _identity(path) in read:
                raise InputError(f"{printable(path)} is an input; it won't be overwritten.")
            if _identity(path) in written:
                raise InputError(f"Two outputs would go to {printable(path)}.")
            written.add(_identity(path))
            nearest = next(place for place in (path, *path.resolve().parents) if place.exists())
            if not os.access(nearest, os.W_OK) or (nearest != path and not nearest.is_dir()):
                raise InputError(f"{printable(path)} can't be written.")


def _identity(path: Path) -> object:
    """The same for every name of a file, links included."""
    return (path.stat().st_dev, path.stat().st_ino) if path.exists() else path.resolve()
