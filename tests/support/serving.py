"""A real HTTP server inside the test's own process."""

import asyncio
from contextlib import asynccontextmanager

import httpx

from ptolemy.runtime.listener import Listener
from ptolemy.runtime.local import open_local
from ptolemy.runtime.server import migrate, open_server

TOKEN = "test-token"


@asynccontextmanager
async def open_runtime(settings):
    """Either mode, as the settings say."""
    if settings.database.url:
        await migrate(settings)
    async with (open_server if settings.database.url else open_local)(settings) as runtime:
        yield runtime


@asynccontextmanager
async def serving(app, token=TOKEN):
    listener = Listener(app, "127.0.0.1", 0)
    running = asyncio.create_task(listener.serve())
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    try:
        async with httpx.AsyncClient(base_url=listener.url, headers=headers, timeout=120, trust_env=False) as client:
            yield client
    finally:
        listener.stop()
        await running
