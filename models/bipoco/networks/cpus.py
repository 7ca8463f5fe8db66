"""How many threads are worth running."""

import math
import os
from pathlib import Path

from bipoco.settings import Device, ModelSettings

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


def scoring_processes(settings: ModelSettings, device: Device) -> int:
    """How many processes, each decoding and tracking one clip, keep an inference process busy."""
    cores = thread_count(settings)
    if device is Device.CUDA:
        return max(cores - 2, 1)
    return min(cores, max(cores // 2, 2))  # the networks themselves need most of the cores
