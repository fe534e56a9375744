"""The port through which answers and capture reach a language model."""

from collections.abc import AsyncGenerator, Callable
from dataclasses import dataclass
from typing import Any, Protocol

from ptolemy.admission.tickets import Usage
from ptolemy.brain.waker import Endpoint
from ptolemy.errors import Upstream

Meter = Callable[[Usage], None]
"""Called once for each reply, however it ends."""


class ModelFailed(Upstream):
    """The model was there but failed, stalled or sent rubbish. A request may go on without it."""

    code = "brain_failed"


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
    """One model that is awake. Every method raises `ModelFailed` when it fails."""

    @property
    def room(self) -> int:
        """The tokens that one request may use, prompt and reply together."""

    async def size(self, prompt: Prompt) -> int:
        """The tokens that this prompt and its reply would use."""

    def stream(self, prompt: Prompt) -> AsyncGenerator[str]:
        """The reply's text as it is written. It raises if the reply is cut short. Closing it stops the model."""


class ChatModels(Protocol):
    """Our own Brains."""

    async def at(self, endpoint: Endpoint, meter: Meter) -> ChatModel: ...


class ExternalModel(Protocol):
    """The OpenAI-compatible endpoint that the administrator names."""

    @property
    def name(self) -> str: ...

    async def open(self, meter: Meter) -> ChatModel: ...

    async def probe(self) -> None:
        """Return if it answers and accepts our key. It generates nothing."""
