"""`POST /chat`."""

from fastapi import APIRouter, Request

from ptolemy.answer.chat import Answers, ChatReply, ChatRequest
from ptolemy.http.caller import Caller
from ptolemy.http.leaving import while_connected


def router(answers: Answers) -> APIRouter:
    routes = APIRouter(tags=["answers"])

    @routes.post("/chat", response_model_exclude_unset=True)
    async def chat(body: ChatRequest, caller: Caller, request: Request) -> ChatReply:
        """Answer a question from a project's memory, with citations, or give up."""
        async with while_connected(request.receive):
            return await answers.chat(caller, body)

    return routes
