"""Tell the operator's address of each job that ends, as Standard Webhooks describes."""

import base64
import hmac
import json
import logging
import time

import httpx

from bipoco_service.context import Gateway
from bipoco_service.schemas import JobView
from bipoco_service.upkeep.removal import due
from bipoco_store import keys
from bipoco_store.jobs.job import Job
from bipoco_store.jobs.transaction import Transaction, transact

log = logging.getLogger(__name__)

TIMEOUT_S = 10
RETRY_DELAYS_S = (2, 5, 30, 300, 1800, 2 * 3600, 5 * 3600, 10 * 3600, 14 * 3600)


def sign(key: bytes, message_id: str, timestamp: int, body: bytes) -> str:
    signature = hmac.digest(key, f"{message_id}.{timestamp}.".encode() + body, "sha256")
    return f"v1,{base64.b64encode(signature).decode()}"


def deliver_webhooks(gateway: Gateway) -> None:
    for job_id in due(gateway, keys.OUTBOX):
        if gateway.settings.webhook_url is None:
            gateway.redis.zrem(keys.OUTBOX, job_id)
        elif job := _reserve(gateway, job_id):
            _record(gateway, job, _post(gateway, job))


def _reserve(gateway: Gateway, job_id: str) -> Job | None:
    """Put the delivery off for as long as a try can take, so another gateway takes over only if we die."""

    def change(transaction: Transaction) -> Job | None:
        due_at = transaction.watch(keys.OUTBOX).zscore(keys.OUTBOX, job_id)
        if due_at is None or due_at > transaction.now:
            return None
        job = transaction.get(job_id)
        transaction.write.zadd(keys.OUTBOX, {job_id: transaction.now + 2 * TIMEOUT_S})
        return job

    return transact(gateway.redis, change)


def _post(gateway: Gateway, job: Job) -> str | None:
    """What went wrong, if anything."""
    data = JobView.of(job).model_dump(mode="json") | {"owner": job.owner}
    body = json.dumps({"type": f"job.{job.status}", "timestamp": data["finished_at"], "data": data}).encode()
    message_id, timestamp = f"msg_{job.id}", int(time.time())
    headers = {
        "content-type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": str(timestamp),
        "webhook-signature": sign(gateway.settings.webhook_key, message_id, timestamp, body),
    }
    url = str(gateway.settings.webhook_url)
    try:
        with httpx.stream("POST", url, content=body, headers=headers, timeout=TIMEOUT_S) as response:
            return None if response.is_success else f"status {response.status_code}"
    except httpx.HTTPError as error:
        return type(error).__name__


def _record(gateway: Gateway, job: Job, failure: str | None) -> None:
    tries = int(gateway.redis.hget(keys.OUTBOX_TRIES, job.id) or 0)
    outcome = "delivered" if failure is None else "retried" if tries < len(RETRY_DELAYS_S) else "dropped"

    def change(transaction: Transaction) -> None:
        transaction.count("webhooks", outcome)
        if outcome == "retried":
            transaction.write.hset(keys.OUTBOX_TRIES, job.id, tries + 1)
            transaction.write.zadd(keys.OUTBOX, {job.id: transaction.now + RETRY_DELAYS_S[tries]}, xx=True)
        else:
            transaction.write.hdel(keys.OUTBOX_TRIES, job.id)
            transaction.write.zrem(keys.OUTBOX, job.id)

    transact(gateway.redis, change)
    if failure:
        log.warning("A webhook failed", extra={"job_id": job.id, "cause": failure, "outcome": outcome})
