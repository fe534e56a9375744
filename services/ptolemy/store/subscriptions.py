"""Who in this process waits on which notification channel."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class Subscriptions:
    def __init__(self) -> None:
        self._events: defaultdict[str, set[asyncio.Event]] = defaultdict(set)

    @asynccontextmanager
    async def subscribe(self, channel: str) -> AsyncIterator[asyncio.Event]:
        event = asyncio.Event()
        self._events[channel].add(event)
        try:
            yield event
        finally:
            self._events[channel].discard(event)

    def rouse(self, channel: str) -> None:
        for event in self._events.get(channel, ()):
            event.set()

    def rouse_all(self) -> None:
        for channel in self._events:
            self.rouse(channel)
