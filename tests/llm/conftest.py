"""Scripted servers on loopback."""

import asyncio
from contextlib import AsyncExitStack, suppress

import pytest


class Server:
    """In `script`, bytes are sent and a number is slept for."""

    def __init__(self, script):
        self.script, self.heard, self.open, self.most = script, [], 0, 0

    async def handle(self, reader, writer):
        with suppress(OSError, asyncio.IncompleteReadError):
            self.heard.append((await reader.readuntil(b"\r\n\r\n")).decode().lower())
            self.open += 1
            self.most = max(self.most, self.open)
            for step in self.script:
                if isinstance(step, bytes):
                    writer.write(step)
                    await writer.drain()
                else:
                    await asyncio.sleep(step)
            self.open -= 1
        writer.close()


@pytest.fixture
async def serve():
    async with AsyncExitStack() as stack:

        async def start(*script, tls=None):
            server = Server(script)
            listener = await stack.enter_async_context(
                await asyncio.start_server(server.handle, "127.0.0.1", 0, ssl=tls)
            )
            server.port = listener.sockets[0].getsockname()[1]
            server.url = f"http://127.0.0.1:{server.port}"
            return server

        yield start
