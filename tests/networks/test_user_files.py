import numpy as np
import pytest

from bipoco.errors import ModelError
from bipoco.networks.loading import Networks
from bipoco.networks.poses import Crop
from bipoco.settings import ModelSettings
from tests.networks.generated import JOINTS, Still, write_graph, write_rtmpose, write_yolo

NAMES = {"names": "{0: 'dog', 1: 'cat', 2: 'Person'}"}
OPEN_SHAPE = {"shape": "batch, 3, height, width", "metadata": {"imgsz": "[64, 64]", "stride": "32"}}


def load(**files):
    return Networks.load(ModelSettings(device="cpu", **files))


def red_spot(width, height, x, y):
    picture = np.zeros((height, width, 3), np.uint8)
    picture[y - 8 : y + 8, x - 8 : x + 8, 0] = 255
    return picture


@pytest.fixture
def file(tmp_path):
    return tmp_path / "model.onnx"


@pytest.fixture
def rtmpose(tmp_path):
    return write_rtmpose(tmp_path / "rtmpose.onnx")


@pytest.mark.parametrize("rows", ["v5", "v8", "end-to-end"])
@pytest.mark.parametrize(
    ("options", "top_margin"),
    [({}, 16), ({"number": "float16"}, 16), ({"shape": "4, 3, 64, 64"}, 16), (OPEN_SHAPE, 0)],
)
def test_yolo_finds_the_rider_once_in_the_pictures_pixels(file, rtmpose, rows, options, top_margin):
    detector = load(detector=write_yolo(file, rows, **options), pose=rtmpose).detector
    picture = red_spot(256, 128, 4 * 26, 4 * (28 - top_margin))
    nobody, found = detector.detect([np.zeros_like(picture), picture])
    assert len(nobody) == 0
    np.testing.assert_allclose(
        found.boxes, [[80, 4 * (16 - top_margin), 128, min(4 * (40 - top_margin), 128)]]
    )
    np.testing.assert_allclose([found.confidence, found.riding], [[0.9], [0.6]], atol=0.01)
    assert found.poses is None


@pytest.mark.parametrize("rows", ["v5", "v8", "end-to-end"])
@pytest.mark.parametrize("options", [{"classes": 1}, {"classes": 3, "person": 2, "metadata": NAMES}])
def test_a_model_with_its_own_classes(file, rtmpose, rows, options):
    detector = load(detector=write_yolo(file, rows, **options), pose=rtmpose).detector
    (found,) = detector.detect([red_spot(64, 64, 26, 28)])
    assert (found.boxes.tolist(), found.riding.tolist()) == ([[20, 16, 32, 40]], [0])


@pytest.mark.parametrize("rows", ["v5", "v8", "end-to-end"])
@pytest.mark.parametrize("settings", [["detector"], ["pose"], ["detector", "pose"]])
def test_yolo_pose_is_one_stage_whichever_setting_names_it(file, rows, settings):
    networks = load(**dict.fromkeys(settings, write_yolo(file, rows, classes=1, poses=True)))
    networks.warm_up()
    picture = red_spot(64, 128, 2 * (26 - 16), 2 * 28)
    nobody, found = networks.detector.detect([np.zeros_like(picture), picture])
    assert (networks.pose, nobody.poses.shape) == (None, (0, 17, 3))
    np.testing.assert_allclose(found.poses[0], (JOINTS - [16, 0, 0]) * [2, 2, 1], atol=1e-4)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"joints": 26, "shape": "1, 3, 384, 288"},
        {"joints": 133, "shape": "batch, 3, height, width"},
        {"outputs": ("simcc_y", "simcc_x")},
    ],
)
@pytest.mark.parametrize("tilt", [0, 1.2])
def test_rtmpose_gives_joints_in_the_pictures_pixels(file, tmp_path, options, tilt):
    network = load(
        detector=write_yolo(tmp_path / "yolo.onnx", "v8"), pose=write_rtmpose(file, **options)
    ).pose
    picture, crop = np.zeros((200, 300, 3), np.uint8), Crop(np.array([200.0, 90.0]), 100, tilt)
    empty = Still(picture.copy())
    picture[69:72, 209:212, 0] = 255
    nobody, pose = network.estimate([(empty, crop), (Still(picture), crop)])
    np.testing.assert_allclose(pose.joints, [[210, 70]] * 17, atol=1.5)
    np.testing.assert_allclose(pose.best_crop.centre, [210, 70], atol=1.5)
    assert (nobody.present, pose.present) == pytest.approx((0, 0.93), abs=0.01)


def test_the_version_follows_the_files_contents(file, rtmpose, tmp_path):
    versions = [
        load(detector=write_yolo(path, rows), pose=rtmpose).version
        for path, rows in [(file, "v8"), (tmp_path / "copy.onnx", "v8"), (file, "v5")]
    ]
    assert versions[0] == versions[1] != versions[2]


def test_yolo_without_poses_gets_blazepose(file):
    assert "+blazepose" in load(detector=write_yolo(file, "v8")).version


def identity(shape):
    return lambda path: write_graph(path, f"({shape} x) => ({shape} y) {{ y = Identity(x) }}")


@pytest.mark.parametrize(
    ("setting", "write", "cause"),
    [
        ("detector", lambda path: None, "is not a file"),
        ("detector", lambda path: path.write_text("<html>"), "can't be loaded"),
        ("detector", identity("uint8[1, 64, 64, 3]"), r"takes tensor\(uint8\) of shape \(1, 64, 64, 3\)"),
        ("pose", identity("float[1, 3, 64, 64]"), r"gives \(1, 3, 64, 64\). That is no layout"),
        ("detector", lambda path: write_yolo(path, "v8", classes=3), "3 classes and doesn't name them"),
        ("detector", lambda path: write_yolo(path, "v8", metadata={"names": "['cat']"}), "no class called"),
        ("detector", lambda path: write_yolo(path, "v8", metadata={"task": "segment"}), "task `segment`"),
        ("detector", lambda path: write_yolo(path, "v8", metadata={"kpt_shape": "[21, 3]"}), "COCO's 17"),
        ("detector", lambda path: write_yolo(path, "end-to-end", unit=1 / 64), "shares of the picture"),
        ("pose", lambda path: write_yolo(path, "v8"), "in BIPOCO_DETECTOR instead"),
        ("detector", write_rtmpose, "in BIPOCO_POSE instead"),
        ("pose", lambda path: write_rtmpose(path, joints=21), "21 joints"),
    ],
)
def test_other_files_are_refused_with_the_cause(file, tmp_path, setting, write, cause):
    write(file)
    with pytest.raises(ModelError, match=f"BIPOCO_{setting.upper()} names .*model.onnx, which .*{cause}"):
        load(**{"detector": write_yolo(tmp_path / "yolo.onnx", "v8"), setting: file})


def test_a_second_detector_beside_yolo_pose_is_refused(file, tmp_path):
    with pytest.raises(ModelError, match="Unset BIPOCO_DETECTOR"):
        load(
            detector=write_yolo(file, "v8"), pose=write_yolo(tmp_path / "p.onnx", "v8", classes=1, poses=True)
        )
