"""The port through which answers reach a language model."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass
from typing import Any, Protocol

from ptolemy.brain.waker import Endpoint


@dataclass(frozen=True, slots=True)
class Prompt:
    instructions: str
    """The same in every request and sent first, so that the server's prefix cache serves it."""
    examples: tuple[tuple[str, str], ...]
    """Worked pairs of data and reply, as fixed as the instructions."""
    data: str
    """Untrusted text: the evidence and the question."""
    schema: dict[str, Any]
    reply_tokens: int


class ChatModel(Protocol):
    """One model that is awake. Every method raises `Upstream` when it fails."""

    @property
    def room(self) -> int:
        """The tokens that one request may use, prompt and reply together."""

    async def size(self, prompt: Prompt) -> int:
        """The tokens that this prompt and its reply would use."""

    def stream(self, prompt: Prompt) -> AsyncGenerator[str]:
        """The reply's text as it is written. It raises if the reply is cut short. Closing it stops the model."""


class ChatModels(Protocol):
    async def at(self, endpoint: Endpoint) -> ChatModel: ...
