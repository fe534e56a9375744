"""A `Sandbox` in one running pod. It runs one command at a time, and nothing that a command starts outlives it."""

import asyncio
import os
import shlex
import tempfile
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from ptolemy.errors import Upstream
from ptolemy_operator.cluster import Cluster, Json
from ptolemy_operator.worker.pods import diagnosis
from ptolemy_operator.worker.pods.channels import FRAME, Sink, execute
from ptolemy_operator.worker.pods.manifests import CHECKOUT, HOME
from ptolemy_operator.worker.pods.transcript import Transcript
from ptolemy_operator.worker.ports import Exit, Fault, Output

_TRANSFER, _BRIEF = 600, 30  # seconds
_KILLED = (137, 143)
_END_OF_TAR = bytes(1024)

_PREPARE = f"command -v tar >/dev/null && command -v sleep >/dev/null || exit 127; mkdir -p {HOME} {CHECKOUT}"
_PUT = f"chmod -R u+rwX {CHECKOUT} 2>/dev/null; rm -rf {CHECKOUT} && mkdir {CHECKOUT} && cd {CHECKOUT} && tar -xf -"
_TAKE = f"cd {CHECKOUT} && tar -cf - ."
# A container has its own process namespace, so this reaches every process in it but process 1, and no other.
_END_ALL = "kill -9 -1 2>/dev/null"
# The command comes as the first line of stdin, since the request's URL is limited in size and is audited.
_RUN = f"""newline='
'
IFS= read -r line && cd {CHECKOUT} && (eval "$line") 2>&1
code=$?; {_END_ALL}; exit $code"""


def command_line(argv: Sequence[str], env: Mapping[str, str]) -> bytes:
    """One line of shell, in which every word stays one literal word."""

    def word(text: str) -> str:
        return '"$newline"'.join(map(shlex.quote, text.replace("\0", "").split("\n")))

    exports = "".join(f"export {word(f'{name}={value}')}; " for name, value in env.items())
    return f"{exports}exec {' '.join(map(word, argv))}\n".encode(errors="replace")


class PodSandbox:
    def __init__(self, cluster: Cluster, manifest: Json, most_bytes: int) -> None:
        self._cluster, self._most_bytes = cluster, most_bytes
        self.name: str = manifest["metadata"]["name"]
        self._container: str = manifest["spec"]["containers"][0]["name"]
        self._settled = True
        """Every command that was sent has been seen to end."""

    async def pod(self) -> Json | None:
        """None also when another pod has the name by now."""
        pod = await self._cluster.get("pods", self.name)
        return pod if pod and any(each["name"] == self._container for each in pod["spec"]["containers"]) else None

    async def prepare(self) -> None:
        """Raises `Upstream` until the container runs."""
        code = await self._brief(_PREPARE)
        if code == 127:
            raise Fault("ImageUnusable", f"tar or sleep is missing; {diagnosis.NEEDS}")
        if code:
            raise Upstream(f"its folders could not be made (exit code {code})")

    async def silence(self) -> bool:
        """Whether it is certain that nothing but the idle process 1 runs, or will."""
        with suppress(Upstream):
            return self._settled and await self._brief(f"{_END_ALL}; exit 0") == 0
        return False

    async def put(self, tar: Path) -> None:
        with tar.open("rb") as file:
            await self._transfer(_PUT, iter(lambda: file.read(FRAME), b""), None)

    @asynccontextmanager
    async def take(self) -> AsyncIterator[Path]:
        file = tempfile.NamedTemporaryFile(suffix=".tar")  # noqa: SIM115
        try:

            async def keep(data: bytes) -> None:
                if file.tell() + len(data) > self._most_bytes:
                    limit = f"{self._most_bytes >> 20} MiB"
                    raise Fault("TooLarge", f"the checkout is over {limit}; keep builds and caches under $HOME")
                file.write(data)

            await self._transfer(_TAKE, (), keep)
            # A tar that was cut between two files would read as a change that deletes the rest.
            file.seek(-min(file.tell(), len(_END_OF_TAR)), os.SEEK_END)
            if file.read() != _END_OF_TAR:
                raise Fault("PodLost", "the checkout arrived incomplete", passing=True)
            yield Path(file.name)
        finally:
            await asyncio.to_thread(file.close)  # Deleting a large tar takes a second or more.

    async def run(
        self,
        argv: Sequence[str],
        timeout: float,
        *,
        env: Mapping[str, str] | None = None,
        stdin: bytes = b"",
        output: Output | None = None,
    ) -> Exit:
        said = Transcript(output)
        code = await self._script(_RUN, (command_line(argv, env or {}), stdin), said.add, said.add, timeout)
        await said.close()
        return Exit(code, said.tail)

    async def _transfer(self, script: str, stdin: Iterable[bytes], out: Sink | None) -> None:
        said = Transcript()
        code = await self._script(script, stdin, out or said.add, said.add, _TRANSFER)
        if code != 0:
            raise Fault("CopyFailed", f"the checkout could not be copied: {said.tail[-1000:]}", passing=code is None)

    async def _script(self, script: str, stdin: Iterable[bytes], out: Sink, err: Sink, timeout: float) -> int | None:
        """None when it ran out of time, and has been ended."""
        code, before, self._settled = None, self._settled, False
        try:
            try:
                async with asyncio.timeout(timeout):
                    argv = ["sh", "-c", script]
                    code = await execute(self._cluster, self.name, self._container, argv, stdin, out, err)
            except TimeoutError:
                await self._brief(_END_ALL)
            except asyncio.CancelledError:
                with suppress(Upstream):
                    await self._brief(_END_ALL)
                raise
            if code in _KILLED:  # a pod that is taken away must not read as red tests
                await self._brief(_END_ALL)
                if (fault := diagnosis.trouble(await self.pod())) and fault.reason != "ServiceFailed":
                    raise fault
        except Upstream as error:
            raise await self._why(error) from None
        self._settled = before and code is not None
        return code

    async def _brief(self, script: str) -> int:
        ignore = Transcript().add
        try:
            async with asyncio.timeout(_BRIEF):
                return await execute(
                    self._cluster, self.name, self._container, ["sh", "-c", script], (), ignore, ignore
                )
        except TimeoutError:
            raise Upstream("the pod does not answer") from None

    async def _why(self, error: Upstream) -> Fault:
        """The pod's status lags behind its container by a second or so."""
        for pause in (0, 1, 1):
            await asyncio.sleep(pause)
            with suppress(Upstream):
                if fault := diagnosis.trouble(await self.pod()):
                    return fault
        return Fault("PodLost", error.message, passing=True)
