from pathlib import Path

import pytest

from tests.store.conftest import backend, redis_server  # noqa: F401

CLIPS = Path(__file__).resolve().parents[1] / "clips"


@pytest.fixture(scope="session")
def fall():
    """6.3 s: a man walks, falls at 2.3 s and stays down."""
    return CLIPS / "fall-forward.mp4"
