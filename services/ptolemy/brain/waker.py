"""How a service gets at a Brain. It needs only the database: the operator, or local mode, does the launching."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from ptolemy.access import SYSTEM
from ptolemy.brain import state as brains
from ptolemy.brain.lease import Lease, no_such_brain
from ptolemy.brain.state import BrainState
from ptolemy.database import Database
from ptolemy.resources.brain import Phase
from ptolemy.settings.brain import BrainSettings

__all__ = ["BrainState", "Endpoint", "Phase", "Waker"]


@dataclass(frozen=True, slots=True)
class Endpoint:
    url: str
    api_key: str = field(repr=False)
    revision: str = ""
    """With the address, it identifies one server."""


class Waker:
    def __init__(self, database: Database, settings: BrainSettings) -> None:
        self._database, self._settings = database, settings
        self._leases: dict[str, Lease] = {}

    async def state(self, name: str) -> BrainState | None:
        """None when there is no such Brain. Looking never wakes a Brain or keeps it awake."""
        async with self._database.read(SYSTEM) as tx:
            return await brains.read(tx, name)

    async def states(self) -> list[BrainState]:
        """Every Brain, by name."""
        async with self._database.read(SYSTEM) as tx:
            names = await brains.names(tx)
        return [state for name in sorted(names) if (state := await self.state(name))]

    async def exists(self, name: str) -> bool:
        """For a Brain in use, this touches no database."""
        return (name in self._leases and self._leases[name].held) or await self.state(name) is not None

    @asynccontextmanager
    async def lease(self, name: str) -> AsyncIterator[Endpoint]:
        """Wake the Brain and hold it awake until the block ends. Raises `Upstream` when it cannot be woken."""
        if name not in self._leases:
            if await self.state(name) is None:
                raise no_such_brain(name)
            self._leases.setdefault(name, Lease(self._database, name))
        lease = self._leases[name]
        async with lease.use(self._settings.wake_timeout) as url:
            yield Endpoint(url, self._api_key(), lease.revision)

    async def aclose(self) -> None:
        while self._leases:
            await self._leases.popitem()[1].aclose()

    def _api_key(self) -> str:
        return self._settings.api_key.get_secret_value() if self._settings.api_key else ""
