"""Builds a service from its routers."""

from collections.abc import Callable, Iterable
from importlib.metadata import version
from typing import Any

from fastapi import APIRouter, FastAPI, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from ptolemy.errors import PtolemyError
from ptolemy.http import document, parameters, problems
from ptolemy.http.caller import Authenticate
from ptolemy.http.gate import Gate

_PUBLIC = frozenset(["/health", "/mcp/health", "/livez", "/readyz", "/metrics", "/openapi.json"])


class NotReady(PtolemyError):
    status, code = 503, "not_ready"


class _Service(FastAPI):
    def openapi(self) -> dict[str, Any]:
        whole = super().openapi()
        return whole if "securitySchemes" in whole.get("components", ()) else document.complete(whole, _PUBLIC)


def make_app(
    routers: Iterable[APIRouter], authenticate: Authenticate, is_ready: Callable[[], bool], public: Iterable[str] = ()
) -> FastAPI:
    app = _Service(
        title="Ptolemy",
        version=version("ptolemy-k8s"),
        docs_url=None,  # both viewers load their scripts from another host
        redoc_url=None,
        responses=document.FAILS,
    )
    problems.install(app)
    app.add_middleware(Gate, authenticate=authenticate, public=_PUBLIC.union(public))
    for router in routers:
        app.include_router(router, dependencies=parameters.checks(router))

    @app.get("/livez", include_in_schema=False)
    async def livez() -> dict[str, str]:
        return {"status": "ok"}

    @app.get("/readyz", include_in_schema=False)
    async def readyz() -> dict[str, str]:
        if not is_ready():
            raise NotReady("waiting for the database to be reachable and migrated")
        return {"status": "ok"}

    @app.get("/metrics", include_in_schema=False)
    async def metrics() -> Response:
        return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)

    return app
