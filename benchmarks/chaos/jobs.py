"""The uploads: generated short clips, and now and then a long one of real people."""

import time
from collections import Counter

from prometheus_client.parser import text_string_to_metric_families

from bipoco_store.settings import MAX_TRIES
from tests.service.harness import ENDED, eventually
from tests.video.clips import moving_square, write_clip

FRAME_COUNTS = range(5, 15)
BACKLOG = 12
"""Uploads wait for the queue to shorten, so that they too go on for the whole run."""

STUCK_AFTER_S = 180


def answer(api, address, **query):
    """Waits for the gateway and Redis to be there."""
    return eventually(lambda: (response := api.client.get(address, params=query)).is_success and response)


def listed(api, things, **query):
    found, page = [], {"next": ""}
    while page["next"] is not None:
        cursor = {"cursor": page["next"]} if page["next"] else {}
        page = answer(api, f"/v1/{things}", limit=200, **cursor, **query).json()
        found += page[things]
    return found


def metric_total(api, name, **labels):
    families = text_string_to_metric_families(answer(api, "/metrics").text)
    samples = [sample for family in families for sample in family.samples if sample.name == name]
    return int(sum(sample.value for sample in samples if labels.items() <= sample.labels.items()))


def settle(api, receiver):
    """Wait until every job has ended and been announced, or none has moved for a long time."""
    left, changed_at = None, time.monotonic()
    while left != [] and time.monotonic() - changed_at < STUCK_AFTER_S:
        time.sleep(1)
        announced = {job["id"] for job in receiver.data("job.")}
        now_left = [(job["id"], job["parts"]) for job in listed(api, "jobs") if job["id"] not in announced]
        if now_left != left:
            left, changed_at = now_left, time.monotonic()


class Uploads:
    def __init__(self, api, folder, long_clip, long_every):
        self._api, self._long_clip, self._long_every = api, long_clip, long_every
        self._short = [write_clip(folder / f"{count}.mp4", moving_square(count)) for count in FRAME_COUNTS]
        # What each clip gives while nothing is killed.
        self._calm = {clip: api.score(clip) for clip in [*self._short, long_clip]}
        self._accepted = {}

    def send(self, count):
        """A failed upload is sent again, as a client would."""
        for number in range(count):
            is_long = number % self._long_every == 0
            clip = self._long_clip if is_long else self._short[number % len(self._short)]

            def upload(number=number, clip=clip):
                response = self._api.post_file(clip, {"Idempotency-Key": f"upload-{number}"})
                return response.status_code == 202 and response.json()["id"]

            self._accepted[eventually(upload)] = clip
            while metric_total(self._api, "bipoco_queue_depth") >= BACKLOG:
                time.sleep(0.5)

    def tally(self, receiver, interrupted):
        """What happened, and the faults."""
        api, calm_ids = self._api, {job["id"] for job in self._calm.values()}
        jobs = {job["id"]: job for job in listed(api, "jobs") if job["id"] not in calm_ids}
        ended = [job for job in jobs.values() if job["status"] in ENDED]
        succeeded = [job for job in ended if job["status"] == "succeeded"]
        failed = [job for job in ended if job["status"] != "succeeded"]
        killed_thrice = {job_id.split("-")[0] for job_id, count in interrupted.items() if count >= MAX_TRIES}
        endings = {(job["id"], job["status"], job["finished_at"]) for job in receiver.data("job.")}
        announced = {job_id for job_id, _, _ in endings}
        counted = metric_total(api, "bipoco_jobs_ended_total", kind="score") - len(calm_ids)
        seen = {
            "accepted": len(self._accepted),
            "in_parts": sum(job["parts"] is not None for job in jobs.values()),
            "succeeded": len(succeeded),
            "failed": Counter(job["error"] for job in failed),
            "jobs_and_parts_killed": interrupted.total(),
            "tries_counted": metric_total(api, "bipoco_failed_tries_total"),
        }
        return seen, {
            "lost": len(self._accepted.keys() - jobs.keys()),
            "doubled": len(jobs.keys() - self._accepted.keys())
            + max(counted - len(ended), len(endings) - len(announced)),
            "stuck": len(jobs) - len(ended),
            "failed_without_three_kills": sum(job["id"] not in killed_thrice for job in failed),
            "results_unlike_a_calm_run": sum(not self._is_as_when_calm(job) for job in succeeded),
            "job_webhooks_missed": len(jobs.keys() - announced),
        }

    def _is_as_when_calm(self, job):
        calm = self._calm[self._accepted[job["id"]]]
        return all(
            self._api.get(job["links"][part]) == self._api.get(calm["links"][part])
            for part in ("result", "tracks")
        )
