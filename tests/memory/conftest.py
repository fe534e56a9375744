from contextlib import AsyncExitStack

import httpx
import pytest

from ptolemy.http.app import make_app
from ptolemy.runtime.apps import _routers


@pytest.fixture(scope="session")
async def as_(runtime):
    """`as_(principal)` is a client of the real routes whose requests run as that principal."""
    principals = []

    async def authenticate(headers):
        return principals[int(headers["x-principal"])]

    transport = httpx.ASGITransport(make_app(_routers(runtime, "api"), authenticate, lambda: True))

    def connect(principal):
        principals.append(principal)
        headers = {"x-principal": str(len(principals) - 1)}
        client = httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1", headers=headers)
        stack.push_async_callback(client.aclose)
        return client

    async with AsyncExitStack() as stack:
        yield connect
