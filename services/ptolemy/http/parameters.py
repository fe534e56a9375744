"""Refuses a query parameter that its route does not have. Ignored, a misspelt `project` would stand for all of them."""

from fastapi import APIRouter, Depends, Request, params
from fastapi.dependencies.utils import get_flat_params
from fastapi.routing import APIRoute

from ptolemy.errors import Invalid


def is_strict(path: str) -> bool:
    """Browsers, monitors and the clients of OpenAI and MCP add parameters of their own to the other paths."""
    return path.startswith(("/api/", "/brain/"))


def checks(router: APIRouter) -> list[params.Depends]:
    """The dependencies to include a router with."""
    known: dict[object, frozenset[str]] = {}

    async def refuse_unknown(request: Request) -> None:
        route: APIRoute = request.scope["route"]
        if route.endpoint not in known:
            known[route.endpoint] = _names(route)
        names = known[route.endpoint]
        if unknown := request.query_params.keys() - names:
            takes = ", ".join(sorted(names)) or "none"
            raise Invalid(f"there is no query parameter `{min(unknown)[:64]}`; this route takes {takes}")

    strict = all(isinstance(route, APIRoute) and is_strict(route.path) for route in router.routes)
    return [Depends(refuse_unknown)] if strict else []


def _names(route: APIRoute) -> frozenset[str]:
    fields = get_flat_params(route.dependant)
    return frozenset(each.alias for each in fields if not isinstance(each.field_info, params.Path | params.Header))
