"""Replicas of admission on the shared test database, each test with a principal of its own."""

from contextlib import AsyncExitStack

import pytest

from ptolemy.runtime.admission import open_admission
from ptolemy.settings import Settings
from tests.support.memory import member


@pytest.fixture
def ana(project):
    return member(f"ana-{project}", project)


@pytest.fixture
async def replica(database):
    async with AsyncExitStack() as stack:
        yield lambda **quota: stack.enter_async_context(open_admission(database, Settings(quota=quota)))
