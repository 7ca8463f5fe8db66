"""How many threads are worth running."""

import math
import os
from pathlib import Path

from bipoco.settings import ModelSettings

CGROUP_CPU_LIMIT = Path("/sys/fs/cgroup/cpu.max")


def thread_count(settings: ModelSettings, limit_file: Path = CGROUP_CPU_LIMIT) -> int:
    """A container sees all of its host's cores, but is throttled once it uses more than its quota."""
    if settings.threads:
        return settings.threads
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if limit_file.exists():
        quota, period = limit_file.read_text().split()
        if quota != "max":
            return min(cores, math.ceil(int(quota) / int(period)))
    return cores
