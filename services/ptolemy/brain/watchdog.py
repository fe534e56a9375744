"""Notices a server that has loaded its model and then stopped answering, which neither launcher would see."""

import time
from collections.abc import Awaitable, Callable

from ptolemy.brain.launcher import Server

EVERY = 5.0
MISSES = 12
"""Counted, not timed, so that a machine that was asleep does not blame its server."""


class Watchdog:
    def __init__(self, probe: Callable[[str], Awaitable[bool]]) -> None:
        self._probe = probe
        self._next, self._misses = 0.0, 0

    async def check(self, server: Server | None, endpoint: str | None) -> Server | None:
        """The server as it was seen, or as failed once the endpoint that callers get has long been silent."""
        if server is None or endpoint is None or server.url != endpoint:
            self._next, self._misses = time.monotonic() + EVERY, 0
            return server
        if time.monotonic() >= self._next:
            self._next = time.monotonic() + EVERY
            self._misses = 0 if await self._probe(endpoint) else self._misses + 1
        if self._misses < MISSES:
            return server
        return Server(server.revision, "failed", None, "Unresponsive", f"/health failed {MISSES} times in a row")
