"""Jobs, results and events of known content, so that what the page shows can be checked exactly."""

import time
from dataclasses import replace

import numpy as np

from bipoco.results.reasons import Reason
from bipoco.results.tracks_file import TracksWriter
from bipoco_store.backend import Backend
from bipoco_store.jobs.job import ScoreJob
from bipoco_store.settings import ServiceSettings
from tests.cameras.made import live_event
from tests.exports.results import write_tracks
from tests.page.browser import wait_until


def backend_of(gateway):
    return Backend(ServiceSettings(data_dir=gateway.data_dir, redis_url=gateway.settings["REDIS_URL"]))


def claim(gateway, job_id):
    attempts = backend_of(gateway).attempts
    return attempts, attempts.claim(job_id)


def report(page, attempts, claimed, progress, element, text):
    """Keep a claimed job alive at this progress until the element shows the text."""
    wait_until(page, lambda: attempts.renew(claimed, progress) and text in element.inner_text())


def finish(gateway, job_id, result, tracks=None, centre=(320, 180), **track_options):
    """End a queued job as a worker would."""
    backend, path = backend_of(gateway), gateway.data_dir / "known-tracks"
    job = backend.attempts.claim(job_id)
    if tracks is None:
        write_tracks(path, result, np.array(centre), **track_options)
    else:
        with TracksWriter(path) as writer:
            writer.write(tracks)
    backend.files.put(job.output_key, path)
    backend.attempts.succeed(job, result)
    return job_id


def finish_with(gateway, upload, result, name="clip.mp4", camera=None, **track_options):
    query = {"name": name} | ({"camera": camera} if camera else {})
    return finish(gateway, gateway.upload(upload, **query)["id"], result, **track_options)


def queue_many(gateway, count, prefix="queued"):
    """Jobs without files, which is far quicker than uploading."""
    jobs = backend_of(gateway).jobs
    for number in range(count):
        job = ScoreJob(owner=gateway.owner, name=f"{prefix}-{number}")
        jobs.announce_files(job)
        jobs.submit(job, 10_000)


def happen(gateway, kind, camera, ago_s=0, at=None, reason=Reason.UNKNOWN, **fields):
    """Store an event as a camera's watcher would. It has no pictures."""
    backend = backend_of(gateway)
    backend.cameras.ensure(gateway.owner, camera)
    event = live_event(kind, camera, at or time.time() - ago_s, owner=gateway.owner, **fields)
    event.parts[0].event = replace(event.parts[0].event, reason_code=reason)
    backend.events.save_live(event, is_new=True)
    return event


def an_hour_of_scores(fps=25):
    """Restless normal scores, a dozen events, and stretches with nobody in view."""
    random = np.random.default_rng(0)
    count = 3600 * fps
    scores = 0.15 + 1.5 * np.abs(np.convolve(random.normal(0, 0.3, count), np.hanning(75) / 37, "same"))
    for start in random.integers(0, count, 25):
        scores[start : start + random.integers(5 * fps, 90 * fps)] = np.nan
    for start in random.integers(0, count - 100, 12):
        scores[start : start + 100] = 0.2 + np.hanning(100) * random.uniform(0.35, 0.78)
    return scores
