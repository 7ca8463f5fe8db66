"""Which workers have their models loaded and are alive."""

import socket

from pydantic import Field
from redis import Redis
from redis.utils import str_if_bytes

from bipoco_store import keys
from bipoco_store.record import Record, new_id


class WarmWorker(Record):
    id: str = Field(default_factory=new_id)
    host: str = Field(default_factory=socket.gethostname)
    device: str


def announce(redis: Redis, worker: WarmWorker, lease_s: float) -> None:
    with redis.pipeline() as pipeline:
        pipeline.set(keys.worker(worker.id), worker.model_dump_json(), px=round(lease_s * 1000))
        pipeline.sadd(keys.WORKERS, worker.id)
        pipeline.execute()


def withdraw(redis: Redis, worker: WarmWorker) -> None:
    redis.delete(keys.worker(worker.id))


def warm_workers(redis: Redis) -> list[WarmWorker]:
    workers = []
    for worker_id in redis.smembers(keys.WORKERS):
        if stored := redis.get(keys.worker(str_if_bytes(worker_id))):
            workers.append(WarmWorker.load(stored))
        else:
            redis.srem(keys.WORKERS, worker_id)
    return workers
