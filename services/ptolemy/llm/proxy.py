"""The OpenAI-compatible API: each request is admitted, wakes the Brain that it names, and is charged."""

import json
import re
import time
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass
from typing import Any, Protocol

from ptolemy.access import Principal, Role
from ptolemy.admission.tickets import Admission, Ticket
from ptolemy.brain.waker import BrainState, Endpoint, Waker
from ptolemy.errors import NotFound, Upstream
from ptolemy.llm import replies
from ptolemy.llm.model import Meter, ModelFailed
from ptolemy.llm.models import woken
from ptolemy.llm.replies import Embeddings, ModelCard, ModelList, Piece
from ptolemy.llm.requests import CompletionRequest, EmbeddingRequest

_BRAIN_NAME = re.compile(r"[\w.-]{1,253}")


class Relay(Protocol):
    """Carries a request to a Brain that is awake. It raises `Invalid` or `ModelFailed`."""

    def complete(self, endpoint: Endpoint, request: CompletionRequest, meter: Meter) -> AsyncGenerator[Piece]:
        """Closing it stops the model."""

    async def embed(self, endpoint: Endpoint, request: EmbeddingRequest, meter: Meter) -> Embeddings: ...


@dataclass(frozen=True, slots=True)
class Proxy:
    admission: Admission
    waker: Waker
    relay: Relay

    async def models(self, caller: Principal) -> ModelList:
        """It wakes nothing."""
        caller.require(Role.viewer)
        return ModelList(data=list(map(_card, await self.waker.states())))

    async def model(self, caller: Principal, name: str) -> ModelCard:
        for card in (await self.models(caller)).data:
            if card.id == name:
                return card
        raise await self._unknown()

    async def embed(self, caller: Principal, request: EmbeddingRequest) -> Embeddings:
        async with self._admitted(caller, "v1.embeddings", request.model) as (ticket, endpoint):
            found = await self.relay.embed(endpoint, request, ticket.charge)
        return found.model_copy(update={"model": request.model})

    async def complete(self, caller: Principal, request: CompletionRequest) -> dict[str, Any]:
        async with self._admitted(caller, "v1.chat", request.model) as (ticket, endpoint):
            choice = replies.whole([piece async for piece in self._checked(ticket, endpoint, request)])
        return _head(ticket, request, "chat.completion") | {"choices": [choice], "usage": _usage(ticket)}

    async def stream(self, caller: Principal, request: CompletionRequest) -> AsyncGenerator[dict[str, Any]]:
        """The first chunk comes with the first token, so that an earlier failure can still be an HTTP error."""
        async with (
            self._admitted(caller, "v1.chat", request.model) as (ticket, endpoint),
            aclosing(self._checked(ticket, endpoint, request)) as pieces,
        ):
            head = _head(ticket, request, "chat.completion.chunk")
            async for piece in pieces:
                if piece.finish_reason is None:
                    yield head | {"choices": [replies.streamed(piece)]}
        # Only now, so that a client which hangs up at the finish is not recorded as having left.
        yield head | {"choices": [replies.streamed(piece)]}
        if request.stream_options.include_usage:
            yield head | {"choices": [], "usage": _usage(ticket)}

    async def _checked(self, ticket: Ticket, endpoint: Endpoint, request: CompletionRequest) -> AsyncGenerator[Piece]:
        """Only the last piece has a finish reason, and it comes only if the reply is what was asked for."""
        heard = []
        async with aclosing(self.relay.complete(endpoint, request, ticket.charge)) as pieces:
            async for piece in pieces:
                heard.append(piece)
                if piece.finish_reason is None:
                    yield piece
        _check(request, heard)
        ticket.code = "length" if heard[-1].finish_reason == "length" else None
        yield heard[-1]

    @asynccontextmanager
    async def _admitted(self, caller: Principal, action: str, name: str) -> AsyncIterator[tuple[Ticket, Endpoint]]:
        async with self.admission.admit(caller, action, None) as ticket:
            if not _BRAIN_NAME.fullmatch(name) or not await self.waker.exists(name):
                raise await self._unknown()
            try:
                async with woken(self.waker, name, ticket) as endpoint:
                    yield ticket, endpoint
            except Upstream as error:
                if error.retry_after is not None:
                    error.status = 503
                raise

    async def _unknown(self) -> NotFound:
        names = ", ".join(state.name for state in (await self.waker.states())[:20]) or "none yet"
        return NotFound(f"model must be the name of a Brain; there are: {names}", code="model_not_found")


def _check(request: CompletionRequest, pieces: Sequence[Piece]) -> None:
    """llama-server writes free text when it cannot make a grammar of a schema."""
    if not pieces or pieces[-1].finish_reason is None:
        raise ModelFailed("the model's reply was cut short", code="brain_reply_cut")
    if pieces[-1].finish_reason == "length" or not (request.tools or request.reply_schema):
        return
    message = replies.whole(pieces)["message"]
    texts = [call["function"]["arguments"] for call in message.get("tool_calls", ())]
    if request.must_call and not texts:
        raise ModelFailed("the model called no tool, though tool_choice demands it", code="brain_reply_invalid")
    try:
        for text in texts or ([message["content"]] if request.reply_schema else ()):
            json.loads(text)
    except (ValueError, RecursionError):
        raise ModelFailed("the model's reply is not JSON; simplify the schema", code="brain_reply_invalid") from None


def _head(ticket: Ticket, request: CompletionRequest, kind: str) -> dict[str, Any]:
    return {"id": f"chatcmpl-{ticket.id}", "object": kind, "created": int(time.time()), "model": request.model}


def _usage(ticket: Ticket) -> dict[str, int]:
    prompt, completion = ticket.usage.prompt, ticket.usage.completion
    return {"prompt_tokens": prompt, "completion_tokens": completion, "total_tokens": prompt + completion}


def _card(state: BrainState) -> ModelCard:
    return ModelCard(id=state.name, phase=state.phase.value)
