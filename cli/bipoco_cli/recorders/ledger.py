"""Remember which files were sent, across restarts."""

import hashlib
import os
import sqlite3
import time
from collections.abc import Iterable
from pathlib import Path

from bipoco.errors import BipocoError
from bipoco_cli.recorders.folder import RecordedFile

LEDGER_FORMAT = 1

FORGET_AFTER_S = 30 * 24 * 3600
"""A file that has been gone this long was removed by the recorder, not hidden by a share that is away."""

_SAMPLE_BYTES = 1 << 16
_SCHEMA = f"""
    CREATE TABLE IF NOT EXISTS sent (
        path BLOB PRIMARY KEY, size INTEGER, mtime_ns INTEGER, fingerprint TEXT, inode TEXT, seen_at REAL
    );
    CREATE INDEX IF NOT EXISTS by_content ON sent (fingerprint);
    PRAGMA user_version = {LEDGER_FORMAT};
"""


def fingerprint(recording: RecordedFile) -> str:
    """Of the size and both ends, which tells recordings apart without reading them whole."""
    with recording.path.open("rb") as file:
        start = file.read(_SAMPLE_BYTES)
        file.seek(max(0, recording.size - _SAMPLE_BYTES))
        return hashlib.sha256(b"%d " % recording.size + start + file.read(_SAMPLE_BYTES)).hexdigest()


class Ledger:
    def __init__(self, path: Path) -> None:
        path.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # The data folder is private.
        path.parent.mkdir(exist_ok=True)
        self._database = sqlite3.connect(path, isolation_level=None, timeout=60)
        self.close = self._database.close
        try:
            if self._database.execute("PRAGMA user_version").fetchone()[0] > LEDGER_FORMAT:
                raise BipocoError(f"{path} was written by a later release; upgrade BiPOCO to open it.")
            self._database.executescript(_SCHEMA)
        except sqlite3.DatabaseError as error:
            raise BipocoError(f"The list of sent files, {path}, can't be opened: {error}.") from error

    def has(self, recording: RecordedFile) -> bool:
        """Quick, for files that are just as they were."""
        query = "SELECT 1 FROM sent WHERE path = ? AND size = ? AND mtime_ns = ?"
        values = (os.fsencode(recording.path), recording.size, recording.mtime_ns)
        return self._database.execute(query, values).fetchone() is not None

    def has_content(self, recording: RecordedFile, content: str) -> bool:
        """Whether it is a file that was sent, and has since been touched or renamed."""
        rows = self._database.execute("SELECT path, inode FROM sent WHERE fingerprint = ?", (content,))
        earlier = [(Path(os.fsdecode(path)), inode) for path, inode in rows]
        return any(
            path == recording.path or (inode == str(recording.inode) and not path.exists())
            for path, inode in earlier
        )

    def add(self, recording: RecordedFile, content: str) -> None:
        path, inode = os.fsencode(recording.path), str(recording.inode)
        values = (path, recording.size, recording.mtime_ns, content, inode, time.time())
        self._database.execute("REPLACE INTO sent VALUES (?, ?, ?, ?, ?, ?)", values)

    def forget_removed(self, present: Iterable[RecordedFile]) -> None:
        now = time.time()
        with self._database:
            self._database.execute("BEGIN")
            seen = ((now, os.fsencode(recording.path)) for recording in present)
            self._database.executemany("UPDATE sent SET seen_at = ? WHERE path = ?", seen)
            self._database.execute("DELETE FROM sent WHERE seen_at < ?", (now - FORGET_AFTER_S,))
