"""Two people who pass each other, in the layouts of each program's own writer."""

import json

import numpy as np
import pytest

from bipoco.errors import InputError
from bipoco.tracks.files.arrays import poses_from_arrays
from bipoco.tracks.files.reader import is_track_file, read_track_file
from bipoco.tracks.files.recording import Recording
from bipoco.tracks.skeleton import JOINT_NAMES
from tests.tracks.people import walker

SIZE = (640, 360)
COUNT = 60
PEOPLE = [
    walker(seconds=2, start_s=0.08, at=(200, 200), track_id=1),
    walker(seconds=1.6, start_s=0.4, at=(300, 195), speed=-0.7, seed=1, track_id=2),
]
ARRAY = np.full((COUNT, 2, 17, 3), np.nan)
for place, person in enumerate(PEOPLE):
    ARRAY[np.rint(person.time_s * 25).astype(int), place] = np.dstack([person.joints, person.confidence])

# Detectors list people by confidence, so the order changes from frame to frame.
FRAMES = [
    [(place + 1, pose) for place, pose in enumerate(poses) if not np.isnan(pose).any()][:: 1 - frame % 2 * 2]
    for frame, poses in enumerate(ARRAY)
]


def ultralytics(scale=(1, 1), tracked=True):
    def detection(person, pose):
        x, y = (pose[:, :2] / scale).T.tolist()
        box = {"x1": min(x), "y1": min(y), "x2": max(x), "y2": max(y)}
        found = {"name": "person", "class": 0, "confidence": 0.9, "box": box}
        found["keypoints"] = {"x": x, "y": y, "visible": pose[:, 2].tolist()}
        return found | ({"track_id": person} if tracked else {})

    return [[detection(*each) for each in frame] for frame in FRAMES]


def ultralytics_labels(ending="{}", name="run/labels/cam1_{}.txt"):
    def line(person, pose):
        numbers = [0, 0.5, 0.5, 0.1, 0.3, *(pose / (*SIZE, 1)).ravel()]
        return " ".join([*(f"{number:g}" for number in numbers), ending.format(person)]) + "\n"

    return {
        name.format(n): "".join(line(*each) for each in frame) for n, frame in enumerate(FRAMES, 1) if frame
    }


def mmpose(first=0, order=slice(None)):
    def instance(pose, box):
        scored = {"keypoints": pose[order, :2].tolist(), "keypoint_scores": pose[order, 2].tolist()}
        return scored | {"bbox": [box], "bbox_score": 1.0}

    nobody = instance(np.random.default_rng(0).random((17, 3)) * (*SIZE, 0.3), [0, 0, *SIZE])
    return [
        {"frame_id": n, "instances": [instance(pose, [9, 9, 99, 99]) for _, pose in frame] or [nobody]}
        for n, frame in enumerate(FRAMES, first)
    ]


def mmpose_demo():
    names = {str(number): name for number, name in enumerate(JOINT_NAMES[::-1])}
    return {"meta_info": {"keypoint_id2name": names}, "instance_info": mmpose(1, slice(None, None, -1))}


def coco(image=lambda n: {"frame_id": n}, person=lambda n: {"track_id": n}):
    flags = [1, 1, 2 / 0.9]
    return {
        "images": [
            {"id": 10_003_420_000 + n, "width": SIZE[0], "height": SIZE[1], **image(n)} for n in range(COUNT)
        ],
        "annotations": [
            {"image_id": 10_003_420_000 + n, "category_id": 1, "keypoints": (pose * flags).ravel().tolist()}
            | person(number)
            for n, frame in enumerate(FRAMES)
            for number, pose in frame
        ],
        "categories": [{"id": 1, "name": "person", "keypoints": list(JOINT_NAMES)}],
    }


def one_file(document):
    return {"upload": document if isinstance(document, str) else json.dumps(document)}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder / next(iter(files)).split("/")[0]


def assert_both_people(recording):
    assert len({track.id for track in recording.tracks}) == 2
    for track, person in zip(recording.tracks, PEOPLE, strict=True):
        np.testing.assert_allclose(track.time_s, person.time_s)
        np.testing.assert_allclose(track.joints, person.joints, atol=0.01)


LAYOUTS = {
    "ultralytics summaries": one_file(ultralytics()),
    "ultralytics normalised": one_file(ultralytics(SIZE)),
    "ultralytics lines": one_file("".join(json.dumps(frame) + "\n" for frame in ultralytics())),
    "ultralytics appended": one_file("".join(json.dumps(frame, indent=2) for frame in ultralytics())),
    "ultralytics texts": one_file([json.dumps(frame) for frame in ultralytics()]),
    "ultralytics flat": one_file([{"frame": n, **d} for n, frame in enumerate(ultralytics()) for d in frame]),
    "ultralytics frames": {f"out/{n}.json": json.dumps(frame) for n, frame in enumerate(ultralytics())},
    "ultralytics save_txt": ultralytics_labels(),
    "ultralytics save_conf": ultralytics_labels("0.91 {}", "labels/cam1_{}.txt"),
    "mmpose inferencer": one_file(mmpose()),
    "mmpose demo": one_file(mmpose_demo()),
    "mmpose images": {f"out/{f['frame_id']:06d}.json": json.dumps(f["instances"]) for f in mmpose()},
    "coco": one_file(coco()),
    "posetrack": one_file(coco(lambda n: {"frame_id": 10_003_420_000 + n, "file_name": f"v/{n:06d}.jpg"})),
    "cvat": one_file(
        coco(lambda n: {"file_name": f"frame_{n:06d}.PNG"}, lambda n: {"attributes": {"track_id": n}})
    ),
    "coco results": one_file([a | {"image_id": a["image_id"] % 1000} for a in coco()["annotations"]]),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_people(tmp_path, layout):
    path = write(tmp_path, LAYOUTS[layout])
    assert is_track_file(path)
    recording = read_track_file(path, 25, SIZE)
    assert_both_people(recording)
    assert recording.frames in (52, COUNT)
    assert bool(recording.warnings) == layout.startswith("mmpose")


def test_a_file_may_give_its_length_and_size(tmp_path):
    recording = read_track_file(write(tmp_path, one_file(coco())), 25)
    assert (recording.frames, recording.size) == (COUNT, SIZE)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (one_file(ultralytics(tracked=False)), "`track` in place of `predict`"),
        (ultralytics_labels("0.91"), "`track` in place of `predict`"),
        (ultralytics_labels(), "Give the picture's size"),
        (ultralytics_labels() | ultralytics_labels(name="run/labels/cam2_{}.txt"), "several videos"),
        ({"labels/a_1.txt": "0 0.5 0.5 0.1 0.3 7\n"}, r"a_1\.txt, line 1"),
        (one_file([[{"class": 0, "box": {}}]]), "a pose model"),
        (one_file(ultralytics()[20]), "no frame numbers"),
        (one_file(coco(person=lambda n: {})), "`track_id`"),
        (one_file(coco(lambda n: {"frame_id": n, "video_id": n % 2})), "2 videos"),
        (
            one_file(
                [{"frame_id": 0, "instances": [{"keypoints": [[1, 2, 3]] * 17, "keypoint_scores": [1] * 17}]}]
            ),
            "in 3D",
        ),
    ],
)
def test_what_cannot_be_scored_names_the_cause(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        read_track_file(write(tmp_path, files), 25)


@pytest.mark.parametrize(
    "files",
    [
        {"upload": "\0\0\0{ftypisom"},
        {"upload": "[playlist]"},
        {"notes/day1.txt": "The camera was moved."},
        {"clips/cam1.json": json.dumps(coco()), "clips/cam2.json": json.dumps(coco())},
    ],
)
def test_other_files_are_not_taken_for_tracks(tmp_path, files):
    assert not is_track_file(write(tmp_path, files))


@pytest.mark.parametrize(
    ("keypoints", "track_ids"),
    [
        (ARRAY, None),
        (ARRAY[..., :2], None),
        (np.nan_to_num(ARRAY).swapaxes(0, 1), None),
        (ARRAY.tolist(), None),
        ({7: ARRAY[:, 0], 9: ARRAY[:50, 1]}, None),
        ([[pose for _, pose in frame] for frame in FRAMES], None),
        (
            [[pose for _, pose in frame] for frame in FRAMES],
            [[n for n, _ in frame] or None for frame in FRAMES],
        ),
    ],
)
def test_every_shape_of_array_gives_the_same_people(keypoints, track_ids):
    recording = Recording.from_poses(poses_from_arrays(keypoints, track_ids), 25, None)
    assert_both_people(recording)
    assert recording.frames == COUNT


@pytest.mark.parametrize("keypoints", [ARRAY[:, 0], ARRAY[None, :, 0], list(ARRAY[:, 0])])
def test_an_array_of_one_person(keypoints):
    (track,) = Recording.from_poses(poses_from_arrays(keypoints), 25, None).tracks
    np.testing.assert_allclose(track.time_s, PEOPLE[0].time_s)


@pytest.mark.parametrize(
    ("keypoints", "track_ids", "message"),
    [
        ([], None, "at least one frame"),
        (np.ones((9, 34)), None, r"not \(9, 34\)"),
        (np.ones((9, 1, 18, 3)), None, "17 joints"),
        (ARRAY, [[1, 2]], "1 frames"),
        (ARRAY, [[1]] * COUNT, "2 poses and 1 ids"),
    ],
)
def test_bad_arrays_name_the_cause(keypoints, track_ids, message):
    with pytest.raises(InputError, match=message):
        poses_from_arrays(keypoints, track_ids)
