"""Draw snapshots and clips in the gateway's helper processes, and remember the latest."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from anyio import CapacityLimiter

from bipoco.results.scored_tracks import ScoredTracks
from bipoco.results.tracks_file import read_tracks
from bipoco.zones.settings import Zoning
from bipoco_service.isolated_calls import files

if TYPE_CHECKING:
    from bipoco.exports.excerpt import Excerpt

REMEMBERED_BYTES = 64 * 2**20
WAITING_THREADS = 8


@dataclass(frozen=True)
class StoredExcerpt:
    """An `Excerpt` whose video and tracks are still in the file store."""

    video_key: str | None
    tracks_key: str | None
    frames: tuple[int, int]
    size: tuple[int, int]
    start_s: float
    end_s: float
    video_start_s: float = 0
    fps: float | None = None
    aspect: str | None = None
    rotate: int = 0

    zoning: str = "{}"
    """As JSON, since a source is also a key."""


class Drawings:
    """In memory only, so that deleting or hiding footage leaves no drawing of it on a disk."""

    def __init__(self) -> None:
        self.threads = CapacityLimiter(WAITING_THREADS)
        self._latest: OrderedDict[Hashable, bytes] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable, draw: Callable[[], bytes]) -> bytes:
        drawing = self._latest.get(key) or draw()
        with self._lock:
            self._latest[key] = drawing
            self._latest.move_to_end(key)
            while sum(map(len, self._latest.values())) > REMEMBERED_BYTES:
                self._latest.popitem(last=False)
        return drawing


def draw_snapshot(source: StoredExcerpt, width: int | None) -> bytes:
    from bipoco.exports.excerpt import excerpt_jpeg

    with ExitStack() as opened:
        return excerpt_jpeg(_open(source, opened), width)


def draw_clip(sources: tuple[StoredExcerpt, ...], out: Path) -> bytes:
    from bipoco.exports.excerpt import write_excerpts

    with ExitStack() as opened:
        write_excerpts([_open(source, opened) for source in sources], out)
    return out.read_bytes()


def narrow(jpeg: bytes, width: int) -> bytes:
    from bipoco.exports.excerpt import narrowed_jpeg

    return narrowed_jpeg(jpeg, width)


def _open(source: StoredExcerpt, opened: ExitStack) -> "Excerpt":
    from bipoco.exports.excerpt import Excerpt

    video_key, tracks_key = source.video_key, source.tracks_key
    return Excerpt(
        opened.enter_context(files().open(video_key)) if video_key else None,
        read_tracks(opened.enter_context(files().open(tracks_key)), *source.frames)
        if tracks_key
        else ScoredTracks.empty(),
        source.size,
        source.start_s,
        source.end_s,
        source.video_start_s,
        source.fps,
        source.aspect,
        source.rotate,
        Zoning.model_validate_json(source.zoning).zones,
    )
