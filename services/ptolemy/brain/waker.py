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


class Waker:
    def __init__(self, database: Database, settings: BrainSettings) -> None:
        self._database, self._settings = database, settings
        self._leases: dict[str, Lease] = {}

    async def state(self, name: str) -> BrainState | None:
        """None when there is no such Brain. Looking never wakes a Brain or keeps it awake."""
        async with self._database.read(SYSTEM) as tx:
            return await brains.read(tx, name)

    @asynccontextmanager
    async def lease(self, name: str) -> AsyncIterator[Endpoint]:
        """Wake the Brain and hold it awake until the block ends. Raises `Upstream` when it cannot be woken."""
        if name not in self._leases:
            if await self.state(name) is None:
                raise no_such_brain(name)
            self._leases.setdefault(name, Lease(self._database, name))
        async with self._leases[name].use(self._settings.wake_timeout) as url:
            yield Endpoint(url, self._api_key())

    async def aclose(self) -> None:
        while self._leases:
            await self._leases.popitem()[1].aclose()

    def _api_key(self) -> str:
        return self._settings.api_key.get_secret_value() if self._settings.api_key else ""
