import asyncio

import pytest

from ptolemy.access import SYSTEM
from ptolemy.brain import state as brains


@pytest.fixture
async def database(database):
    """Other tests share it, and expect to find no Brain."""
    yield database
    async with database.write(SYSTEM) as tx:
        await brains.forget(tx, "default")


@pytest.fixture
def until():
    """Wait for the Brain named `default` to be in a phase, and give its state."""

    async def wait(waker, phase):
        async with asyncio.timeout(60):
            while not (state := await waker.state("default")) or state.phase != phase:  # noqa: ASYNC110
                await asyncio.sleep(0.01)
        return state

    return wait
