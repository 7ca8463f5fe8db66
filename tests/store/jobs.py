"""Put jobs in the store as a gateway and a worker would."""

from rq import Queue
from rq.serializers import JSONSerializer

from bipoco_store.jobs.job import Lane, ScoreJob


def submit(backend, max_queue=100, **fields):
    job = ScoreJob(**{"owner": "owner", "name": "clip.mp4", **fields})
    backend.jobs.announce_files(job)
    return backend.jobs.submit(job, max_queue)


def finish(backend, result, **fields):
    claimed = backend.attempts.claim(submit(backend, **fields).id)
    assert backend.attempts.succeed(claimed, result)
    return backend.jobs.get(claimed.id)


def rq_queue(backend, lane=Lane.SCORING):
    return Queue(f"bipoco-{lane}", connection=backend.redis, serializer=JSONSerializer)


def queued_ids(backend, lane=Lane.SCORING):
    return rq_queue(backend, lane).get_job_ids()
