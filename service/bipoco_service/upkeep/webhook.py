"""Tell the operator's address of each job that ends, as Standard Webhooks describes."""

import base64
import hmac
import json
import logging
import time

import httpx

from bipoco_service.context import Gateway
from bipoco_service.schemas import JobView
from bipoco_store.jobs.job import Job

log = logging.getLogger(__name__)

TIMEOUT_S = 10


def sign(key: bytes, message_id: str, timestamp: int, body: bytes) -> str:
    signature = hmac.digest(key, f"{message_id}.{timestamp}.".encode() + body, "sha256")
    return f"v1,{base64.b64encode(signature).decode()}"


def post_signed(url: str, key: bytes, message_id: str, body: bytes) -> str | None:
    """What went wrong, if anything."""
    timestamp = int(time.time())
    headers = {
        "content-type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": str(timestamp),
        "webhook-signature": sign(key, message_id, timestamp, body),
    }
    try:
        with httpx.stream("POST", url, content=body, headers=headers, timeout=TIMEOUT_S) as response:
            return None if response.is_success else f"status {response.status_code}"
    except httpx.HTTPError as error:
        return type(error).__name__


def deliver_webhooks(gateway: Gateway) -> None:
    settings, outbox = gateway.settings, gateway.job_outbox
    if settings.webhook_url is None:
        outbox.discard_unserved()
        return
    for job_id in outbox.due():
        if job := outbox.reserve(job_id, 2 * TIMEOUT_S):
            failure = post_signed(
                str(settings.webhook_url), settings.webhook_key, f"msg_{job.id}", _message(job)
            )
            outcome = outbox.record(job.id, delivered=failure is None)
            if failure:
                log.warning(
                    "A webhook failed", extra={"job_id": job.id, "cause": failure, "outcome": outcome}
                )


def _message(job: Job) -> bytes:
    data = JobView.of(job).model_dump(mode="json") | {"owner": job.owner}
    return json.dumps({"type": f"job.{job.status}", "timestamp": data["finished_at"], "data": data}).encode()
