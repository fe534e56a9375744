"""Runs git with none of the machine's configuration, and leaves no process behind."""

import asyncio
import os
import signal
from collections.abc import Container, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE
from typing import IO

from ptolemy_operator.worker.ports import Fault

SECONDS = 600.0
MOST_OUTPUT = 128 << 20
INHERITED = ("PATH", "HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy")
ENVIRONMENT = {
    "HOME": os.devnull,
    "LC_ALL": "C",
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_ATTR_NOSYSTEM": "1",
    "GIT_ALLOW_PROTOCOL": "https:ssh",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_AUTHOR_NAME": "Ptolemy",
    "GIT_AUTHOR_EMAIL": "worker@ptolemy.invalid",
    "GIT_COMMITTER_NAME": "Ptolemy",
    "GIT_COMMITTER_EMAIL": "worker@ptolemy.invalid",
}
CONFIGURATION = {
    "core.hooksPath": os.devnull,
    "core.protectHFS": "true",
    "gc.autoDetach": "false",
    "http.followRedirects": "false",
    "http.lowSpeedLimit": "1",
    "http.lowSpeedTime": "120",
    # git's defaults are sized for a workstation, and the operator's memory is small.
    "core.bigFileThreshold": "16m",
    "core.deltaBaseCacheLimit": "32m",
    "pack.threads": "1",
    "pack.windowMemory": "32m",
    "tar.umask": "022",
}


@dataclass(frozen=True, slots=True)
class Result:
    code: int
    output: bytes
    errors: str

    @property
    def line(self) -> str:
        return self.output.decode().strip()

    @property
    def fields(self) -> list[bytes]:
        """What a command printed under `-z`."""
        return self.output.split(b"\0")[:-1]


class GitFailed(Exception):
    """git ended with a code that the caller did not expect."""

    def __init__(self, result: Result) -> None:
        super().__init__(f"git ended with code {result.code}")
        self.result = result


async def git(
    folder: Path | None,
    *arguments: str,
    stdin: bytes | IO[bytes] = b"",
    env: Mapping[str, str] | None = None,
    config: Mapping[str, str] | None = None,
    cwd: Path | None = None,
    codes: Container[int] = (0,),
    timeout: float = SECONDS,
) -> Result:
    """`config` travels in the environment, so it is in no argument list and no file."""
    settings = {**CONFIGURATION, **(config or {})}
    environment = {name: os.environ[name] for name in INHERITED if name in os.environ} | ENVIRONMENT | dict(env or {})
    environment |= {"GIT_DIR": str(folder or os.devnull), "GIT_CONFIG_COUNT": str(len(settings))}
    for number, (key, value) in enumerate(settings.items()):
        environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    process = await asyncio.create_subprocess_exec(
        "git",
        *arguments,
        stdin=PIPE if isinstance(stdin, bytes) else stdin,
        stdout=PIPE,
        stderr=PIPE,
        env=environment,
        cwd=cwd or "/",
        start_new_session=True,
    )
    assert process.stdout and process.stderr
    errors = asyncio.create_task(_end_of(process.stderr))
    try:
        async with asyncio.timeout(timeout):
            if process.stdin and isinstance(stdin, bytes):
                process.stdin.write(stdin)
                process.stdin.close()
            output = await _all_of(process.stdout)
            result = Result(await process.wait(), output, await errors)
    except BaseException as error:
        errors.cancel()
        # On SIGTERM git removes its lock files. The group holds ssh or the HTTPS transport too.
        _signal(process.pid, signal.SIGTERM)
        asyncio.get_running_loop().call_later(2, lambda: _signal(process.pid) if process.returncode is None else None)
        if isinstance(error, TimeoutError):
            raise Fault("GitTimeout", f"git {arguments[0]} took more than {timeout:g} s", passing=True) from None
        raise
    if result.code not in codes:
        raise GitFailed(result)
    return result


async def _all_of(stream: asyncio.StreamReader) -> bytes:
    output = bytearray()
    while chunk := await stream.read(1 << 16):
        output += chunk
        if len(output) > MOST_OUTPUT:
            raise Fault("TooLarge", "the repository has more branches or files than a Worker can list")
    return bytes(output)


async def _end_of(stream: asyncio.StreamReader) -> str:
    end = b""
    while chunk := await stream.read(1 << 16):
        end = (end + chunk)[-(1 << 16) :]
    return end.decode(errors="replace")


def _signal(group: int, number: int = signal.SIGKILL) -> None:
    with suppress(ProcessLookupError):
        os.killpg(group, number)
