"""Frames that a busy worker leaves out, or that a smart codec never sends, are no cut."""

import pytest

from bipoco.tracking.sampling import read_intervals
from bipoco.tracking.settings import TrackerSettings
from tests.tracking.stage import SIZE, Frame


@pytest.mark.parametrize(("step_s", "shots"), [(1.1, 1), (4, 1), (30, 5)])
def test_only_a_long_gap_starts_a_shot(step_s, shots):
    frames = [Frame(index * step_s, [], (0, 0)) for index in range(5)]
    assert sum(each.starts_shot for each in read_intervals(frames, SIZE, TrackerSettings())) == shots
