"""Finish jobs with results of known content, so that what the page shows can be checked exactly."""

import numpy as np

from bipoco_store.backend import Backend
from bipoco_store.settings import ServiceSettings
from tests.exports.results import write_tracks


def backend_of(gateway):
    return Backend(ServiceSettings(data_dir=gateway.data_dir, redis_url=gateway.settings["REDIS_URL"]))


def finish_with(gateway, upload, result, name="clip.mp4", centre=(320, 180), **track_options):
    """Upload a file to a gateway that has no worker, and end its job as a worker would."""
    backend = backend_of(gateway)
    job = backend.attempts.claim(gateway.upload(upload, name=name)["id"])
    tracks = write_tracks(gateway.data_dir / "known-tracks", result, np.array(centre), **track_options)
    backend.files.put(job.output_key, tracks)
    backend.attempts.succeed(job, result)
    return job.id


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
