"""Keep each video's observations, so that a change to the scorer is judged without the networks."""

import atexit
import hashlib
import shutil
import tempfile
from contextlib import closing
from functools import cache, cached_property
from pathlib import Path

from bipoco.networks.answers import remembering
from bipoco.networks.cpus import thread_count
from bipoco.networks.loading import Networks
from bipoco.progress import ProgressCallback, ignore_progress
from bipoco.settings import ModelSettings
from bipoco.tracking.files import TrackedFile
from bipoco.tracking.settings import TrackerSettings
from bipoco.tracks.observations_file import ObservationsWriter
from bipoco.video.reader import VideoReader


@cache
def cache_folder(model_dir: Path) -> Path:
    """It can be deleted at any time. Where the model folder is read-only, it lasts for one run."""
    folder = model_dir / "evaluation"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        folder = Path(tempfile.mkdtemp(prefix="bipoco-"))
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


class ObservationsCache:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings, self._tracker = settings, TrackerSettings()
        self._folder = cache_folder(settings.model_dir)

    def observations_of(self, video: Path, on_progress: ProgressCallback = ignore_progress) -> Path:
        with video.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
        digest.update(f"{self._networks.version} {self._tracker.version}".encode())
        path = self._folder / f"{digest.hexdigest()[:24]}.observations"
        if not path.exists():
            with tempfile.TemporaryDirectory(dir=self._folder) as scratch:
                self._observe(video, Path(scratch) / path.name, on_progress)
                (Path(scratch) / path.name).replace(path)
        return path

    def _observe(self, video: Path, out: Path, on_progress: ProgressCallback) -> None:
        with (
            VideoReader(video, threads=thread_count(self._settings)) as reader,
            ObservationsWriter(out) as writer,
        ):
            file = TrackedFile(reader, self._networks, self._tracker)
            with closing(file.pieces(on_progress)) as pieces:
                for piece in pieces:
                    writer.write(piece)
            writer.write_header(file.header())

    @cached_property
    def _networks(self) -> Networks:
        return remembering(Networks.load(self._settings), self._folder)
