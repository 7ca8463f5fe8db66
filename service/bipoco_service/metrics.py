"""Prometheus metrics, read from Redis, so that any gateway reports for all workers."""

import shutil
from collections import Counter
from collections.abc import Iterator, Mapping

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from bipoco_store.backend import Backend
from bipoco_store.cameras.status import State
from bipoco_store.jobs import statistics
from bipoco_store.jobs.job import JobKind, Lane, Status
from bipoco_store.presence import warm_workers

_STORED: dict[str, tuple[type[CounterMetricFamily | GaugeMetricFamily], str, str, list[str]]] = {
    "ended": (CounterMetricFamily, "jobs_ended", "Jobs that have ended.", ["kind", "status"]),
    "failed_tries": (CounterMetricFamily, "failed_tries", "Tries that crashed or hung.", ["kind"]),
    "frames": (CounterMetricFamily, "frames", "Frames scored.", ["device"]),
    "seconds": (CounterMetricFamily, "scoring_seconds", "Time spent scoring them.", ["device"]),
    "speed": (GaugeMetricFamily, "frames_per_second", "Speed of the last job.", ["device"]),
    "webhooks": (CounterMetricFamily, "webhooks", "Webhook deliveries.", ["outcome"]),
    "alerts": (CounterMetricFamily, "alerts", "Tries to deliver an alert.", ["channel", "outcome"]),
}

# Present from the start, so that an alert on their increase sees the first failure.
_ZEROS = {
    f"ended:{JobKind.SCORE}:{Status.SUCCEEDED}": 0.0,
    f"ended:{JobKind.SCORE}:{Status.FAILED}": 0.0,
    f"failed_tries:{JobKind.SCORE}": 0.0,
}


class ServiceMetrics(Collector):
    def __init__(self, backend: Backend, owner: str) -> None:
        """Only this owner's cameras are named."""
        self._backend, self._owner = backend, owner

    def collect(self) -> Iterator[Metric]:
        redis = self._backend.redis
        depths: dict[str, float] = {lane: statistics.queue_depth(redis, lane) for lane in Lane}
        yield _gauge("queue_depth", "Jobs waiting.", "lane", depths)
        ages: dict[str, float] = {lane: statistics.queue_age_s(redis, lane) for lane in Lane}
        yield _gauge("queue_age_seconds", "Age of the oldest waiting job.", "lane", ages)
        devices = Counter(worker.device for worker in warm_workers(redis))
        yield _gauge(
            "workers", "Workers with their models loaded.", "device", {"cpu": 0, "cuda": 0, **devices}
        )
        yield GaugeMetricFamily(
            "bipoco_jobs_running", "Jobs that a worker holds.", statistics.running_count(redis)
        )

        yield GaugeMetricFamily(
            "bipoco_disk_free_bytes",
            "In this gateway's data folder.",
            shutil.disk_usage(self._backend.settings.data_dir).free,
        )
        yield from self._cameras()

        stored = _ZEROS | statistics.counters(redis)
        for prefix, (family, name, meaning, labels) in _STORED.items():
            metric = family(f"bipoco_{name}", meaning, labels=labels)
            for field, value in sorted(stored.items()):
                if field.startswith(f"{prefix}:"):
                    metric.add_metric(field.split(":")[1:], value)
            yield metric

    def _cameras(self) -> list[Metric]:
        owner, labels = self._owner, ["owner", "camera"]
        states = GaugeMetricFamily(
            "bipoco_camera_state", "1 for the camera's state.", labels=[*labels, "state"]
        )
        rates = GaugeMetricFamily("bipoco_camera_fps", "Frames scored a second.", labels=labels)
        lags = GaugeMetricFamily(
            "bipoco_camera_lag_seconds", "From a frame's arrival to its score.", labels=labels
        )
        for camera in self._backend.cameras.of_owner(owner):
            status = self._backend.cameras.status(camera)
            for state in State:
                states.add_metric([owner, camera.name, state], int(state is status.state))
            if camera.settings.url:
                rates.add_metric([owner, camera.name], status.fps or 0)
            if status.lag_s is not None:
                lags.add_metric([owner, camera.name], status.lag_s)
        return [states, rates, lags]


def _gauge(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    metric = GaugeMetricFamily(f"bipoco_{name}", meaning, labels=[label])
    for label_value, value in values.items():
        metric.add_metric([label_value], value)
    return metric
