"""What both launchers know of llama-server: its command line, and how it words a failed start."""

import re
from pathlib import PurePosixPath

from ptolemy.brain.launcher import Launch

KEY_VARIABLE = "LLAMA_API_KEY"
"""The key goes in the environment, since a command line is there for all to read."""
LOG_BYTES = 256 * 1024
CACHE_RAM_MIB = 1024

_ERROR = re.compile(r"^[\d.]+ E +(.+)|^(.*\b(?:error|failed)\b.*)", re.MULTILINE)
_ASIDE = re.compile(r"^[\d.]+ [IWD] .*", re.MULTILINE)
_SERVING = re.compile("model loaded|server is listening")


def arguments(launch: Launch, name: str, host: str, port: int, memory_limit: int | None = None) -> list[str]:
    """The user's flags come last, so that one which lacks its value cannot swallow one of ours."""
    cache = CACHE_RAM_MIB if memory_limit is None else min(memory_limit // 8 >> 20, 8192)
    model = str(PurePosixPath(launch.folder, launch.model))
    return [
        *("--model", model, "--alias", name, "--host", host, "--port", str(port)),
        *("--no-webui", "--no-slots", "--cache-ram", str(cache)),
        *launch.args,
    ]


def why_it_exited(log: str, status: int) -> str:
    """The first error, since the last one is generic. What it logged while serving may quote a prompt, and is left."""
    found = None if _SERVING.search(log) else _ERROR.search(_ASIDE.sub("", log))
    if found:
        return (found[1] or found[2]).strip()[:500]
    return "it was killed, as happens when the machine runs out of memory" if status == -9 else f"exit status {status}"
