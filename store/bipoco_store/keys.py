"""The names of everything in Redis."""

RUNNING = "bipoco:running"
"""Set of the ids of running jobs."""

ENDED = "bipoco:ended"
"""Job ids by the time they ended, for the retention of results."""

VIDEOS = "bipoco:videos"
"""Ids of ended jobs that still have their video, by the time they ended."""

LITTER = "bipoco:litter"
"""Folders of the file store that no job owns, by the time to remove them."""

UNERASED = "bipoco:unerased"
"""Set of marks, one for each deletion that Redis's append-only file may still hold."""

OUTBOX = "bipoco:outbox"
"""Ids of ended jobs, by the time of their next webhook delivery."""

OUTBOX_TRIES = "bipoco:outbox:tries"
COUNTERS = "bipoco:counters"
WORKERS = "bipoco:workers"


def job(job_id: str) -> str:
    return f"bipoco:job:{job_id}"


def frames(job_id: str) -> str:
    return f"bipoco:frames:{job_id}"


def children(job_id: str) -> str:
    return f"bipoco:children:{job_id}"


def lease(attempt_id: str) -> str:
    """Holds the attempt's progress, and expires when its worker falls silent."""
    return f"bipoco:lease:{attempt_id}"


def listing(owner: str, order: str) -> str:
    return f"bipoco:listing:{owner}:{order}"


def idempotency(owner: str, key_digest: str) -> str:
    return f"bipoco:idempotency:{owner}:{key_digest}"


def prototypes(owner: str) -> str:
    return f"bipoco:prototypes:{owner}"


def profiles(owner: str) -> str:
    return f"bipoco:profiles:{owner}"


def profile_document(profile_id: str) -> str:
    return f"bipoco:profile:{profile_id}"


def worker(worker_id: str) -> str:
    return f"bipoco:worker:{worker_id}"
