"""What `bipoco doctor` looks at. It downloads nothing and starts nothing."""

import os
import shutil
from collections.abc import Iterator
from typing import Literal, NamedTuple

from redis import Redis, RedisError, ResponseError

from bipoco.errors import BipocoError
from bipoco.networks.cpus import thread_count
from bipoco.networks.model_store import model_files
from bipoco.networks.sessions import choose_device, cuda_problem
from bipoco.settings import Device, ModelSettings
from bipoco_store.connection import connect, refuse_cluster
from bipoco_store.files import open_file_store
from bipoco_store.presence import warm_workers
from bipoco_store.processes.local_redis import DURABLE_CONFIG, find_redis_server
from bipoco_store.settings import ServiceSettings


class Finding(NamedTuple):
    verdict: Literal["ok", "note", "problem"]
    subject: str
    detail: str


def examine() -> Iterator[Finding]:
    settings = ServiceSettings()
    checks = {"models": _models(ModelSettings()), "redis": _redis(settings), "files": _files(settings)}
    for subject, findings in checks.items():
        try:
            yield from findings
        except (BipocoError, RedisError, OSError) as error:
            yield Finding("problem", subject, str(error))


def _models(settings: ModelSettings) -> Iterator[Finding]:
    device = choose_device(settings.device)
    why = (
        f"; not cuda, because {cuda_problem()}"
        if (settings.device, device) == (Device.AUTO, Device.CPU)
        else ""
    )
    yield Finding("ok", "device", f"{device}, {thread_count(settings)} threads{why}")
    for network, path in model_files(settings).items():
        if path.exists():
            yield Finding("ok", "models", str(path))
        else:
            yield Finding("note", "models", f"{network} is fetched on first use, or by `bipoco models pull`")
    if not settings.predictor:
        yield Finding("ok", "predictor", "the shipped one")
    for name in ("detector", "pose", "predictor"):
        if (own := getattr(settings, name)) and own.is_file():
            yield Finding("ok", name, str(own))
        elif own:
            yield Finding("problem", name, f"BIPOCO_{name.upper()} names {own}, which is missing")


def _redis(settings: ServiceSettings) -> Iterator[Finding]:
    try:
        redis = connect(settings)
        version = redis.info("server")["redis_version"]
    except (BipocoError, RedisError):
        if settings.redis_url:
            raise
        yield Finding("ok", "redis", f"not running; `bipoco serve` will start {find_redis_server()}")
        return
    refuse_cluster(redis)
    yield Finding("ok", "redis", f"version {version} answers")
    yield from _durability(redis)
    workers = [f"{worker.host} ({worker.device})" for worker in warm_workers(redis)]
    yield Finding("ok" if workers else "note", "workers", ", ".join(workers) or "none has its models loaded")


def _durability(redis: Redis) -> Iterator[Finding]:
    for name, wanted in DURABLE_CONFIG.items():
        try:
            actual = redis.config_get(name)[name]
        except ResponseError:
            yield Finding("note", "redis", f"hides its settings; make sure of `{name} {wanted}`")
            continue
        if actual != wanted:
            yield Finding("problem", "redis", f"can lose jobs with `{name} {actual}`; set it to {wanted}")


def _files(settings: ServiceSettings) -> Iterator[Finding]:
    if settings.s3_url:
        open_file_store(settings).check()
        yield Finding("ok", "files", settings.s3_url)
    nearest = next(folder for folder in (settings.data_dir, *settings.data_dir.parents) if folder.exists())
    free_bytes = shutil.disk_usage(nearest).free
    if not os.access(nearest, os.W_OK):
        yield Finding("problem", "files", f"{settings.data_dir} can't be written to")
    else:
        detail = f"{settings.data_dir}, {free_bytes / 1e9:.1f} GB free"
        yield Finding("ok" if free_bytes > settings.min_free_bytes else "problem", "files", detail)
