"""/api/graph/edges"""

from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, ConfigDict, Field

from ptolemy.api.acting import Acting
from ptolemy.memory.edges import Edge, EdgeDraft, EdgePage, EdgeQuery, Edges
from ptolemy.memory.observation import Time


class Ending(BaseModel):
    model_config = ConfigDict(extra="forbid")

    valid_until: Time | None = Field(None, description="By default now.")


def router(edges: Edges) -> APIRouter:
    routes = APIRouter(prefix="/api/graph/edges", tags=["graph"])

    @routes.post("", status_code=201, responses={200: {"model": Edge, "description": "It was there already."}})
    async def create_edge(caller: Acting, draft: EdgeDraft, response: Response) -> Edge:
        edge, created = await edges.create(caller, draft)
        response.status_code = 201 if created else 200
        return edge

    @routes.get("")
    async def list_edges(caller: Acting, query: Annotated[EdgeQuery, Query()]) -> EdgePage:
        return await edges.page(caller, query)

    @routes.get("/{id}")
    async def read_edge(caller: Acting, id: UUID) -> Edge:
        return await edges.get(caller, id)

    @routes.post("/{id}/end")
    async def end_edge(caller: Acting, id: UUID, ending: Ending | None = None) -> Edge:
        """It held once and no longer does. To remove an edge that was never true, delete it."""
        return await edges.end(caller, id, ending.valid_until if ending else None)

    @routes.delete("/{id}", status_code=204)
    async def delete_edge(caller: Acting, id: UUID) -> None:
        await edges.delete(caller, id)

    return routes
