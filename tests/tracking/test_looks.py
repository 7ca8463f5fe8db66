import numpy as np
import pytest

from bipoco.boxes import extent, overlap, share_inside
from bipoco.networks.adapters.detr import input_size
from bipoco.tracking.looks import Window, look, look_within, window_around
from bipoco.tracking.picture import Picture
from bipoco.video.reader import VideoReader

STILL = np.zeros((144, 256), np.uint8)


@pytest.fixture(scope="module")
def picture(shared_data):
    with VideoReader(shared_data / "video" / "fall-forward.mp4") as reader:
        return Picture(next(iter(reader)), (reader.width, reader.height), STILL)


def moving_at(*columns):
    changed = STILL.copy()
    for column in columns:
        changed[60:70, column : column + 6] = 1
    return changed


@pytest.mark.parametrize(
    ("unexplained", "people", "worth_it"),
    [
        pytest.param(STILL, [], False, id="nothing"),
        pytest.param(STILL, [[500, 100, 540, 220]], True, id="one person"),
        pytest.param(STILL, [[20, 100, 60, 220], [500, 100, 540, 220]], False, id="two, far apart"),
        pytest.param(moving_at(30), [], True, id="motion"),
        pytest.param(moving_at(170), [[500, 100, 540, 220]], True, id="motion near a person"),
        pytest.param(moving_at(10), [[500, 100, 540, 220]], False, id="motion far from a person"),
    ],
)
def test_a_window_holds_all_that_goes_on(unexplained, people, worth_it):
    picture, boxes = Picture(None, (640, 360), STILL), np.array(people, float).reshape(-1, 4)
    window = window_around(picture, unexplained, list(boxes))
    assert (window is not None) == worth_it
    if worth_it:
        y, x = np.nonzero(unexplained)
        points = np.column_stack([x, y, x + 1, y + 1]) / picture.thumbnail_scale
        assert share_inside(np.vstack([boxes, points]), window.box) == pytest.approx(1)
        assert share_inside(window.box, picture.bounds) == pytest.approx(1)


def test_a_larger_person_needs_fewer_of_the_detectors_pixels():
    picture = Picture(None, (640, 360), STILL)
    near, far = (
        window_around(picture, STILL, [np.array([x, 100, x + height / 3, 100 + height]) for x in (200, 420)])
        for height in (200, 60)
    )
    assert extent(near.box).prod() / near.scale**2 < extent(far.box).prod() / far.scale**2
    assert 200 / near.scale > 100


def test_the_detector_sees_few_shapes_and_no_picture_is_stretched_far():
    shapes = np.geomspace(0.5, 4, 200)
    sizes = np.array([input_size(round(480 * shape), 480) for shape in shapes])
    assert len(np.unique(sizes, axis=0)) <= 8
    assert np.abs(np.log(sizes[:, 0] / sizes[:, 1] / shapes)).max() < np.log(1.3)


def test_a_window_finds_the_same_person_as_the_whole_picture(picture, video_scorer):
    detector = video_scorer.networks.detector
    box = look(detector, picture).boxes[0]
    found = look_within(detector, picture, window_around(picture, STILL, [box]))
    assert overlap(found.boxes[0], box) > 0.75


def test_a_window_that_cuts_through_someone_is_not_believed(picture, video_scorer):
    detector = video_scorer.networks.detector
    box = look(detector, picture).boxes[0]
    side, bottom = 0.6 * extent(box)[1], box[1] + 0.5 * extent(box)[1]
    window = np.array([box[0] - side / 4, bottom - side, box[0] + 0.75 * side, bottom])
    assert look_within(detector, picture, Window(window, side / 352)) is None
