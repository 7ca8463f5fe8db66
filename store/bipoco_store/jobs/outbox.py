"""The ended jobs that the operator's webhook has yet to hear of."""

from redis import Redis

from bipoco_store import keys
from bipoco_store.connection import due
from bipoco_store.jobs.job import Job
from bipoco_store.jobs.transaction import Transaction, transact

RETRY_DELAYS_S = (2, 5, 30, 300, 1800, 2 * 3600, 5 * 3600, 10 * 3600, 14 * 3600)

SERVED_S = 2 * 24 * 3600
"""How long messages wait for a gateway with the address to come back; longer than their retries take."""

START_S = 60
"""How long they wait for the first such gateway."""


class JobOutbox:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    def due(self) -> list[str]:
        """For a gateway that has the address. Asking keeps the others from discarding messages."""
        if self._redis.ttl(keys.OUTBOX_SERVED) < SERVED_S - 3600:
            self._redis.set(keys.OUTBOX_SERVED, 1, ex=SERVED_S)
        return due(self._redis, keys.OUTBOX)

    def discard_unserved(self) -> None:
        if not self._redis.exists(keys.OUTBOX_SERVED) and (job_ids := due(self._redis, keys.OUTBOX, START_S)):
            self._redis.zrem(keys.OUTBOX, *job_ids)
            self._redis.hdel(keys.OUTBOX_TRIES, *job_ids)

    def reserve(self, job_id: str, seconds: float) -> Job | None:
        """Put the delivery off for as long as a try can take, so others take over only if we die."""

        def change(transaction: Transaction) -> Job | None:
            due_at = transaction.watch(keys.OUTBOX).zscore(keys.OUTBOX, job_id)
            if due_at is None or due_at > transaction.now:
                return None
            transaction.write.zadd(keys.OUTBOX, {job_id: transaction.now + seconds})
            return transaction.get(job_id)

        return transact(self._redis, change)

    def record(self, job_id: str, *, delivered: bool) -> str:
        """Returns the outcome, as the metrics name it."""
        tries = int(self._redis.hget(keys.OUTBOX_TRIES, job_id) or 0)
        outcome = "delivered" if delivered else "retried" if tries < len(RETRY_DELAYS_S) else "dropped"

        def change(transaction: Transaction) -> None:
            transaction.count("webhooks", outcome)
            if outcome == "retried" and transaction.get(job_id):
                transaction.write.hset(keys.OUTBOX_TRIES, job_id, tries + 1)
                transaction.write.zadd(
                    keys.OUTBOX, {job_id: transaction.now + RETRY_DELAYS_S[tries]}, xx=True
                )
            else:
                transaction.write.hdel(keys.OUTBOX_TRIES, job_id)
                transaction.write.zrem(keys.OUTBOX, job_id)

        transact(self._redis, change)
        return outcome
