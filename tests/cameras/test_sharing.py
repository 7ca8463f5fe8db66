"""Turns at the cores, with cameras whose work is a wait."""

import threading
import time
from types import SimpleNamespace

from bipoco_worker.live.sharing import Cores


def working(cores, usage):
    """A camera that takes one turn, and holds it until `done` is set."""
    camera = SimpleNamespace(share=cores.share(), began=threading.Event(), done=threading.Event())
    camera.share.usage_then = usage

    def work():
        for _ in camera.share.paced([SimpleNamespace(time_s=0.1)]):
            camera.began.set()
            camera.done.wait(60)

    camera.start = threading.Thread(target=work, daemon=True).start
    return camera


def test_a_quiet_camera_never_waits_and_crowded_ones_go_least_served_first():
    cores = Cores(1)
    first, most, least, quiet = (working(cores, usage) for usage in (0.9, 0.8, 0.6, 0.05))
    first.start()
    assert first.began.wait(60)
    for camera in (most, least, quiet):
        camera.start()
    assert quiet.began.wait(60)
    time.sleep(0.3)
    assert not most.began.is_set() and not least.began.is_set()
    first.done.set()
    assert least.began.wait(60) and not most.began.is_set()
    least.done.set()
    assert most.began.wait(60)
    most.done.set()
    quiet.done.set()


def test_a_camera_that_waits_for_its_next_frame_holds_no_core():
    cores, arrived, took_first = Cores(1), threading.Event(), threading.Event()
    idle, other = working(cores, 0.6).share, working(cores, 0.9)

    def frames():
        yield SimpleNamespace(time_s=0.1)
        took_first.set()
        idle.end_turn()
        arrived.wait(60)

    threading.Thread(target=list, args=[idle.paced(frames())], daemon=True).start()
    assert took_first.wait(60)
    other.start()
    assert other.began.wait(30)
    other.done.set()
    arrived.set()


def test_a_camera_whose_jumps_made_it_costly_does_not_let_the_other_crowded_ones_skip_their_turns():
    cores = Cores(1)
    first, second, starved = (working(cores, 0.6) for _ in range(3))
    for camera, demand in ((first, 0.9), (second, 0.9), (starved, 5)):
        camera.share.note(worked_s=demand, step_s=1)
    first.start()
    assert first.began.wait(60)
    second.start()
    assert not second.began.wait(0.3)
    first.done.set()
    assert second.began.wait(60)
    second.done.set()
