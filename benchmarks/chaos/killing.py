"""Send SIGKILL to one part after another, and know afterwards which jobs that hit."""

import json
import os
import random
import signal
import threading
import time
from collections import Counter
from contextlib import suppress

PROCESSES = {
    "scoring process": "bipoco_worker scoring",
    "inference process": "bipoco_worker.inference",
    "camera watcher": "bipoco_worker.live",
}
WEIGHTS = {"worker": 3, "gateway": 3, "redis": 3, "everything": 1} | dict.fromkeys(PROCESSES, 2)


class Killer:
    def __init__(self, cluster, seed, mean_pause_s):
        self.kills = Counter()
        self._cluster, self._random, self._mean_pause_s = cluster, random.Random(seed), mean_pause_s
        self._calm = threading.Event()
        self._thread = threading.Thread(target=self._run)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *exception):
        self._calm.set()
        self._thread.join()

    def interrupted(self):
        """How often each job or part was in a process's hands when that died, by the workers' logs."""
        unfinished = Counter()
        for worker in self._cluster.workers:
            for entry in (json.loads(line) for line in worker.log.splitlines() if '"attempt"' in line):
                if entry["message"] == "Job started":
                    unfinished[entry["job_id"]] += 1
                elif entry["logger"].endswith("runner"):
                    unfinished[entry["job_id"]] -= 1
        return +unfinished

    def _run(self):
        while not self._calm.wait(self._random.uniform(0.5, 1.5) * self._mean_pause_s):
            [victim] = self._random.choices(list(WEIGHTS), list(WEIGHTS.values()))
            self._kill(victim, self._random.choice(self._cluster.workers))
            self.kills[victim] += 1

    def _kill(self, victim, worker):
        cluster = self._cluster
        if victim in PROCESSES:
            with suppress(ProcessLookupError):
                os.kill(worker.child(PROCESSES[victim]), signal.SIGKILL)
            return
        programs = {
            "worker": [worker],
            "gateway": [cluster.gateway.program],
            "redis": [cluster.redis],
            "everything": [cluster.redis, cluster.gateway.program, *cluster.workers],
        }[victim]
        for program in programs:
            program.kill()
        time.sleep(self._random.uniform(0, 1))
        for program in programs:
            program.start()
