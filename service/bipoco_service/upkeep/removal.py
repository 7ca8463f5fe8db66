"""Erase jobs, on request or by age."""

import logging

from bipoco_service.context import Gateway
from bipoco_store.erasure import erase_if_quick
from bipoco_store.events.rescoring import next_in_line, relist_events
from bipoco_store.jobs.transaction import Transaction, transact

log = logging.getLogger(__name__)

DAY_S = 24 * 3600


def erase_job(gateway: Gateway, job_id: str) -> None:
    _hand_events_back(gateway, job_id)
    gateway.trash.remove_early(gateway.jobs.delete(job_id))
    erase_if_quick(gateway.redis)
    log.info("Job deleted", extra={"job_id": job_id})


def apply_retention(gateway: Gateway) -> None:
    result_days, video_days = gateway.settings.result_retention_days, gateway.settings.video_retention_days
    if result_days:
        for job_id in gateway.jobs.ended_before(result_days * DAY_S):
            gateway.trash.remove_early(gateway.jobs.delete(job_id))
            log.info("Job expired", extra={"job_id": job_id})
    # A prototype outlives the results' period, but its examples don't.
    if days := min(filter(None, (result_days, video_days)), default=None):
        for job_id in gateway.jobs.with_video_before(days * DAY_S):
            gateway.trash.remove_early(gateway.jobs.expire_video(job_id))
            log.info("Video expired", extra={"job_id": job_id})


def _hand_events_back(gateway: Gateway, job_id: str) -> None:
    """Deleting an upload's latest scoring lists the one before it again, with the verdicts."""
    job = gateway.jobs.get_scoring(job_id)
    heir_id = job and next_in_line(gateway.redis, job)
    if not (
        heir_id and (heir := gateway.jobs.get_scoring(heir_id)) and (result := gateway.scores.result(heir))
    ):
        return

    def change(transaction: Transaction) -> None:
        if transaction.get(heir.id):
            relist_events(transaction, heir, result)

    transact(gateway.redis, change)
