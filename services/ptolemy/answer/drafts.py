"""Reads a model's reply while it is being written, so that each claim can be checked as soon as it is whole.

llama-server answers 200 with free text when a schema fails to apply, so nothing about the reply is assumed.
"""

import json
import re
from collections.abc import AsyncGenerator, AsyncIterator

from pydantic import BaseModel, Field, ValidationError

from ptolemy.answer.prompt import CLAIM_CHARS
from ptolemy.llm.model import ModelFailed
from ptolemy.text import Text

_BEFORE_FIRST = re.compile(r'\s*\{\s*"claims"\s*:\s*\[\s*(?=\{)')
_BETWEEN = re.compile(r"\s*,\s*(?=\{)")
_DECODER = json.JSONDecoder()


class Draft(BaseModel):
    """A claim as the model wrote it, not yet checked."""

    cite: str
    text: Text = Field(max_length=2 * CLAIM_CHARS)


class _Reply(BaseModel):
    claims: list[Draft]


async def drafts(pieces: AsyncIterator[str]) -> AsyncGenerator[Draft]:
    reply, read = "", 0
    try:
        async for piece in pieces:
            reply += piece
            while "}" in piece and (gap := (_BETWEEN if read else _BEFORE_FIRST).match(reply, read)):
                try:
                    value, read = _DECODER.raw_decode(reply, gap.end())
                except json.JSONDecodeError:
                    break
                yield Draft.model_validate(value)
        _Reply.model_validate_json(reply)
    except (ValidationError, RecursionError):
        raise ModelFailed("the Brain's reply was not the JSON that was asked for", code="brain_reply_invalid") from None
