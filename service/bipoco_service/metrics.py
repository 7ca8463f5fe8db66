"""Prometheus metrics, read from Redis, so that any gateway reports for all workers."""

from collections import Counter
from collections.abc import Iterator, Mapping

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from bipoco_store.backend import Backend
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
    def __init__(self, backend: Backend) -> None:
        self._backend = backend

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

        stored = _ZEROS | statistics.counters(redis)
        for prefix, (family, name, meaning, labels) in _STORED.items():
            metric = family(f"bipoco_{name}", meaning, labels=labels)
            for field, value in sorted(stored.items()):
                if field.startswith(f"{prefix}:"):
                    metric.add_metric(field.split(":")[1:], value)
            yield metric


def _gauge(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    metric = GaugeMetricFamily(f"bipoco_{name}", meaning, labels=[label])
    for label_value, value in values.items():
        metric.add_metric([label_value], value)
    return metric
