"""One running llama-server: the shape of its context, how requests share that, and its control strings.

Its slots share one context, and prompts that overflow it together all fail. So each request gets one slot's share.
Where that is too small to be of use, a request gets more and is sent to one of the first few slots. The server queues
what it cannot start, so the budget holds however many replicas call it, and none need know of another.
"""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from pydantic import BaseModel, Field

from ptolemy.llm.model import ModelFailed
from ptolemy.providers.outbound import Outbound

LEAST_ROOM = 1024
PROPS_SECONDS = 10
_BRACKET = re.compile(r"[^\w\s.,;:!?'\"()/%$&@#*+=`‘’“”–—…-]")
"""A character that prose does without. Control strings are made with them, so that prose never spells one."""


class _Defaults(BaseModel):
    n_ctx: int = Field(gt=0)


class _Abilities(BaseModel):
    supports_tools: bool = True
    supports_tool_calls: bool = True


class Props(BaseModel):
    default_generation_settings: _Defaults
    total_slots: int = Field(gt=0, le=4096)
    chat_template_caps: _Abilities = _Abilities()


class _Token(BaseModel):
    id: int
    piece: str | list[int]


class _Tokens(BaseModel):
    tokens: list[_Token]


class Lanes:
    """The requests that fit the context side by side."""

    def __init__(self, context: int, slots: int) -> None:
        self.context = context
        self.room = max(context // slots, min(context, LEAST_ROOM))
        self._count = min(slots, context // self.room)
        self._pinned = self._count < slots
        self._door = asyncio.Lock()
        self._free: asyncio.LifoQueue[int] = asyncio.LifoQueue()
        for lane in reversed(range(self._count)):
            self._free.put_nowait(lane)

    def room_for(self, tokens: int) -> int:
        """The room in the fewest lanes that hold so many."""
        width = -(-tokens // self.room)
        return width * self.room if width < self._count else self.context

    @asynccontextmanager
    async def take(self, tokens: int = 1) -> AsyncIterator[dict[str, int]]:
        """The request fields that keep to the lane. The last one freed goes first, since its cache is warmest."""
        held: list[int] = []
        try:
            async with self._door:  # in order of arrival, so that a wide request is not starved
                while len(held) < min(self._count, -(-tokens // self.room)):
                    held.append(await self._free.get())
            yield {"id_slot": held[0]} if self._pinned else {}
        finally:
            for lane in reversed(held):
                self._free.put_nowait(lane)


@dataclass(frozen=True)
class LlamaServer:
    client: Outbound
    props: Props
    lanes: Lanes
    lengths: dict[str, int] = field(default_factory=dict, repr=False)
    """The tokens in the fixed part of each of our own prompts."""
    ordinary: set[int] = field(default_factory=set, repr=False)
    """The tokens that plain text has been seen to make, which therefore control nothing."""


async def read_props(client: Outbound, root: str) -> Props:
    try:
        async with asyncio.timeout(PROPS_SECONDS):
            return Props.model_validate_json(await client.read(f"{root}/props"))
    except TimeoutError:
        raise ModelFailed(f"the model's server was silent for {PROPS_SECONDS} s", code="brain_timeout") from None


def is_prose(text: str) -> bool:
    return _BRACKET.search(text) is None


async def scan(client: Outbound, root: str, text: str, ordinary: set[int]) -> tuple[set[str], int]:
    """This model's control strings in the text, which are tokens only while they are parsed, and its length.

    It adds to `ordinary`, so that text whose marks the server has met before takes one call and not two.
    """
    found = await tokens(client, root, text, special=not is_prose(text))
    if is_prose(text) or not _controls(found, ordinary):
        return set(), len(found)
    plain = await tokens(client, root, text, special=False)
    ordinary.update(token.id for token in plain)
    return _controls(found, ordinary), len(plain)


def _controls(parsed: list[_Token], ordinary: set[int]) -> set[str]:
    pieces = {str(token.piece) for token in parsed if token.id not in ordinary}
    return {piece for piece in pieces if piece.strip() and not piece.strip().isalnum()}


async def tokens(client: Outbound, root: str, text: str, *, special: bool) -> list[_Token]:
    body = {"content": text, "parse_special": special, "with_pieces": True}
    return _Tokens.model_validate_json(await client.read(f"{root}/tokenize", body)).tokens
