"""The launcher of local mode: llama-server as a child process that cannot outlive its parent."""

import asyncio
import os
import signal
import socket
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from ptolemy.brain import llama
from ptolemy.brain.launcher import Launch, Server

GRACE = 2.0
"""Seconds from SIGTERM to SIGKILL. With a client still connected, llama-server never ends by itself."""

# The shell becomes the server, after leaving a watcher in its process group. The watcher reads a pipe that only we
# hold open, so however we end, even by SIGKILL, it sees the pipe close and kills the group.
_TETHER = """exec 3<&0; /bin/sh -c 'read _; kill -s KILL 0' <&3 >/dev/null 2>&1 & exec "$@" </dev/null 3<&-"""


class ProcessLauncher:
    def __init__(self, name: str, api_key: str) -> None:
        self.on_change: Callable[[], None] = lambda: None
        self._name, self._api_key = name, api_key
        self._server: Server | None = None
        self._stop = asyncio.Event()
        self._task: asyncio.Task[None] | None = None

    async def observe(self) -> Server | None:
        return self._server

    async def start(self, launch: Launch) -> None:
        with socket.create_server(("127.0.0.1", 0)) as spare:
            host, port = spare.getsockname()
        self._stop = asyncio.Event()
        self._server = Server(launch.revision, "loading", f"http://{host}:{port}")
        command = [launch.program, *llama.arguments(launch, self._name, host, port)]
        self._task = asyncio.create_task(self._run(command, self._server))
        self.on_change()

    async def stop(self) -> None:
        if self._server:
            self._stop.set()
            self._see(None if self._server.stage == "failed" else replace(self._server, stage="stopping"))

    async def aclose(self) -> None:
        await self.stop()
        if self._task:
            await self._task

    async def _run(self, command: list[str], server: Server) -> None:
        try:
            reason, detail = "ServerExited", await self._supervise(command)
        except (OSError, ValueError) as error:
            reason, detail = "CannotStart", str(error)
        self._see(None if self._stop.is_set() else Server(server.revision, "failed", None, reason, detail))

    async def _supervise(self, command: list[str]) -> str:
        # LLAMA_ARG_* variables are flags by another name, and would go around the guard.
        environment = {key: value for key, value in os.environ.items() if not key.startswith(("LLAMA_", "PTOLEMY_"))}
        watched, held = os.pipe()
        with os.fdopen(held, "wb"), os.fdopen(watched, "rb") as tether:
            process = await asyncio.create_subprocess_exec(
                *("/bin/sh", "-c", _TETHER, "sh", *command),
                stdin=tether,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.STDOUT,
                env=environment | {llama.KEY_VARIABLE: self._api_key},
                start_new_session=True,
            )
            ending = asyncio.create_task(self._end(process.pid))
            try:
                log = await _beginning(process.stdout)
                return llama.why_it_exited(log, await process.wait())
            finally:
                ending.cancel()

    async def _end(self, pid: int) -> None:
        await self._stop.wait()
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGTERM)
            await asyncio.sleep(GRACE)
            os.killpg(pid, signal.SIGKILL)

    def _see(self, server: Server | None) -> None:
        self._server = server
        self.on_change()


async def _beginning(output: asyncio.StreamReader | None) -> str:
    """Read to the end, so that the server never blocks on its log, and keep only the start."""
    kept = b""
    while output and (chunk := await output.read(65536)):
        kept += chunk[: llama.LOG_BYTES - len(kept)]
    return kept.decode(errors="replace")
