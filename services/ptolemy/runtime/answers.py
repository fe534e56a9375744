"""Joins the answer service to the llama-server client."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from ptolemy.answer.chat import Answers
from ptolemy.answer.service import AnswerService
from ptolemy.brain.waker import Waker
from ptolemy.memory.overview import Overview
from ptolemy.providers.chat_model import ChatClients
from ptolemy.retrieval.search import Search
from ptolemy.settings import Settings


@asynccontextmanager
async def open_answers(search: Search, overview: Overview, waker: Waker, settings: Settings) -> AsyncIterator[Answers]:
    async with open_chat_models() as models:
        service = AnswerService(search, overview, waker, models, settings.brain.name, settings.answer)
        yield Answers(service, settings.default_project)
