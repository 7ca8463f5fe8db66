import pytest

from tests.service.harness import Api, running_service
from tests.service.receiver import webhook_receiver
from tests.video.clips import moving_square, write_clip


@pytest.fixture(scope="session")
def receiver():
    with webhook_receiver() as receiver:
        yield receiver


@pytest.fixture(scope="session")
def service(tmp_path_factory, receiver):
    """One `bipoco serve` with the real models, for all tests that don't break it."""
    keys = {"API_KEY": "first-key", "API_KEYS": "neighbour=second-key", "VIEWER_KEYS": "viewing-key"}
    with running_service(tmp_path_factory.mktemp("service"), **keys, **receiver.settings) as service:
        yield service


@pytest.fixture(scope="session")
def neighbour(service):
    """The same service, with another owner's key."""
    api = Api(service.url, "second-key")
    with api.client:
        yield api


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    """Ten frames without people."""
    return write_clip(tmp_path_factory.mktemp("clips") / "clip.mp4", moving_square(10))


@pytest.fixture(scope="session")
def avi_clip(tmp_path_factory):
    """One that browsers can't play."""
    path = tmp_path_factory.mktemp("clips") / "camera.avi"
    return write_clip(path, moving_square(10), container="avi", codec="mpeg4")


@pytest.fixture(scope="session")
def scored(service, clip):
    return service.score(clip)


@pytest.fixture(scope="session")
def cyclist_clip(shared_data):
    return shared_data / "video" / "shanghaitech-01_0014.mp4"


@pytest.fixture(scope="session")
def cyclist(service, cyclist_clip):
    return service.score(cyclist_clip)
