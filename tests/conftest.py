import os
from pathlib import Path

import pytest
from hypothesis import settings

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
