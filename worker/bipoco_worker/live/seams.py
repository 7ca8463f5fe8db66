"""Look for falls across the seam between two of a camera's uploads."""

from functools import cache

import numpy as np

from bipoco.parts.segments import Half, falls_over_seam
from bipoco.profiles import Profile
from bipoco.results.kinds import Kind
from bipoco.scoring.scorer import Scorer
from bipoco.settings import ModelSettings
from bipoco_store.backend import Backend
from bipoco_store.events.edges import edges
from bipoco_store.events.event import Part
from bipoco_store.events.uploads import part_of
from bipoco_store.jobs.job import ScoreJob


@cache
def _scorer() -> Scorer:
    return Scorer(ModelSettings())


def find_falls(backend: Backend, job_ids: tuple[str, str]) -> list[list[Part]]:
    earlier, later = map(backend.jobs.get_scoring, job_ids)
    if not (earlier and later and earlier.observations_key and later.observations_key):
        return []
    lasting_since_s = [
        part.event.start_s
        for event in backend.events.of_job(earlier.id)
        for part in event.parts
        if event.kind is Kind.FALL
        and part.recording
        and part.recording.job == earlier.id
        and "end" in edges(part)
    ]
    document = later.profile and backend.profiles.document(later.profile)
    with (
        backend.files.open(earlier.observations_key) as before,
        backend.files.open(later.observations_key) as after,
    ):
        falls = falls_over_seam(
            _scorer(),
            before,
            after,
            since_s=min(lasting_since_s, default=np.inf),
            profile=Profile.from_json(document) if document else None,
            rules=later.rules,
        )
    return [_parts((earlier, later), halves) for halves in falls]


def _parts(jobs: tuple[ScoreJob, ScoreJob], halves: tuple[Half | None, Half]) -> list[Part]:
    return [part_of(job, *half) for job, half in zip(jobs, halves, strict=True) if half]
