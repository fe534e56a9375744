"""Asks a model for the facts of a turn, a few sentences at a time, and keeps what it wrote before any failure."""

import json
import re
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing

from ptolemy.capture.prompt import MOST_FACTS, asking
from ptolemy.errors import Upstream
from ptolemy.llm.model import ChatModel, Prompt

_SENTENCES_AT_ONCE = 4
_BEFORE_FIRST = re.compile(r'\s*\{\s*"facts"\s*:\s*\[\s*')
_BETWEEN = re.compile(r"\s*,\s*")
_END = re.compile(r"\s*\]\s*\}\s*")
_DECODER = json.JSONDecoder()


async def extract(model: ChatModel, sentences: list[str]) -> AsyncGenerator[object]:
    """Whatever the model lists as a fact, unchecked. One bad reply does not stop the rest; it is raised at the end."""
    failure: Upstream | None = None
    groups = [sentences[at : at + _SENTENCES_AT_ONCE] for at in range(0, len(sentences), _SENTENCES_AT_ONCE)]
    while groups:
        group = groups.pop(0)
        prompt = asking(group, model.room)
        if await model.size(prompt) > model.room:
            if len(group) > 1:
                groups[:0] = [group[: len(group) // 2], group[len(group) // 2 :]]
            else:
                failure = Upstream("a sentence does not fit the Brain's context", code="context_too_small")
            continue
        reply, cut = await _reply(model, prompt)
        try:
            for written in _listed(reply):
                yield written
        except Upstream as invalid:
            cut = cut or invalid
        if cut and cut.code not in ("brain_reply_cut", "brain_reply_invalid"):
            raise cut
        failure = cut or failure
    if failure:
        raise failure


async def _reply(model: ChatModel, prompt: Prompt) -> tuple[str, Upstream | None]:
    pieces = []
    try:
        async with aclosing(model.stream(prompt)) as stream:
            async for piece in stream:
                pieces.append(piece)
    except Upstream as failure:
        return "".join(pieces), failure
    return "".join(pieces), None


def _listed(reply: str) -> Iterator[object]:
    gap = _BEFORE_FIRST.match(reply)
    read = gap.end() if gap else 0
    for _ in range(MOST_FACTS):
        if gap is None:
            break
        try:
            value, read = _DECODER.raw_decode(reply, gap.end())
        except (ValueError, RecursionError):
            break
        yield value
        gap = _BETWEEN.match(reply, read)
    if not (read and _END.fullmatch(reply, read)):
        raise Upstream("the Brain's reply was not the JSON that was asked for", code="brain_reply_invalid")
