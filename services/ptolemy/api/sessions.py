"""/api/sessions. A session's id is any text, slashes included."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from ptolemy.api.acting import Acting
from ptolemy.memory.sessions import (
    Session,
    SessionDraft,
    SessionPage,
    SessionQuery,
    Sessions,
    Transcript,
    TranscriptQuery,
)
from ptolemy.text import Name


def router(sessions: Sessions) -> APIRouter:
    routes = APIRouter(prefix="/api/sessions", tags=["sessions"])

    @routes.post("", status_code=201, responses={200: {"model": Session, "description": "It was there already."}})
    async def start_session(caller: Acting, draft: SessionDraft, response: Response) -> Session:
        session, created = await sessions.start(caller, draft)
        response.status_code = 201 if created else 200
        return session

    @routes.get("")
    async def list_sessions(caller: Acting, query: Annotated[SessionQuery, Query()]) -> SessionPage:
        return await sessions.page(caller, query)

    @routes.get("/{id:path}")
    async def read_session(caller: Acting, id: Name, query: Annotated[TranscriptQuery, Query()]) -> Transcript:
        return await sessions.read(caller, id, query)

    @routes.post("/{id:path}/end")
    async def end_session(caller: Acting, id: Name, project: Name | None = None) -> Session:
        return await sessions.end(caller, project, id)

    return routes
