"""The stores that a gateway or a worker is connected to."""

from bipoco_worker.files import open_file_store
from bipoco_worker.files.scratch import Scratch
from bipoco_worker.settings import ServiceSettings
from bipoco_worker.store.attempts import Attempts
from bipoco_worker.store.connection import connect
from bipoco_worker.store.jobs import JobStore
from bipoco_worker.store.profiles import ProfileStore


class Backend:
    def __init__(self, settings: ServiceSettings) -> None:
        self.settings = settings
        self.redis = connect(settings)
        self.jobs = JobStore(self.redis)
        self.attempts = Attempts(self.redis, settings.lease_s)
        self.profiles = ProfileStore(self.redis)
        self.scratch = Scratch(settings.data_dir)
        self.files = open_file_store(settings)
