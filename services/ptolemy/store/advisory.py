"""Session advisory locks. Each lives on a connection of its own and dies with it, so a crash needs no clean-up."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import asyncpg

from ptolemy.errors import Upstream
from ptolemy.settings.memory import DatabaseSettings
from ptolemy.store.postgres_schema import FAILURES

PATIENCE = 10
"""Seconds for an answer. The server waits far longer for a silent holder, so the holder knows first."""
_SESSION = {"application_name": "ptolemy-merge-lock", "idle_session_timeout": "60s"}
_TAKE = "SELECT pg_try_advisory_lock(hashtextextended('merge:' || $1, 0))"
_HELD = "SELECT count(*) > 0 FROM pg_locks WHERE locktype = 'advisory' AND granted AND pid = pg_backend_pid()"


class HeldLock:
    def __init__(self, connection: Any) -> None:
        self.lost = asyncio.Event()
        self._connection = connection
        self._asking = asyncio.Lock()
        connection.add_termination_listener(lambda _: self.lost.set())

    async def confirm(self) -> bool:
        """Ask the server now. A lock that was once in doubt stays lost."""
        held = False
        async with self._asking:
            with suppress(*FAILURES):
                held = await self._connection.fetchval(_HELD)
        if not held:
            self.lost.set()
        return not self.lost.is_set()

    async def watch(self) -> None:
        while await self.confirm():  # noqa: ASYNC110 (a dead network sends nothing to wait for)
            await asyncio.sleep(1)


class AdvisoryLocks:
    def __init__(self, settings: DatabaseSettings) -> None:
        self._url = settings.url.get_secret_value() if settings.url else None

    @asynccontextmanager
    async def hold(self, name: str) -> AsyncIterator[HeldLock]:
        """Waits for the lock. Raises `Upstream` if the database fails before it is granted."""
        connection = await self._take(name)
        held = HeldLock(connection)
        watching = asyncio.create_task(held.watch())
        try:
            yield held
        finally:
            watching.cancel()
            connection.terminate()

    async def _take(self, name: str) -> Any:
        try:
            connection = await asyncpg.connect(
                self._url, timeout=PATIENCE, command_timeout=PATIENCE, server_settings=_SESSION
            )
            try:
                # Asked again and again, since one long wait could not tell a busy lock from a dead connection.
                while not await connection.fetchval(_TAKE, name):  # noqa: ASYNC110
                    await asyncio.sleep(0.1)
            except BaseException:
                connection.terminate()
                raise
        except FAILURES as error:
            raise Upstream(f"the store failed ({type(error).__name__})", code="store_failed") from error
        return connection
