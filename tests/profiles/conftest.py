import pytest

from bipoco.scoring.scorer import Scorer
from bipoco.settings import ModelSettings
from bipoco.track_pipeline import score_recording
from bipoco.tracks.files.recording import Recording
from tests.profiles.street import SIZE, street
from tests.store.conftest import backend, redis_server  # noqa: F401


@pytest.fixture(scope="session")
def score():
    scorer = Scorer(ModelSettings(predictor=None))
    return lambda *tracks, size=SIZE, **options: score_recording(
        Recording(list(tracks), 25, size), scorer, **options
    )


@pytest.fixture(scope="session")
def monday(score):
    return score(*street(0))
