"""Work that an event can call off."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar

T = TypeVar("T")


class Interrupted(Exception):
    """A step was called off, through nobody's fault. The status says where to go on from."""


class Changes:
    """Wakes all who wait for some state in memory."""

    def __init__(self) -> None:
        self._changed = asyncio.Event()

    def announce(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    async def until(self, holds: Callable[[], object]) -> None:
        while not holds():
            await self._changed.wait()


async def unless(work: Coroutine[Any, Any, T], *stops: Awaitable[object]) -> T:
    """Raises `Interrupted` if one of `stops` comes first, once the work has cleaned up after itself."""
    working = asyncio.create_task(work)
    tasks: list[asyncio.Future[Any]] = [working, *map(asyncio.ensure_future, stops)]
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    if working.cancelled():
        raise Interrupted
    return working.result()
