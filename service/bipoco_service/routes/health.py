"""For load balancers and Prometheus."""

from fastapi import APIRouter, HTTPException, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from pydantic import BaseModel

from bipoco_service.context import TheCaller, TheGateway
from bipoco_service.downloads import answers_with
from bipoco_service.metrics import ServiceMetrics
from bipoco_store.presence import warm_workers

router = APIRouter(tags=["Health"])
metrics_router = APIRouter(tags=["Health"])


class Health(BaseModel):
    status: str


class Readiness(Health):
    workers: int


@router.get("/healthz")
async def check_alive() -> Health:
    return Health(status="ok")


@router.get("/readyz")
def check_ready(gateway: TheGateway) -> Readiness:
    """200 when Redis, the file store and a worker with its models loaded are there; else 503."""
    if not (workers := warm_workers(gateway.redis)):
        raise HTTPException(503, "No worker has its models loaded yet. Uploads wait in the queue.")
    gateway.files.check()
    return Readiness(status="ready", workers=len(workers))


@metrics_router.get("/metrics", **answers_with("text/plain"))
def get_metrics(caller: TheCaller) -> Response:
    """For the whole installation, but of cameras only the caller's own."""
    return Response(
        generate_latest(ServiceMetrics(caller.gateway, caller.owner)), media_type=CONTENT_TYPE_PLAIN_0_0_4
    )
