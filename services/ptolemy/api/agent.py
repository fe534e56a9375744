"""/api/agent/answer and /api/agent/stream"""

from fastapi import APIRouter, Request

from ptolemy.answer.agent import Agent, AgentAnswer, AgentRequest
from ptolemy.http.caller import Caller
from ptolemy.http.leaving import EventStream, while_connected


def router(agent: Agent) -> APIRouter:
    routes = APIRouter(prefix="/api/agent", tags=["answers"])

    @routes.post("/answer", response_model_exclude_none=True)
    async def answer(body: AgentRequest, caller: Caller, request: Request) -> AgentAnswer:
        """Answer a question of a conversation from a project's memory."""
        async with while_connected(request.receive):
            return await agent.answer(caller, body)

    @routes.post("/stream", response_class=EventStream)
    async def stream(body: AgentRequest, caller: Caller) -> EventStream:
        """The same answer as events: `meta`, each `delta`, each `citation`, then `done` or `error`."""
        return EventStream(agent.stream(caller, body))

    return routes
