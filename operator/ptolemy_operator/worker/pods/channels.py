"""One command over `pods/exec`. Each WebSocket frame starts with its channel's number; version 5 can close stdin."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from urllib.parse import urlencode

import aiohttp

from ptolemy.errors import Upstream
from ptolemy_operator.cluster import Cluster

_STDIN, _STDOUT, _STDERR, _STATUS, _CLOSE = 0, 1, 2, 3, 255
_PROTOCOL = "v5.channel.k8s.io"
FRAME = 32 << 10

Sink = Callable[[bytes], Awaitable[None]]


async def execute(
    cluster: Cluster, pod: str, container: str, argv: Sequence[str], stdin: Iterable[bytes], out: Sink, err: Sink
) -> int:
    """Return its exit code, or raise `Upstream`. Losing the connection does not end the command."""
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), "true")
    query = urlencode({"container": container, "command": argv} | streams, doseq=True)
    async with cluster.socket(f"pods/{pod}/exec?{query}", _PROTOCOL) as socket:
        feeding = asyncio.create_task(_feed(socket, stdin))
        try:
            async for frame in socket:
                if frame.type is not aiohttp.WSMsgType.BINARY or len(frame.data) < 2:
                    continue
                channel, data = frame.data[0], frame.data[1:]
                if channel == _STATUS:
                    return _exit_code(data)
                await {_STDOUT: out, _STDERR: err}[channel](data)
        finally:
            feeding.cancel()
    raise Upstream("the connection to the pod was lost")


async def _feed(socket: aiohttp.ClientWebSocketResponse, stdin: Iterable[bytes]) -> None:
    with suppress(ConnectionError, aiohttp.ClientError):  # the command need not read it all
        for chunk in stdin:
            for start in range(0, len(chunk), FRAME):
                await socket.send_bytes(bytes([_STDIN]) + chunk[start : start + FRAME])
        await socket.send_bytes(bytes([_CLOSE, _STDIN]))


def _exit_code(data: bytes) -> int:
    status = json.loads(data)
    if status["status"] == "Success":
        return 0
    for cause in status.get("details", {}).get("causes", []):
        if cause.get("reason") == "ExitCode":
            return int(cause["message"])
    raise Upstream(f"the command could not be started: {status.get('message', '')}")
