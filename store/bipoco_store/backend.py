"""The stores that a gateway or a worker is connected to."""

from bipoco_store.cameras.scores import ScoreStore
from bipoco_store.cameras.store import CameraStore
from bipoco_store.connection import connect
from bipoco_store.events.store import EventStore
from bipoco_store.files import open_file_store
from bipoco_store.files.scratch import Scratch
from bipoco_store.jobs.attempts import Attempts
from bipoco_store.jobs.scores import Scores
from bipoco_store.jobs.store import JobStore
from bipoco_store.profiles import ProfileStore
from bipoco_store.settings import ServiceSettings
from bipoco_store.sign_outs import SignOuts
from bipoco_store.trash import Trash


class Backend:
    def __init__(self, settings: ServiceSettings) -> None:
        self.settings = settings
        self.redis = connect(settings)
        self.scratch = Scratch(settings.data_dir)
        self.files = open_file_store(settings)
        self.trash = Trash(self.redis, self.files)
        self.jobs = JobStore(self.redis)
        self.attempts = Attempts(self.redis, settings.lease_s)
        self.scores = Scores(self.redis, self.files, self.scratch)
        self.profiles = ProfileStore(self.redis)
        self.sign_outs = SignOuts(self.redis)
        self.cameras = CameraStore(self.redis, settings.camera_offline_s)
        self.camera_scores = ScoreStore(self.redis, self.files, self.scratch)
        self.events = EventStore(self.redis)

    def put_bytes(self, key: str, content: bytes) -> None:
        with self.scratch.folder() as folder:
            (folder / "content").write_bytes(content)
            self.files.put(key, folder / "content")
