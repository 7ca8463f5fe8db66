"""The names of cameras' things in Redis."""

WATCHED = "bipoco:cameras:watched"
"""Hash from the id of each camera with an address to the revision of its settings."""

LEASES = "bipoco:cameras:leases"
"""Hash from camera id to watcher id. A lease holds for as long as its watcher is alive."""

WATCHERS = "bipoco:cameras:watchers"
"""Watcher ids, by the time at which each counts as dead."""

COSTS = "bipoco:cameras:costs"
"""Hash from camera id to the cores that watching it takes."""

SCORE_CHUNKS = "bipoco:cameras:score-chunks"
"""File keys of the chunks of scores that are still in Redis, by the time they end."""


def camera(camera_id: str) -> str:
    return f"bipoco:camera:{camera_id}"


def of_owner(owner: str) -> str:
    return f"bipoco:cameras:of:{owner}"


def status(camera_id: str) -> str:
    return f"bipoco:camera:{camera_id}:status"


def score_chunk(file_key: str) -> str:
    return f"bipoco:scores:{file_key}"


def still_requests(camera_id: str) -> str:
    """A channel."""
    return f"bipoco:camera:{camera_id}:still"


def carryover(camera_id: str) -> str:
    return f"bipoco:camera:{camera_id}:carryover"


def memory(camera_id: str) -> str:
    return f"bipoco:camera:{camera_id}:memory"
