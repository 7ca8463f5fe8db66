import numpy as np
import pytest

from bipoco.calibration import Calibration
from bipoco.errors import InputError


def test_too_little_footage_is_refused():
    with pytest.raises(InputError, match="too few people"):
        Calibration.fit([np.full(9000, np.nan), np.zeros(10)])


def test_normal_errors_stay_under_a_half():
    errors = np.random.default_rng(0).normal(1, 2, 20_000)
    calibration = Calibration.fit([errors])
    assert np.mean(calibration.score(errors) > 0.5) < 0.001
    assert calibration.score(np.array([1, calibration.threshold_error])) == pytest.approx(
        [0.05, 0.5], abs=0.01
    )


def test_extreme_errors_keep_their_order():
    scores = Calibration(0, 3).score(np.arange(-20, 60, 0.1))
    assert np.all(np.diff(scores) > 0)
    assert 0 < scores[0] < scores[-1] < 1
