import json

import numpy as np
import pytest

from bipoco.errors import InputError, LimitError
from bipoco.tracks.files.reader import read_track_file
from tests.tracks.people import as_alphapose, walker

PERSON = walker(seconds=0.8, start_s=0.2, track_id=3)
BY_PERSON = as_alphapose([PERSON])
POSES = [(int(frame), pose["keypoints"]) for frame, pose in BY_PERSON["3"].items()]
POSE = POSES[0][1]


def listed(name="{}.jpg", idx=3, extra=()):
    return [{"image_id": name.format(frame), "idx": idx, "keypoints": [*k, *extra]} for frame, k in POSES]


@pytest.fixture
def read(tmp_path):
    def read(document, fps=25, encoding="utf-8"):
        path = tmp_path / "tracks.json"
        path.write_text(document if isinstance(document, str) else json.dumps(document), encoding)
        return read_track_file(path, fps).tracks

    return read


@pytest.mark.parametrize("document", [[], {}])
def test_nobody(read, document):
    assert read(document) == []


@pytest.mark.parametrize(
    ("document", "encoding"),
    [
        (BY_PERSON, "utf-8"),
        (BY_PERSON, "utf-8-sig"),
        (BY_PERSON, "utf-16"),
        (listed(), "utf-8"),
        (listed("{}"), "utf-8"),
        (listed("{}.0"), "utf-8"),
        (listed("frame{}.jpg")[::-1], "utf-8"),
        (listed("C:\\cam2\\cam2_{:05d}.png", idx=[3.0]), "utf-8"),
        (listed("gate.mp4.{:04d}.jpg"), "utf-8"),
        (listed(extra=[1, 1, 1] * 9), "utf-8"),
        ([*listed(), {"image_id": "5.jpg", "idx": 3, "keypoints": [9, 9, 0.1] * 17}], "utf-8"),
        ({f"{frame}.png": [{"idx": 3, "keypoints": k}] for frame, k in POSES}, "utf-8"),
    ],
)
def test_every_layout_gives_the_same_track(read, document, encoding):
    (track,) = read(document, encoding=encoding)
    assert track.id == 3
    np.testing.assert_allclose(track.time_s, PERSON.time_s)
    np.testing.assert_allclose(track.joints, PERSON.joints, atol=1e-3)
    np.testing.assert_allclose(track.height_px, 100, rtol=0.08)


@pytest.mark.parametrize(("idx", "ids"), [(0, [0, 1]), (3, [3, 3])])
def test_an_id_that_passes_to_someone_else_makes_no_leap(read, idx, ids):
    poses = listed(idx=idx)
    for pose in poses[10:]:
        pose["keypoints"] = np.add(pose["keypoints"], [300, 0, 0] * 17).tolist()
    assert [(track.id, len(track)) for track in read(poses)] == [(ids[0], 10), (ids[1], 10)]


def test_zeros_and_nulls_are_missing_joints(read):
    (track,) = read({"1": {"0": {"keypoints": [0, 0, 0.8, None, None, None, 5, 5, 1.2, *POSE[9:]]}}})
    assert track.confidence[0, :3].tolist() == [0, 0, 1]


def test_the_rate_sets_the_times_and_an_absence_splits_the_track(read):
    tracks = read({"1": {str(frame): {"keypoints": POSE} for frame in (0, 1, 2_000_000)}}, fps=10)
    assert [(track.id, track.time_s.tolist()) for track in tracks] == [(1, [0, 0.1]), (1, [200_000])]


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ("", "not valid JSON"),
        (json.dumps(BY_PERSON)[:-9], "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ({"frames": 3}, "not AlphaPose"),
        (listed(idx=None), "--pose_track"),
        ([*listed(idx=[0.0]), *listed(idx=[0.0])], "untracked: everyone has the id 0"),
        ([*listed(idx=1), *listed(idx=1)], "people in one frame share an id"),
        (listed(idx=-1), "untracked"),
        (listed(idx="Ann"), "whole number"),
        (listed("first.jpg"), "first.jpg"),
        (listed("-{}"), "whole number"),
        (listed("{}.5"), "whole number"),
        (listed(extra=[1, 1, 1]), "17 joints"),
        ({"1": {"4": {"keypoints": "none"}}}, "person 1, frame 4"),
        ({"1": {"4": {"keypoints": [1e30, 1, 1] * 17}}}, "outside any picture"),
        ({"1": {"4": {"keypoints": [0.4, 0.5, 1] * 17}}}, "in pixels"),
    ],
)
def test_bad_files_name_the_cause(read, document, message):
    with pytest.raises(InputError, match=message):
        read(document)


def test_a_timestamp_for_a_frame_number_is_refused(read):
    with pytest.raises(LimitError, match="Number the frames from 0"):
        read(listed("170000000{}.jpg"))
