"""The stores that a gateway or a worker is connected to."""

from bipoco_store.connection import connect
from bipoco_store.files import open_file_store
from bipoco_store.files.scratch import Scratch
from bipoco_store.jobs.attempts import Attempts
from bipoco_store.jobs.store import JobStore
from bipoco_store.profiles import ProfileStore
from bipoco_store.settings import ServiceSettings


class Backend:
    def __init__(self, settings: ServiceSettings) -> None:
        self.settings = settings
        self.redis = connect(settings)
        self.jobs = JobStore(self.redis)
        self.attempts = Attempts(self.redis, settings.lease_s)
        self.profiles = ProfileStore(self.redis)
        self.scratch = Scratch(settings.data_dir)
        self.files = open_file_store(settings)
