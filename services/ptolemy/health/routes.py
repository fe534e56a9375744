"""`GET /health`, for monitors. It needs no token. Pods use the shallow `/livez` and `/readyz` instead."""

from fastapi import APIRouter, Response

from ptolemy.health.report import Health, Report


def router(health: Health) -> APIRouter:
    routes = APIRouter(tags=["health"])

    @routes.get("/health", response_model_exclude_none=True, responses={503: {"model": Report}})
    async def deep_health(response: Response) -> Report:
        """Check every part. The reply is 503 when a required one is down."""
        report = await health.report()
        response.status_code = 503 if report.status == "unhealthy" else 200
        response.headers["Cache-Control"] = "no-store"
        return report

    return routes
