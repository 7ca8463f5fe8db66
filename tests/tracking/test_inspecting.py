import zipfile
from dataclasses import fields
from io import BytesIO

import numpy as np
import pytest

from bipoco.scoring.rescoring import rescore
from bipoco.tracks.observations import Observations, Observed
from bipoco.tracks.observations_file import iter_observations
from bipoco.tracks.prompts import Subject, probabilities


@pytest.fixture(scope="module")
def observe(shared_data, video_scorer, tmp_path_factory):
    def path_and_rows(name):
        path = tmp_path_factory.mktemp("observed") / "observations"
        video_scorer.score(shared_data / name, observations_path=path)
        return path, Observed.concatenate(list(iter_observations(path))).people

    return path_and_rows


def on_floor(rows):
    return probabilities(rows.appearance.astype(float))[Subject.ON_FLOOR]


def crop_times_s(rows):
    """A crop's logits are repeated until the next one."""
    rows = rows[~np.isnan(rows.appearance[:, 0])]
    return rows.time_s[np.unique(rows.appearance, axis=0, return_index=True)[1]]


def test_a_fall_toward_the_camera_looks_like_lying_and_a_squat_does_not(observe):
    _, fall = observe("cameras/upfall-fall4-take1-cam2.mp4")
    _, squat = observe("cameras/urfall-daily-1.mp4")
    assert np.nanmax(on_floor(fall)) > 0.5 > np.nanmax(on_floor(squat))


def test_someone_who_lies_still_is_not_cropped_again(observe):
    _, rows = observe("cameras/upfall-fall3-take1-cam1.mp4")
    main = rows[rows.track_id == rows.track_id[np.nanargmax(on_floor(rows))]]
    assert crop_times_s(main).max() < main.time_s.max() - 1.5


def test_a_crowd_gets_at_most_three_crops_at_once(observe):
    _, rows = observe("video/umn-hall-panic-1.avi")
    assert len(np.unique(rows.track_id)) > 8
    assert 0 < len(crop_times_s(rows)) <= 3 * (rows.time_s[-1] / 0.4 + 1)


def test_observations_of_format_1_still_give_their_fall(observe, video_scorer, tmp_path):
    path, _ = observe("video/fall-forward.mp4")
    with zipfile.ZipFile(path) as now, zipfile.ZipFile(tmp_path / "old", "w") as old:
        old.writestr("format", "1")
        for number, piece in enumerate(iter_observations(path)):
            names = {column.name for column in fields(Observations)} - {"appearance"}
            columns = {name: getattr(piece.people, name) for name in names}
            np.savez(packed := BytesIO(), frame_times_s=piece.frame_times_s, **columns)
            old.writestr(f"{number}.npz", packed.getvalue())
        old.writestr("header.json", now.read("header.json"))
    assert [event.kind for event in rescore(tmp_path / "old", video_scorer.scorer).events] == ["fall"]


def test_a_punch_is_cropped_while_the_arm_is_out(observe):
    _, rows = observe("more-cameras/ut-car-park-11.mp4")
    during = rows[(rows.time_s > 1.6) & (rows.time_s < 2.5)]
    assert np.nanmax(probabilities(during.appearance.astype(float))[Subject.FIGHTING]) > 0.3
