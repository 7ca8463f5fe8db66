"""Track a video file. Decoding and following each run ahead of the poses, on a thread of their own."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing

from bipoco.networks.loading import Networks
from bipoco.networks.threads import run_ahead
from bipoco.progress import ProgressCallback, ignore_progress
from bipoco.tracking.observer import Observer
from bipoco.tracking.orientation import sideways_warning
from bipoco.tracking.picture import Pixels
from bipoco.tracking.sampling import read_intervals
from bipoco.tracking.settings import TrackerSettings
from bipoco.tracks.observations import Observed
from bipoco.tracks.observations_file import ObservationsHeader
from bipoco.tracks.view import VIEW_SIZE, ViewSampler
from bipoco.video.blindness import ViewMonitor
from bipoco.video.reader import VideoReader

LOWEST_GOOD_FPS = 4.5

PIECE_S = 10.0
"""Nobody waits for a file's next second, and larger pieces are cheaper to score and to store."""


class TrackedFile:
    """Iterate `pieces` once, and close that generator before the reader; `header` is complete after it."""

    def __init__(self, reader: VideoReader, networks: Networks, settings: TrackerSettings) -> None:
        self._reader, self._networks, self._settings = reader, networks, settings
        self._monitor = reader.monitor = ViewMonitor()
        self._observer, self._view = Observer(networks, settings), ViewSampler()
        self.size = reader.width, reader.height

    def pieces(
        self, on_progress: ProgressCallback = ignore_progress, frames: Iterable[Pixels] | None = None
    ) -> Generator[Observed, None, None]:
        """`frames` picks a part of the reader's."""
        sampled = read_intervals(
            self._viewed(self._reader if frames is None else frames), self.size, self._settings
        )
        gathered: list[Observed] = []
        observer = self._observer
        with (
            closing(run_ahead(sampled, depth=2)) as intervals,
            closing(run_ahead(observer.follow(intervals), depth=1)) as followed,
        ):
            for piece in map(observer.with_poses, followed):
                on_progress(self._reader.progress)
                gathered.append(piece)
                if piece.frame_times_s[-1] - gathered[0].frame_times_s[0] >= PIECE_S:
                    yield Observed.concatenate(gathered)
                    gathered = []
        if gathered:
            yield Observed.concatenate(gathered)

    def _viewed(self, frames: Iterable[Pixels]) -> Iterator[Pixels]:
        for frame in frames:
            if self._view.wants(frame.time_s):
                self._view.add(frame.time_s, frame.gray(*VIEW_SIZE))
            yield frame

    def header(self) -> ObservationsHeader:
        video, warnings = self._reader.info(), list(self._reader.warnings)
        # A smart codec sends few frames only while nothing moves.
        if video.frames > 1 and max(video.fps, self._monitor.highest_fps) < LOWEST_GOOD_FPS:
            warnings.append(
                f"At {video.fps:.3g} frames a second people are hard to follow, and events may be missed."
            )
        if turn := self._observer.orientation.turn:
            warnings.append(sideways_warning(turn, self._reader.rotate))
        return ObservationsHeader(
            video=video,
            networks=self._networks.version,
            tracker=self._settings.version,
            warnings=warnings,
            gaps=self._reader.gaps,
            view=self._view.view(),
        )
