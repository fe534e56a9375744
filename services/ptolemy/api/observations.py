"""/api/observations"""

from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, ConfigDict, Field

from ptolemy.http.caller import Caller
from ptolemy.memory import listing
from ptolemy.memory.observation import Draft, Observation
from ptolemy.memory.observations import Memory


class Batch(BaseModel):
    model_config = ConfigDict(extra="forbid")

    observations: list[Draft] = Field(min_length=1, max_length=500)


class SavedBatch(BaseModel):
    observations: list[Observation]


def router(memory: Memory) -> APIRouter:
    routes = APIRouter(prefix="/api/observations", tags=["observations"])

    @routes.post("", status_code=201, responses={200: {"model": Observation, "description": "It was there already."}})
    async def save(caller: Caller, draft: Draft, response: Response) -> Observation:
        (saved,) = await memory.save(caller, [draft])
        if saved.outcome != "created":
            response.status_code = 200
        return saved.observation

    @routes.post("/batch", status_code=201)
    async def save_batch(caller: Caller, batch: Batch) -> SavedBatch:
        """All or nothing. The reply is in the order of the request."""
        return SavedBatch(observations=[saved.observation for saved in await memory.save(caller, batch.observations)])

    @routes.get("")
    async def list_observations(caller: Caller, query: Annotated[listing.Query, Query()]) -> listing.Page:
        return await memory.page(caller, query)

    @routes.get("/{id}")
    async def read(caller: Caller, id: UUID) -> Observation:
        return await memory.get(caller, id)

    @routes.delete("/{id}", status_code=204)
    async def delete(caller: Caller, id: UUID) -> None:
        await memory.delete(caller, id)

    return routes
