import zipfile
from dataclasses import fields
from io import BytesIO

import numpy as np
import pytest

from bipoco.scoring.rescoring import rescore
from bipoco.tracks.observations import Observations, Observed
from bipoco.tracks.observations_file import iter_observations


@pytest.fixture(scope="module")
def observe(shared_data, video_scorer, tmp_path_factory):
    def path_and_rows(name):
        path = tmp_path_factory.mktemp("observed") / "observations"
        video_scorer.score(shared_data / name, observations_path=path)
        return path, Observed.concatenate(list(iter_observations(path))).people

    return path_and_rows


def test_a_fall_toward_the_camera_looks_like_lying_and_a_squat_does_not(observe):
    _, fall = observe("cameras/upfall-fall4-take1-cam2.mp4")
    _, squat = observe("cameras/urfall-daily-1.mp4")
    assert np.nanmax(fall.lying) > 0.3 > 0.2 > np.nanmax(squat.lying)


def test_someone_who_lies_still_is_not_looked_at_again(observe):
    _, rows = observe("cameras/upfall-fall3-take1-cam1.mp4")
    main = rows[rows.track_id == rows.track_id[np.nanargmax(rows.lying)]]
    assert main.time_s[~np.isnan(main.lying)].max() < main.time_s.max() - 1.5


def test_a_crowd_gets_at_most_three_looks_at_once(observe):
    _, rows = observe("video/umn-hall-panic-1.avi")
    looked_s = rows.time_s[~np.isnan(rows.lying)]
    assert len(np.unique(rows.track_id)) > 8
    assert 0 < len(looked_s) <= 3 * (rows.time_s[-1] / 0.4 + 1)


def test_observations_of_format_1_still_give_their_fall(observe, video_scorer, tmp_path):
    path, _ = observe("video/fall-forward.mp4")
    with zipfile.ZipFile(path) as now, zipfile.ZipFile(tmp_path / "old", "w") as old:
        old.writestr("format", "1")
        for number, piece in enumerate(iter_observations(path)):
            names = {column.name for column in fields(Observations)} - {"lying", "fighting"}
            columns = {name: getattr(piece.people, name) for name in names}
            np.savez(packed := BytesIO(), frame_times_s=piece.frame_times_s, **columns)
            old.writestr(f"{number}.npz", packed.getvalue())
        old.writestr("header.json", now.read("header.json"))
    assert [event.kind for event in rescore(tmp_path / "old", video_scorer.scorer).events] == ["fall"]
