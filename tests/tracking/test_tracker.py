import numpy as np
import pytest

from bipoco.boxes import overlap
from tests.tracking.stage import Actor, falling, track, walking


def speed_of(person, height=120):
    return np.nansum(person.shift[1:, 0]) / np.ptp(person.time_s) / height


def test_an_empty_scene_is_looked_at_once():
    rows, looks_s = track([], 5)
    assert (len(rows), looks_s) == (0, [0])


@pytest.mark.parametrize("fps", [5, 10, 25])
@pytest.mark.parametrize("speed", [0.3, 0.8, 2.0, -2.0])
def test_one_track_has_the_persons_speed(speed, fps):
    (person,) = track([walking(50 if speed > 0 else 550, speed)], 2, fps=fps)[0].by_track()
    assert speed_of(person) == pytest.approx(speed, rel=0.1)


def test_an_easy_walker_needs_few_looks():
    rows, looks_s = track([walking(20, 0.6)], 6.4)
    assert np.diff(rows.time_s).max() < 0.11
    assert len(looks_s) <= 6


def test_a_busy_worker_looks_half_as_often_at_a_crowd_but_not_at_a_lone_runner():
    runner = walking(20, 1.6, height=70)
    crowd = [runner, *(walking(40 + 90 * n, 0.2, feet_y=120, height=70, seed=n + 2) for n in range(6))]
    looks = [len(track(actors, 4, busy=busy)[1]) for actors in ([runner], crowd) for busy in (False, True)]
    assert looks[0] == looks[1]
    assert looks[3] < 0.7 * looks[2]


def test_people_who_cross_keep_their_ids():
    actors = [walking(100, 0.8), walking(480, -0.8, feet_y=310, seed=2)]
    first, second = track(actors, 4)[0].by_track()
    assert (first.box[-1, 0], second.box[-1, 0]) == pytest.approx((484, 96), abs=8)


def test_a_newcomer_is_traced_back_to_before_the_look_that_found_them():
    rows, looks_s = track([walking(-200, 1.5)], 3)
    assert rows.time_s[0] < min(time_s for time_s in looks_s if time_s > rows.time_s[0] - 0.01)


def test_a_shaking_camera_is_not_the_persons_motion():
    rows, _ = track([walking(300, 0)], 3, shake=lambda time_s: (round(9 * np.sin(9 * time_s)), 0))
    assert np.nanmax(np.abs(rows.shift)) < 3


@pytest.mark.parametrize(
    ("confidence", "speed", "tracked"), [(0.7, 0, False), (0.7, 1.5, True), (0.96, 0, True)]
)
def test_a_doubtful_detection_must_move_to_start_a_track(confidence, speed, tracked):
    rows, _ = track([walking(50, speed, confidence=lambda time_s: confidence)], 2)
    assert bool(len(rows)) is tracked


def test_someone_who_leaves_is_not_kept():
    rows, _ = track([walking(500, 1.0)], 5)
    assert 0.7 < rows.time_s[-1] < 1.6


def test_the_fallen_stay_tracked_though_the_detector_never_sees_them_lie():
    faller = falling(2, up_s=9, confidence=lambda time_s: 0.99 * (not 2 < time_s < 9.5))
    (person,) = track([faller], 11)[0].by_track()
    lying = person.box[(person.time_s > 3) & (person.time_s < 9)]
    assert len(lying) >= 14
    np.testing.assert_allclose(lying, np.tile(faller.box(5), (len(lying), 1)), atol=15)
    np.testing.assert_allclose(person.box[-1], faller.box(11), atol=8)


def test_the_fallen_stay_where_they_are_when_someone_passes_in_front():
    faller = falling(1, confidence=lambda time_s: 0.99 * (time_s < 1))
    fallen, _ = track([faller, walking(-300, 0.6, feet_y=340, height=200, seed=2)], 8)[0].by_track()
    assert fallen.time_s[-1] > 7
    assert overlap(fallen.box[-1], np.array(faller.box(8))) > 0.5


def test_the_head_of_someone_who_lies_is_no_second_person():
    head = Actor(
        lambda time_s: [340, 262, 380, 298] if time_s > 2.6 else None, confidence=lambda time_s: 0.96
    )
    rows, _ = track([falling(2, confidence=lambda time_s: 0.99 * (time_s < 2)), head], 5)
    assert set(rows.track_id) == {1}


@pytest.mark.parametrize("speed", [0.5, 2.5])
def test_the_motion_around_someone_has_their_speed(speed):
    rows, _ = track([walking(590, -speed)], 1.6)
    across, down = rows.flow[5:, 2:6, 3:5].astype(float).mean(axis=(0, 1, 2))
    assert (across / speed, down / speed) == pytest.approx((-1, 0), abs=0.3)


def test_motion_in_which_nobody_is_found_gets_fewer_looks():
    _, looks_s = track([walking(0, 0.7, confidence=lambda time_s: 0)], 6)
    assert len(looks_s) >= 7
    assert np.diff(looks_s)[2:].min() > 0.7


def test_a_far_person_is_followed_through_a_fall():
    near = falling(2)
    faller = Actor(
        lambda time_s: [100 + 0.35 * edge for edge in near.box(time_s)], 1, lambda time_s: 0.99 * (time_s < 2)
    )
    (person,) = track([faller], 5)[0].by_track()
    assert person.time_s[-1] > 4.5
    assert overlap(person.box[-1], np.array(faller.box(5))) > 0.5
