import asyncio

import pytest


@pytest.fixture
def until():
    """Wait for the Brain named `default` to be in a phase, and give its state."""

    async def wait(waker, phase):
        async with asyncio.timeout(60):
            while not (state := await waker.state("default")) or state.phase != phase:  # noqa: ASYNC110
                await asyncio.sleep(0.01)
        return state

    return wait
