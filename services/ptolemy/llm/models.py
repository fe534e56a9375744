"""The only way to a model. It takes a ticket, so no call escapes the quotas or the audit trail."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from ptolemy.admission.tickets import Ticket
from ptolemy.brain.waker import Endpoint, Waker
from ptolemy.llm.model import ChatModel, ChatModels, ExternalModel


@asynccontextmanager
async def woken(waker: Waker, brain: str, ticket: Ticket) -> AsyncIterator[Endpoint]:
    """The Brain is woken only once the audit row is on disk."""
    await ticket.authorize(f"brain/{brain}")
    async with waker.lease(brain) as endpoint:
        yield endpoint


class Models:
    def __init__(self, waker: Waker, brain: str, clients: ChatModels, external: ExternalModel | None = None) -> None:
        self._waker, self._brain, self._clients, self._external = waker, brain, clients, external

    async def available(self) -> bool:
        """Whether there is any model. It wakes nothing."""
        return self._external is not None or await self._waker.exists(self._brain)

    @asynccontextmanager
    async def lend(self, ticket: Ticket) -> AsyncIterator[ChatModel]:
        """A model for the length of the block, whose tokens go on the ticket.

        Raises `Upstream` if the audit row cannot be committed or the Brain cannot be woken.
        """
        if self._external:
            await ticket.authorize(self._external.name)
            yield await self._external.open(ticket.charge)
        else:
            async with woken(self._waker, self._brain, ticket) as endpoint:
                yield await self._clients.at(endpoint, ticket.charge)
