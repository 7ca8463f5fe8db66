"""Assemble the gateway."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from importlib.metadata import version

from fastapi import Depends, FastAPI, Security
from fastapi.security import HTTPBearer

from bipoco_service import page
from bipoco_service.access.guard import Guard
from bipoco_service.alerts import link_routes
from bipoco_service.alerts import routes as alerts
from bipoco_service.alerts.dispatch import alerts_running, configured_receivers
from bipoco_service.base_path import BasePath
from bipoco_service.body_limit import TooLargeAsProblem
from bipoco_service.cameras import routes as cameras
from bipoco_service.context import Gateway
from bipoco_service.events import routes as events
from bipoco_service.known_options import refuse_unknown_options
from bipoco_service.pacing import CountReads
from bipoco_service.problems import PROBLEM_RESPONSES, answer_errors_as_problems
from bipoco_service.report import routes as report
from bipoco_service.routes import audit, health, jobs, media, profiles, prototypes, results, session
from bipoco_service.settings import GatewaySettings
from bipoco_service.upkeep.chores import chores_running


def create_app(settings: GatewaySettings) -> FastAPI:
    gateway = Gateway(settings)
    receivers = configured_receivers(gateway)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        with chores_running(gateway), closing(gateway.isolation), alerts_running(receivers):
            yield

    app = FastAPI(
        title="BiPOCO",
        summary="Find where someone ran, fell or rode through in surveillance video.",
        version=version("bipoco"),
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
        dependencies=[Depends(refuse_unknown_options)],
        responses=PROBLEM_RESPONSES,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.gateway = gateway
    app.state.receivers = receivers
    # Only describes the key in OpenAPI. The guard checks it, before the body is read.
    key = (
        [Security(HTTPBearer(auto_error=False, scheme_name="ApiKey"))] if gateway.keyring.key_required else []
    )
    for routes in (jobs, results, media, cameras, events, alerts, report, audit, profiles, prototypes):
        app.include_router(routes.router, dependencies=key)
    app.include_router(health.metrics_router, dependencies=key)
    for router in (session.router, health.router, link_routes.router, page.router):
        app.include_router(router)
    answer_errors_as_problems(app, settings.data_dir)
    app.add_middleware(TooLargeAsProblem)
    app.add_middleware(CountReads, pacer=gateway.pacer)
    app.add_middleware(Guard, keyring=gateway.keyring, sign_outs=gateway.sign_outs)
    app.add_middleware(BasePath, public_path=(settings.public_url and settings.public_url.path) or "")
    return app
