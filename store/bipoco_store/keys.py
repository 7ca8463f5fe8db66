"""The names of everything in Redis."""

RUNNING = "bipoco:running"
"""Set of the ids of running jobs."""

ENDED = "bipoco:ended"
"""Job ids by the time they ended, for the retention of results."""

VIDEOS = "bipoco:videos"
"""Ids of ended jobs that still have their video, by the time they ended."""

TRASH = "bipoco:litter"
"""Folders of the file store that no job owns, by the time to remove them."""

UNERASED = "bipoco:unerased"
"""Set of marks, one for each deletion that Redis's append-only file may still hold."""

RECENT_SCORES = "bipoco:recent-scores"
"""Ids of the jobs whose scores are still in Redis, by the time they ended."""

LAYOUT = "bipoco:layout"
"""The version of these keys. Release 0.1.0, which wrote none, has version 1."""

REDIS_DISK_FULL = "bipoco:redis-disk-full"
"""Exists while the Redis of `bipoco serve` has no room to rewrite its log."""

COUNTERS = "bipoco:counters"
WORKERS = "bipoco:workers"


def job(job_id: str) -> str:
    return f"bipoco:job:{job_id}"


def frames(job_id: str) -> str:
    return f"bipoco:frames:{job_id}"


def unqueued_parts(job_id: str) -> str:
    """List of the ranges of a long recording that have no job yet."""
    return f"bipoco:unqueued-parts:{job_id}"


def part_scores(job_id: str) -> str:
    """Hash of the scores of finished parts, by their number, until they are joined."""
    return f"bipoco:part-scores:{job_id}"


def queued_parts(owner: str) -> str:
    return f"bipoco:queued-parts:{owner}"


def children(job_id: str) -> str:
    return f"bipoco:children:{job_id}"


def scorings(upload_id: str) -> str:
    """Ids of the jobs of an upload that was scored again. The last one's events are in the list."""
    return f"bipoco:scorings:{upload_id}"


def lease(attempt_id: str) -> str:
    """Holds the attempt's progress, and expires when its worker falls silent."""
    return f"bipoco:lease:{attempt_id}"


def listing(owner: str, order: str) -> str:
    return f"bipoco:listing:{owner}:{order}"


def catalogue(owner: str) -> str:
    """Set with a short line for each job, to search in."""
    return f"bipoco:catalogue:{owner}"


def signed_out(cookie_digest: str) -> str:
    return f"bipoco:signed-out:{cookie_digest}"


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


def audit(owner: str) -> str:
    return f"bipoco:audit:{owner}"


def recent_view(owner: str, person: str, subject_id: str | None) -> str:
    return f"bipoco:viewed:{owner}:{person}:{subject_id}"


def outages(owner: str) -> str:
    """The stretches in which a camera was not watched, by their end."""
    return f"bipoco:outages:{owner}"


def low_disk(disk: str) -> str:
    """Exists while its lack of space has been announced."""
    return f"bipoco:low-disk:{disk}"
