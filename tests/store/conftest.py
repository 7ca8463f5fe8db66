import pytest

from bipoco_store.backend import Backend
from bipoco_store.settings import ServiceSettings
from tests.service.harness import RedisServer


@pytest.fixture(scope="session")
def redis_server(tmp_path_factory):
    with RedisServer(tmp_path_factory.mktemp("store"), appendfsync="no") as server:
        yield server


@pytest.fixture
def backend(redis_server, tmp_path):
    redis_server.client.flushall()
    return Backend(ServiceSettings(data_dir=tmp_path, redis_url=redis_server.url, s3_url=None))
