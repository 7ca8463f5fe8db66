import numpy as np
import pytest

from bipoco_store import keys
from bipoco_store.jobs.scores import pack_frames
from tests.service.faulty_worker import result_with
from tests.store.jobs import finish


def varied_result(count):
    scores = np.random.default_rng(count).random(count)
    return result_with(np.where(scores < 0.2, np.nan, scores))


@pytest.mark.parametrize("archived", [False, True], ids=["in-redis", "in-the-file-store"])
@pytest.mark.parametrize("count", [1, 40])
def test_scores_read_the_same_wherever_they_are_kept(backend, count, archived):
    result = varied_result(count)
    job = finish(backend, result)
    backend.scores.archive(0 if archived else 2**20)

    assert backend.redis.exists(keys.frames(job.id)) != archived
    assert backend.scores.result(job).to_dict() == result.to_dict()
    for start, limit in [(0, 1), (0, 100), (7, 5), (39, 2), (40, 1), (70, 10)]:
        page = backend.scores.frames(job, start, limit)
        assert page.to_dicts(start) == result.frames.to_dicts()[start : start + limit]


def test_redis_keeps_only_the_newest_scores_that_fit(backend):
    result = varied_result(100)
    jobs = [finish(backend, result) for _ in range(5)]
    backend.scores.archive(2 * len(pack_frames(result.frames)) + 1)
    assert [backend.redis.exists(keys.frames(job.id)) for job in jobs] == [0, 0, 0, 1, 1]


def test_a_delete_while_the_scores_are_being_moved_leaves_nothing(backend, monkeypatch):
    job, put = finish(backend, varied_result(10)), backend.files.put

    def delete_and_put(*arguments):
        backend.trash.remove_early(backend.jobs.delete(job.id))
        put(*arguments)

    monkeypatch.setattr(backend.files, "put", delete_and_put)
    backend.scores.archive(0)
    backend.trash.sweep()

    assert not backend.files.path(job.id).exists()
    assert backend.scores.result(job) is None
