"""Score a camera's upload again, as the continuation of the one before it."""

from contextlib import ExitStack, suppress
from functools import cache

from bipoco.errors import InputError
from bipoco.parts.segments import Continued, score_after
from bipoco.profiles import Profile
from bipoco.results.carryover import Carryover
from bipoco.results.kinds import Kind
from bipoco.scoring.scorer import Scorer
from bipoco.settings import ModelSettings
from bipoco_store.backend import Backend
from bipoco_store.events.event import Part
from bipoco_store.events.seams import Seam, finish_seam
from bipoco_store.events.uploads import parts_of
from bipoco_store.jobs.job import ScoreJob


@cache
def _scorer() -> Scorer:
    return Scorer(ModelSettings())


def score_seam(backend: Backend, seam: Seam, carried: Carryover) -> None:
    earlier, later = map(backend.jobs.get_scoring, seam)
    parts: list[tuple[Part, str | None]] = []
    if later and (found := _score(backend, earlier, later, carried)):
        continued = dict(found.continued)
        for part in parts_of(later, found.frames):
            if part.event.kind is Kind.FALL:
                parts.append((part, continued.pop(part.event.track_ids[0], None)))
            elif part.event.zone:
                parts.append((part, None))
        finish_seam(backend.redis, seam, carried, parts, found.carryover)
    else:
        finish_seam(backend.redis, seam, carried, [], None)


def _score(
    backend: Backend, earlier: ScoreJob | None, later: ScoreJob, carried: Carryover
) -> Continued | None:
    document = later.profile and backend.profiles.document(later.profile)
    # A job was deleted meanwhile, or the profile doesn't fit.
    with suppress(FileNotFoundError, InputError), ExitStack() as files:
        before, after = (
            files.enter_context(backend.files.open(job.observations_key))
            if job and job.observations_key
            else None
            for job in (earlier, later)
        )
        profile = Profile.from_json(document) if document else None
        if after:
            return score_after(_scorer(), before, after, carried, profile=profile, rules=later.rules)
    return None
