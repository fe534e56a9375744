"""/api/workers"""

from typing import Annotated

from fastapi import APIRouter, Query

from ptolemy.http.caller import Caller
from ptolemy.http.leaving import EventStream
from ptolemy.text import Name
from ptolemy.workers.board import Board, Filter, Listing
from ptolemy.workers.report import Log, Report

Wanted = Annotated[Filter, Query()]
After = Annotated[int, Query(ge=0, le=2**62, description="A `cursor` from an earlier reply.")]


def router(board: Board) -> APIRouter:
    routes = APIRouter(prefix="/api/workers", tags=["workers"])

    @routes.get("")
    async def workers(caller: Caller, wanted: Wanted) -> Listing:
        """The Workers of the caller's projects. Locally every route here answers 409: Workers need a cluster."""
        return await board.listing(caller, wanted)

    @routes.get("/events", response_class=EventStream)
    async def events(caller: Caller, wanted: Wanted) -> EventStream:
        """Server-sent events: `snapshot`, then `worker` for each change and `deleted` for each removal."""
        return EventStream(board.events(caller, wanted))

    @routes.get("/{namespace}/{name}")
    async def worker(caller: Caller, namespace: Name, name: Name) -> Report:
        return await board.report(caller, namespace, name)

    @routes.get("/{namespace}/{name}/log")
    async def log(caller: Caller, namespace: Name, name: Name, after: After = 0) -> Log:
        """The output of its task and stages. It needs the member role."""
        return await board.log(caller, namespace, name, after)

    @routes.get("/{namespace}/{name}/log/events", response_class=EventStream)
    async def log_events(caller: Caller, namespace: Name, name: Name, after: After = 0) -> EventStream:
        """The same as server-sent `log` events, until the Worker has finished."""
        return EventStream(board.log_events(caller, namespace, name, after))

    return routes
