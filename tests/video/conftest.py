import pytest

from tests.video.clips import read_pictures


@pytest.fixture(scope="session")
def running_child(shared_data):
    """Three seconds of real footage at 25 fps, at 320x180."""
    return read_pictures(shared_data / "video" / "avenue-test-21.avi", size=(320, 180))
