import numpy as np
import pytest

from bipoco.errors import InputError
from bipoco.scoring.recipe import Motion
from bipoco.tracks.skeleton import ROOT
from bipoco.tracks.windows import PoseTable
from bipoco.training.batches import Batches
from tests.tracks.people import crowd, walker


@pytest.fixture(scope="module")
def by_kind():
    table = PoseTable.from_tracks(crowd(4))
    before = table.points.copy()
    windows, labels = Batches(table, np.random.default_rng(0)).contrasted(900)
    np.testing.assert_array_equal(table.points, before)
    assert np.isfinite(windows.points).all()
    points = np.where(windows.confidence[..., None] > 0, windows.points, np.nan)
    return {kind: points[labels == label] for label, kind in enumerate(["real", *Motion])}


def test_made_up_motion_differs_from_walking_as_its_name_says(by_kind):
    def typical(kind, measure):
        return np.nanmedian(measure(by_kind[kind]))

    def speed(points):
        return np.linalg.norm(points[:, -1, ROOT] - points[:, 0, ROOT], axis=-1)

    def trunk_height(points):
        return points[:, -1, 11, 1] - points[:, -1, 5, 1]

    def wrist_height(points):
        return points[:, :, ROOT, 1] - points[:, :, 9, 1]

    assert min(typical(Motion.RUNNING, speed), typical(Motion.RIDING, speed)) > 2 * typical("real", speed)
    assert typical(Motion.FALLING, trunk_height) < 0.1 < 0.25 < typical("real", trunk_height)
    assert typical(Motion.FLAILING, wrist_height) > 0 > typical("real", wrist_height)


def test_flailing_is_never_taught_without_arms_though_walking_is(by_kind):
    armless = {kind: np.isnan(points[:, :, 7:11]).all(axis=(1, 2, 3)) for kind, points in by_kind.items()}
    assert not armless[Motion.FLAILING].any()
    assert armless["real"].mean() > 0.1


@pytest.mark.parametrize("tracks", [[], [walker(seconds=60, speed=0)], crowd(50, seconds=1)])
def test_too_little_walking_is_refused(tracks):
    with pytest.raises(InputError, match="Too little to train on"):
        Batches(PoseTable.from_tracks(tracks), np.random.default_rng(0))
