import pytest

from tests.store.conftest import backend, redis_server  # noqa: F401


@pytest.fixture(scope="session")
def fall(shared_data):
    """6.3 s: a man walks, falls at 2.3 s and stays down."""
    return shared_data / "video" / "fall-forward.mp4"
