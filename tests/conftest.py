import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from tests.released.files import cut_footage

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """Real footage and tracks, which can't be redistributed with the project."""
    if not SHARED_DATA.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs the data folder ../shared/data")
    return SHARED_DATA


@pytest.fixture(scope="session")
def video_scorer():
    from bipoco import VideoScorer

    return VideoScorer()


@pytest.fixture(scope="session")
def released_fall(shared_data, tmp_path_factory):
    """The clip behind the files in tests/released."""
    if not shutil.which("ffmpeg"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs ffmpeg")
    return cut_footage(shared_data / "video" / "fall-forward.mp4", tmp_path_factory.mktemp("footage"))
