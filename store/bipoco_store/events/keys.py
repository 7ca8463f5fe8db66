"""The names of events' things in Redis."""

LIVE = "bipoco:events:live"
"""Ids of live cameras' events that have ended, by that time."""

WITH_MEDIA = "bipoco:events:with-media"
"""Those of them that still have their snapshot and clip."""

SEAMS = "bipoco:events:seams"
"""Pairs of job ids, by the time from which a worker may look for falls across them."""

STILL_DOWN = "bipoco:events:still-down"
"""Ids of unanswered falls, by when the person was last seen on the floor."""

ERASING = "bipoco:events:erasing"
"""Hash of the erasures that are under way, by their id."""

ANY = "*"


def event(event_id: str) -> str:
    return f"bipoco:event:{event_id}"


def listing(owner: str, camera_id: str, kind: str, verdict: str | None, muted: bool) -> str:
    """Positions of events. The camera and the kind may be ANY."""
    return f"bipoco:events:list:{owner}:{camera_id}:{kind}:{verdict or 'none'}:{int(muted)}"


def still_open(owner: str) -> str:
    return f"bipoco:events:open:{owner}"


def unanswered(owner: str) -> str:
    """Positions of the falls that nobody has answered, by how late they were announced."""
    return f"bipoco:events:unanswered:{owner}"


def report_rows(owner: str) -> str:
    """A short row for each event, by its start."""
    return f"bipoco:events:report:{owner}"


def of_job(job_id: str) -> str:
    return f"bipoco:events:of-job:{job_id}"


def at_edges(camera_id: str) -> str:
    """Events that touch the start or the end of an uploaded recording, by the time of that edge."""
    return f"bipoco:events:at-edges:{camera_id}"


def segments(camera_id: str, side: str) -> str:
    """Ids of the jobs with a time of recording, by that of their "start" or "end"."""
    return f"bipoco:events:segments:{camera_id}:{side}"


def changes(owner: str) -> str:
    return f"bipoco:events:changes:{owner}"


def lessons(camera_id: str) -> str:
    return f"bipoco:lessons:{camera_id}"


def muted_by(lesson_id: str) -> str:
    return f"bipoco:events:muted-by:{lesson_id}"
