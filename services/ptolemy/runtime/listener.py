"""Runs an app under uvicorn until a signal arrives, then returns, so that the caller's clean-up runs."""

import asyncio
import gc
import signal
import socket
from collections.abc import Generator
from contextlib import contextmanager

import uvicorn
from starlette.types import ASGIApp

from ptolemy.errors import Refused
from ptolemy.runtime.drain import Drain

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Generator[None]:
        """uvicorn's own handling raises the signal again as it returns, which would skip that clean-up."""
        yield


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise Refused(f"cannot listen on {host}:{port}: {cause}. Choose another --port or --host.") from None


class Listener:
    def __init__(self, app: ASGIApp, host: str, port: int) -> None:
        self._socket = listen(host, port)
        # Connections inherit it. Under asyncio's own loop, each reply's body would otherwise wait 40 ms for an ACK.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{self._socket.getsockname()[1]}"
        self._drain = Drain(app)
        self._leaving: asyncio.Task[None] | None = None
        self._server = _Server(
            uvicorn.Config(
                self._drain,
                access_log=False,  # its lines would hold the question of every search; the gate writes its own
                log_config=None,
                log_level="warning",
                proxy_headers=False,
                server_header=False,
                ws="none",
                timeout_keep_alive=75,
                timeout_graceful_shutdown=25,
            )
        )

    async def serve(self) -> None:
        await self._server.serve([self._socket])

    async def run(self, drain: float = 0) -> None:
        """Serve as the process's main job. With `drain`, the first SIGTERM lets the callers move away first."""
        for number in _SIGNALS:
            asyncio.get_running_loop().add_signal_handler(number, self._signalled, number, drain)
        gc.freeze()  # what start-up made stays for good, and no collection need pause a request to look at it
        await self.serve()

    def _signalled(self, number: int, drain: float) -> None:
        if drain and number == signal.SIGTERM and self._leaving is None:
            self._leaving = asyncio.create_task(self._drain.leave(drain))
            self._leaving.add_done_callback(lambda _: self._server.handle_exit(number, None))
        else:
            self._server.handle_exit(number, None)

    def stop(self) -> None:
        self._server.should_exit = True
