import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from tests.released.files import cut_footage

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SLOWEST_FILES = (
    *("pipeline/test_accuracy.py", "pipeline/test_floor.py", "evaluation/test_track_sets.py"),
    *("cameras/test_live.py", "service/test_long_recordings.py", "service/test_openapi.py"),
    *("page/test_whole_service.py", "zones/test_footage.py", "video/test_same_events.py"),
)


def pytest_collection_modifyitems(items):
    """A slow file that started last would leave the other processes idle."""
    items.sort(key=lambda item: not item.path.as_posix().endswith(SLOWEST_FILES))


@pytest.fixture(scope="session")
def shared_data():
    """Real footage and tracks, which can't be redistributed with the project."""
    if not SHARED_DATA.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs the data folder ../shared/data")
    return SHARED_DATA


@pytest.fixture(scope="session")
def video_scorer(tmp_path_factory):
    """Many tests show the networks the same pictures, so one run's processes share their answers."""
    from bipoco import VideoScorer
    from bipoco.networks.answers import remembering
    from bipoco.networks.loading import Networks
    from bipoco.settings import ModelSettings

    own = tmp_path_factory.getbasetemp()
    of_the_run = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
    return VideoScorer(networks=remembering(Networks.load(ModelSettings()), of_the_run))


@pytest.fixture(scope="session")
def released_fall(shared_data, tmp_path_factory):
    """The clip behind the files in tests/released."""
    if not shutil.which("ffmpeg"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs ffmpeg")
    return cut_footage(shared_data / "video" / "fall-forward.mp4", tmp_path_factory.mktemp("footage"))
