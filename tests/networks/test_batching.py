import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from bipoco.networks.batching import BatchRunner


class Brightest:
    """A session that notes its batches, and holds the first until it is let go."""

    def __init__(self):
        self.shapes, self.go = [], threading.Event()

    def run(self, inputs):
        self.shapes.append(inputs["images"].shape[:2])
        assert self.go.wait(30)
        if (brightest := inputs["images"].max(axis=(1, 2, 3))).max() == 255:
            raise RuntimeError("too bright")
        return [brightest]


def images(*values, side=2):
    return [np.full((side, side, 3), value, np.uint8) for value in values]


@pytest.mark.parametrize(("count", "batches"), [(0, []), (1, [1]), (3, [4]), (5, [4, 1])])
def test_a_batch_is_padded_only_to_the_next_size(count, batches):
    session = Brightest()
    session.go.set()
    assert BatchRunner(session, (1, 2, 4)).run(images(*range(count))) == [(each,) for each in range(count)]
    assert [size for size, _ in session.shapes] == batches


def test_callers_share_batches_of_one_shape_and_each_gets_its_own_answers():
    session = Brightest()
    runner = BatchRunner(session, (1, 2, 4))
    with ThreadPoolExecutor(4) as callers:
        answers = []
        for each, waiting in [(images(1), 0), (images(2, 3), 2), (images(4, side=3), 3), (images(5), 4)]:
            answers.append(callers.submit(runner.run, each))
            while not session.shapes or len(runner._waiting) < waiting:
                time.sleep(0.01)
        session.go.set()
    assert [answer.result() for answer in answers] == [[(1,)], [(2,), (3,)], [(4,)], [(5,)]]
    assert session.shapes == [(1, 2), (4, 2), (1, 3)]


def test_an_error_reaches_the_caller_and_the_next_batch_runs():
    session = Brightest()
    session.go.set()
    runner = BatchRunner(session, (1, 2))
    with pytest.raises(RuntimeError, match="too bright"):
        runner.run(images(1, 255))
    assert runner.run(images(7)) == [(7,)]
