"""One streamed, schema-bound reply from an OpenAI-compatible chat API, and the tokens that it cost.

It always streams, because an unstreamed request goes on generating after its caller has left. It trusts nothing in a
reply.
"""

import re
from collections.abc import AsyncGenerator, Collection, Iterator
from contextlib import aclosing, contextmanager
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError

from ptolemy.admission.tickets import Usage
from ptolemy.llm.model import Meter, ModelFailed, Prompt
from ptolemy.providers.outbound import CallFailed, Outbound, ReplyTooLong

MAX_REPLY_BYTES = 4 << 20
TEMPLATE_TOKENS = 16
"""An allowance for what the chat template puts around each message."""
BREAK = "\u200b"
_TOKEN_LIKE = re.compile(r"<(?=[^\s<>]{1,64}>)|\[(?=/?[A-Za-z_]{3,32}\])")

_Count = Annotated[int, Field(ge=0, le=10**7)]


class _Delta(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    delta: _Delta = _Delta()
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: _Count
    completion_tokens: _Count


class _Timings(BaseModel):
    """llama-server's running counts."""

    cache_n: int = Field(0, le=10**7)
    prompt_n: int = Field(0, le=10**7)
    predicted_n: int = Field(0, le=10**7)


class Counts(BaseModel):
    usage: _Usage | None = None
    timings: _Timings | None = None

    def counted(self) -> Usage | None:
        if self.usage:
            return Usage(self.usage.prompt_tokens, self.usage.completion_tokens)
        if (so_far := self.timings) and so_far.prompt_n > 0:
            return Usage(max(so_far.cache_n, 0) + so_far.prompt_n, max(so_far.predicted_n, 0))
        return None


class _Chunk(Counts):
    choices: list[_Choice]


def defused(text: str, controls: Collection[str] = ()) -> str:
    """The text with an invisible break in each of these strings, and in whatever has the usual shape of one."""
    return broken(_TOKEN_LIKE.sub(rf"\g<0>{BREAK}", text), controls)


def broken(text: str, controls: Collection[str]) -> str:
    for control in sorted(controls):
        text = text.replace(control, control[0] + BREAK + control[1:] if control[1:] else " ")
    return text


def messages(prompt: Prompt, data: str) -> list[dict[str, str]]:
    """The fixed part comes first, so that a prefix cache serves it."""
    said = [("system", prompt.instructions)]
    for example, reply in prompt.examples:
        said += [("user", example), ("assistant", reply)]
    return [{"role": role, "content": content} for role, content in [*said, ("user", data)]]


def request(prompt: Prompt, data: str) -> dict[str, Any]:
    return {
        "messages": messages(prompt, data),
        "response_format": {"type": "json_schema", "json_schema": {"name": "reply", "schema": prompt.schema}},
        "max_tokens": prompt.reply_tokens,
        "temperature": 0,
        "stream": True,
        "stream_options": {"include_usage": True},
    }


def template_tokens(prompt: Prompt) -> int:
    return TEMPLATE_TOKENS * (2 * len(prompt.examples) + 3)


def require_fit(size: int, room: int) -> None:
    if size > room:
        raise ModelFailed("the prompt does not fit the model's context; raise that", code="context_too_small")


@contextmanager
def sanitised() -> Iterator[None]:
    """An upstream's own words may quote the prompt, so they reach neither a caller nor a log."""
    try:
        yield
    except CallFailed as failure:
        code = "brain_reply_invalid" if isinstance(failure, ReplyTooLong) else None
        raise ModelFailed(f"the model's server {failure.message}", code=code) from None
    except ValidationError:
        raise ModelFailed("the model's server sent an error or a malformed reply", code="brain_reply_invalid") from None


async def reply(server: Outbound, path: str, body: dict[str, Any], guess: int, meter: Meter) -> AsyncGenerator[str]:
    """Until the server gives a count, the prompt costs `guess` and each piece of the reply one token."""
    usage, finish, heard = Usage(guess, 0, estimated=True), None, False
    try:
        with sanitised():
            try:
                async with aclosing(events(server.stream(path, body))) as received:
                    async for event in received:
                        heard = True
                        chunk = _Chunk.model_validate_json(event)
                        text = "".join(choice.delta.content or "" for choice in chunk.choices)
                        finish = next((c.finish_reason for c in chunk.choices if c.finish_reason), finish)
                        if counted := chunk.counted():
                            usage = counted
                        elif text:
                            usage = Usage(usage.prompt, usage.completion + 1, estimated=True)
                        if text:
                            yield text.replace(BREAK, "")
            except CallFailed:
                usage = usage if heard else Usage()  # a server that is down or refuses costs the caller nothing
                raise
    finally:
        meter(usage)
    if finish != "stop":
        raise ModelFailed("the model's reply was cut short", code="brain_reply_cut")


async def events(received: AsyncGenerator[bytes]) -> AsyncGenerator[bytes]:
    """The data of each server-sent event. Closing it closes its source."""
    rest = b""
    async with aclosing(received):
        async for data in received:
            *lines, rest = (rest + data).split(b"\n")
            for line in lines:
                if line.startswith(b"data:") and (event := line.removeprefix(b"data:").strip()) not in (b"", b"[DONE]"):
                    yield event
