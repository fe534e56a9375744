"""A `Sandbox` on a temporary folder, for tests that need no pod. It isolates nothing, so keep commands harmless."""

import asyncio
import codecs
import os
import shutil
import signal
import tarfile
import tempfile
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from ptolemy_operator.worker.ports import Exit

TAIL = 4000


class FolderSandbox:
    def __init__(self, folder, env=None):
        self.folder, self.env, self.commands = Path(folder), dict(env or {}), []
        self.folder.mkdir(parents=True, exist_ok=True)

    async def put(self, tar):
        shutil.rmtree(self.folder)
        self.folder.mkdir()
        with tarfile.open(tar) as archive:
            archive.extractall(self.folder, filter="tar")

    @asynccontextmanager
    async def take(self):
        with tempfile.TemporaryDirectory() as scratch:
            with tarfile.open(path := Path(scratch, "checkout.tar"), "w") as archive:
                archive.add(self.folder, ".")
            yield path

    async def run(self, argv, timeout, *, env=None, stdin=b"", output=None):
        self.commands.append(list(argv))
        with tempfile.TemporaryFile() as given:
            given.write(stdin)
            given.seek(0)
            process = await asyncio.create_subprocess_exec(
                *("sh", "-c", 'exec "$@"', "sh", *argv),
                cwd=self.folder,
                env={"PATH": os.environ["PATH"], **self.env, **(env or {})},
                stdin=given,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.STDOUT,
                start_new_session=True,
            )
        decoder, tail = codecs.getincrementaldecoder("utf-8")("replace"), ""
        try:
            async with asyncio.timeout(timeout):
                while data := await process.stdout.read(65_536):
                    tail = (tail + (text := decoder.decode(data)))[-TAIL:]
                    if output:
                        await output(text)
                return Exit(await process.wait(), tail)
        except TimeoutError:
            return Exit(None, tail)
        finally:
            if process.returncode is None or not process.stdout.at_eof():
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                await process.communicate()
