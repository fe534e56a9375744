"""The client for llama-server's chat API, shaped by that server's habits.

It always streams, because an unstreamed request goes on generating after its caller has left. It never reuses a
connection, because a reused one fails now and then between streams. It trusts nothing in a reply.
"""

import asyncio
import re
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import aclosing, asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakValueDictionary

import httpx
from pydantic import BaseModel, Field, ValidationError

from ptolemy.answer.model import Prompt
from ptolemy.brain.waker import Endpoint
from ptolemy.errors import Upstream

LEAST_ROOM = 1024
TEMPLATE_TOKENS = 16
"""An allowance for what the chat template puts around each message."""
BREAK_TOKENS = 8
"""An allowance for each broken control string."""
MAX_REPLY_BYTES = 4 << 20

_BREAK = "\u200b"
_TOKEN_LIKE = re.compile(r"<(?=[^\s<>]{1,64}>)|\[(?=/?[A-Za-z_]{3,32}\])")


class _Defaults(BaseModel):
    n_ctx: int = Field(gt=0)


class _Props(BaseModel):
    default_generation_settings: _Defaults
    total_slots: int = Field(gt=0)


class _Token(BaseModel):
    id: int
    piece: str | list[int]


class _Tokens(BaseModel):
    tokens: list[_Token]


class _Delta(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    delta: _Delta
    finish_reason: str | None = None


class _Chunk(BaseModel):
    choices: list[_Choice]


def defused(text: str, controls: set[str]) -> str:
    """The text with an invisible break in each of these strings, and in whatever has the usual shape of one."""
    text = _TOKEN_LIKE.sub(rf"\g<0>{_BREAK}", text)
    for control in sorted(controls):
        text = text.replace(control, control[0] + _BREAK + control[1:] if control[1:] else " ")
    return text


@contextmanager
def _sanitised() -> Iterator[None]:
    """An upstream's own words may quote the prompt, so they reach neither a caller nor a log."""
    try:
        yield
    except httpx.HTTPStatusError as error:
        raise Upstream(f"the Brain answered HTTP {error.response.status_code}", code="brain_failed") from None
    except httpx.HTTPError as error:
        raise Upstream(f"the connection to the Brain failed ({type(error).__name__})", code="brain_failed") from None
    except ValidationError:
        raise Upstream("the Brain sent an error or a malformed reply", code="brain_reply_invalid") from None


@dataclass(frozen=True, slots=True)
class _Server:
    client: httpx.AsyncClient
    endpoint: Endpoint

    async def lines(self, path: str, body: dict[str, Any] | None = None) -> AsyncGenerator[bytes]:
        headers = {"Authorization": f"Bearer {self.endpoint.api_key}"} if self.endpoint.api_key else {}
        url = self.endpoint.url.rstrip("/") + path
        async with self.client.stream("POST" if body else "GET", url, json=body, headers=headers) as response:
            response.raise_for_status()
            size, rest = 0, b""
            async for data in response.aiter_bytes():
                size += len(data)
                if size > MAX_REPLY_BYTES:
                    raise Upstream("the Brain's reply was too long", code="brain_reply_invalid")
                *lines, rest = (rest + data).split(b"\n")
                for line in lines:
                    yield line
            yield rest

    async def read(self, path: str, body: dict[str, Any] | None = None) -> bytes:
        return b"".join([line async for line in self.lines(path, body)])


@dataclass(frozen=True, slots=True)
class LlamaModel:
    server: _Server
    room: int
    turns: asyncio.Semaphore
    _scanned: dict[str, tuple[set[str], int]] = field(default_factory=dict, repr=False)

    async def size(self, prompt: Prompt) -> int:
        with _sanitised():
            messages, tokens = await self._messages(prompt)
        return tokens + TEMPLATE_TOKENS * (len(messages) + 1) + prompt.reply_tokens

    async def stream(self, prompt: Prompt) -> AsyncGenerator[str]:
        finish = None
        with _sanitised():
            messages, _ = await self._messages(prompt)
            body = {
                "messages": messages,
                "response_format": {"type": "json_schema", "json_schema": {"name": "reply", "schema": prompt.schema}},
                "chat_template_kwargs": {"enable_thinking": False},
                "max_tokens": prompt.reply_tokens,
                "temperature": 0,
                "stream": True,
            }
            async with self.turns, aclosing(self.server.lines("/v1/chat/completions", body)) as lines:
                async for line in lines:
                    event = line.removeprefix(b"data:").strip()
                    if not line.startswith(b"data:") or event == b"[DONE]":
                        continue
                    for choice in _Chunk.model_validate_json(event).choices:
                        finish = choice.finish_reason or finish
                        if choice.delta.content:
                            yield choice.delta.content.replace(_BREAK, "")
        if finish != "stop":
            raise Upstream("the Brain's reply was cut short", code="brain_reply_cut")

    async def _messages(self, prompt: Prompt) -> tuple[list[dict[str, str]], int]:
        """The messages to send, and the tokens of their text."""
        messages = [{"role": "system", "content": prompt.instructions}]
        for data, reply in prompt.examples:
            messages += [{"role": "user", "content": data}, {"role": "assistant", "content": reply}]
        whole = "\n".join([*(message["content"] for message in messages), prompt.data])
        if whole not in self._scanned:
            self._scanned[whole] = await self._scan(whole)
        controls, tokens = self._scanned[whole]
        data = defused(prompt.data, controls)
        return [*messages, {"role": "user", "content": data}], tokens + BREAK_TOKENS * data.count(_BREAK)

    async def _scan(self, text: str) -> tuple[set[str], int]:
        """This model's control strings in the text, which are tokens only while they are parsed, and its length."""
        ordinary = await self._tokens(text, special=False)
        known = {token.id for token in ordinary}
        pieces = {str(token.piece) for token in await self._tokens(text, special=True) if token.id not in known}
        return {piece for piece in pieces if piece.strip() and not piece.strip().isalnum()}, len(ordinary)

    async def _tokens(self, text: str, *, special: bool) -> list[_Token]:
        reply = await self.server.read("/tokenize", {"content": text, "parse_special": special, "with_pieces": True})
        return _Tokens.model_validate_json(reply).tokens


class LlamaModels:
    def __init__(self, client: httpx.AsyncClient) -> None:
        self._client = client
        self._turns: WeakValueDictionary[tuple[str, int], asyncio.Semaphore] = WeakValueDictionary()

    async def at(self, endpoint: Endpoint) -> LlamaModel:
        """The slots share one context, so a request gets one slot's share, and no replica need know of another.

        Where that share is too small to be of use, a request gets more, and fewer run at once.
        """
        server = _Server(self._client, endpoint)
        with _sanitised():
            props = _Props.model_validate_json(await server.read("/props"))
        context = props.default_generation_settings.n_ctx
        room = max(context // props.total_slots, min(context, LEAST_ROOM))
        turns = self._turns.setdefault((endpoint.url, context), asyncio.Semaphore(context // room))
        return LlamaModel(server, room, turns)


@asynccontextmanager
async def open_chat_models() -> AsyncIterator[LlamaModels]:
    async with httpx.AsyncClient(
        headers={"Connection": "close", "Accept-Encoding": "identity"},
        limits=httpx.Limits(max_connections=None, max_keepalive_connections=0),
        timeout=httpx.Timeout(None, connect=5),  # the answer's deadline bounds the rest
        trust_env=False,  # a proxy from the environment must never see a prompt
    ) as client:
        yield LlamaModels(client)
