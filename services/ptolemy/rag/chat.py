"""`POST /chat`."""

from fastapi import APIRouter

from ptolemy.answer.chat import Answers, ChatReply, ChatRequest
from ptolemy.http.caller import Caller


def router(answers: Answers) -> APIRouter:
    routes = APIRouter(tags=["answers"])

    @routes.post("/chat", response_model_exclude_unset=True)
    async def chat(request: ChatRequest, caller: Caller) -> ChatReply:
        """Answer a question from a project's memory, with citations, or give up."""
        return await answers.chat(caller, request)

    return routes
