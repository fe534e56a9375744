"""The client for llama-server, shaped by that server's habits.

Its slots share one context, and prompts that overflow it together all fail. So each request gets one slot's share.
Where that is too small to be of use, a request gets more and is sent to one of the first few slots. The server queues
what it cannot start, so the budget holds however many replicas call it, and none need know of another.
"""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakValueDictionary

from pydantic import BaseModel, Field

from ptolemy.brain.waker import Endpoint
from ptolemy.llm.model import Meter, ModelFailed, Prompt
from ptolemy.providers import completions
from ptolemy.providers.destination import Destination
from ptolemy.providers.outbound import Bounds, Outbound

LEAST_ROOM = 1024
BREAK_TOKENS = 8
"""An allowance for each broken control string."""
PROPS_SECONDS = 10
_BRAIN = Bounds(completions.MAX_REPLY_BYTES, seconds=3600, concurrency=256)  # a caller's deadline comes sooner


class _Defaults(BaseModel):
    n_ctx: int = Field(gt=0)


class Props(BaseModel):
    default_generation_settings: _Defaults
    total_slots: int = Field(gt=0, le=4096)


class _Token(BaseModel):
    id: int
    piece: str | list[int]


class _Tokens(BaseModel):
    tokens: list[_Token]


class Lanes:
    """The requests that fit the context side by side."""

    def __init__(self, context: int, slots: int) -> None:
        self.room = max(context // slots, min(context, LEAST_ROOM))
        count = min(slots, context // self.room)
        self._pinned = count < slots
        self._turns = asyncio.Semaphore(count)
        self._free = list(reversed(range(count)))

    @asynccontextmanager
    async def take(self) -> AsyncIterator[dict[str, int]]:
        """The request fields that keep to the lane. The last one freed goes first, since its cache is warmest."""
        async with self._turns:
            lane = self._free.pop()
            try:
                yield {"id_slot": lane} if self._pinned else {}
            finally:
                self._free.append(lane)


@dataclass(frozen=True, slots=True)
class LlamaModel:
    server: Outbound
    root: str
    """The path that /tokenize and /v1 are under."""
    lanes: Lanes
    room: int
    meter: Meter
    fields: dict[str, Any] = field(default_factory=dict)
    _scanned: dict[str, tuple[set[str], int]] = field(default_factory=dict, repr=False)

    async def size(self, prompt: Prompt) -> int:
        data, tokens = await self._measured(prompt)
        breaks = BREAK_TOKENS * data.count(completions.BREAK)
        return tokens + breaks + completions.template_tokens(prompt) + prompt.reply_tokens

    async def stream(self, prompt: Prompt) -> AsyncGenerator[str]:
        completions.require_fit(await self.size(prompt), self.room)
        data, tokens = await self._measured(prompt)
        # With `timings_per_token` every piece carries the counts, so a reply that is cut short has them too.
        body = completions.request(prompt, data) | self.fields
        body |= {"chat_template_kwargs": {"enable_thinking": False}, "timings_per_token": True}
        path = f"{self.root}/v1/chat/completions"
        async with (
            self.lanes.take() as lane,
            aclosing(completions.reply(self.server, path, body | lane, tokens, self.meter)) as pieces,
        ):
            async for piece in pieces:
                yield piece

    async def _measured(self, prompt: Prompt) -> tuple[str, int]:
        """The data with its control strings broken, and the tokens of all the prompt's text."""
        whole = "\n".join(message["content"] for message in completions.messages(prompt, prompt.data))
        if whole not in self._scanned:
            with completions.sanitised():
                self._scanned[whole] = await self._scan(whole)
        controls, tokens = self._scanned[whole]
        return completions.defused(prompt.data, controls), tokens

    async def _scan(self, text: str) -> tuple[set[str], int]:
        """This model's control strings in the text, which are tokens only while they are parsed, and its length."""
        ordinary = await self._tokens(text, special=False)
        known = {token.id for token in ordinary}
        pieces = {str(token.piece) for token in await self._tokens(text, special=True) if token.id not in known}
        return {piece for piece in pieces if piece.strip() and not piece.strip().isalnum()}, len(ordinary)

    async def _tokens(self, text: str, *, special: bool) -> list[_Token]:
        body = {"content": text, "parse_special": special, "with_pieces": True}
        return _Tokens.model_validate_json(await self.server.read(f"{self.root}/tokenize", body)).tokens


class ChatClients:
    """Requests to one server share its client and its lanes for as long as any of them is using it."""

    def __init__(self) -> None:
        self._servers: WeakValueDictionary[Endpoint, Outbound] = WeakValueDictionary()
        self._lanes: WeakValueDictionary[tuple[Outbound, int, int], Lanes] = WeakValueDictionary()

    async def at(self, endpoint: Endpoint, meter: Meter) -> LlamaModel:
        server = self._servers.get(endpoint)
        if server is None:
            destination = Destination.parse(endpoint.url, "the Brain's address")
            server = self._servers[endpoint] = Outbound(destination, _BRAIN, endpoint.api_key)
        with completions.sanitised():
            lanes = await self.lanes(server, "")
        return LlamaModel(server, "", lanes, lanes.room, meter)

    async def lanes(self, server: Outbound, root: str) -> Lanes:
        try:
            async with asyncio.timeout(PROPS_SECONDS):
                props = Props.model_validate_json(await server.read(f"{root}/props"))
        except TimeoutError:
            raise ModelFailed(f"the model's server was silent for {PROPS_SECONDS} s", code="brain_timeout") from None
        shape = (props.default_generation_settings.n_ctx, props.total_slots)
        return self._lanes.setdefault((server, *shape), Lanes(*shape))
