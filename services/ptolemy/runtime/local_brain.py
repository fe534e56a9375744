"""Local mode's Brain: the same lifecycle as in a cluster, with a child process in place of the pod.

Processes that share a data folder share its Brain, so `ptolemy ask` uses the one that `ptolemy serve --model` runs.
"""

import asyncio
import logging
import os
import secrets
import shutil
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from ptolemy.access import SYSTEM
from ptolemy.brain import guard
from ptolemy.brain import state as brains
from ptolemy.brain.controller import TICK, Controller, Plan
from ptolemy.brain.launcher import Launch
from ptolemy.brain.lease import no_such_brain
from ptolemy.brain.waker import BrainState, Endpoint, Phase, Waker
from ptolemy.database import Database
from ptolemy.errors import Refused
from ptolemy.providers.brain_seat import Seat
from ptolemy.providers.llama_health import open_probe
from ptolemy.providers.llama_process import ProcessLauncher
from ptolemy.settings import Settings
from ptolemy.settings.brain import BrainSettings

log = logging.getLogger(__name__)


@asynccontextmanager
async def local_brain(database: Database, settings: Settings) -> AsyncIterator[Waker]:
    """The model loads in the background, so entering is quick."""
    seat = Seat(settings.data)
    async with AsyncExitStack() as stack:
        if settings.brain.model is not None:
            launch = _launch(settings.brain.model, settings.brain)
            settings.data.mkdir(parents=True, exist_ok=True, mode=0o700)
            running = asyncio.create_task(_run(database, settings.brain, launch, seat))
            stack.push_async_callback(_cancel, running)
            while not (holder := seat.holder()) and not running.done():
                await asyncio.wait([running], timeout=0.01)
            if holder is None:
                await running
            elif holder["model"] != _model(launch):
                raise Refused(
                    f"another process runs {holder['model']} for {settings.data}; "
                    "leave --model out to use that one, or give another --data"
                )
        waker = _SeatWaker(database, settings.brain, seat)
        stack.push_async_callback(waker.aclose)
        yield waker


class _SeatWaker(Waker):
    def __init__(self, database: Database, settings: BrainSettings, seat: Seat) -> None:
        super().__init__(database, settings)
        self._seat = seat

    async def state(self, name: str) -> BrainState | None:
        return await super().state(name) if self._seat.holder() else None

    @asynccontextmanager
    async def lease(self, name: str) -> AsyncIterator[Endpoint]:
        if not self._seat.holder():
            raise no_such_brain(name)
        async with super().lease(name) as endpoint:
            yield endpoint

    def _api_key(self) -> str:
        return (self._seat.holder() or {}).get("api_key", "")


async def _run(database: Database, settings: BrainSettings, launch: Launch, seat: Seat) -> None:
    """Runs the Brain until cancelled, from the moment that no other process does."""
    key = settings.api_key.get_secret_value() if settings.api_key else secrets.token_urlsafe(32)
    reported: tuple[Phase, str] | None = None

    async def report(_: Plan, state: BrainState) -> None:
        nonlocal reported
        if reported != (reported := (state.phase, state.explanation)):
            level = logging.ERROR if state.phase is Phase.FAILED else logging.INFO
            log.log(level, "Brain %s is %s: %s", state.name, *reported)

    while not seat.take():  # noqa: ASYNC110 - the lock is another process's
        await asyncio.sleep(TICK)
    async with AsyncExitStack() as stack:
        stack.callback(seat.leave)
        async with database.write(SYSTEM) as tx:
            for name in await brains.names(tx):
                await brains.forget(tx, name)
        launcher = ProcessLauncher(settings.name, key)
        stack.push_async_callback(launcher.aclose)
        probe = await stack.enter_async_context(open_probe())
        controller = Controller(database, settings.name, Plan(launch, settings.idle_ttl), launcher, probe, report)
        launcher.on_change = controller.rouse
        await controller.step()
        seat.announce(model=_model(launch), api_key=key)
        await controller.run()


def _launch(model: Path, settings: BrainSettings) -> Launch:
    model = model.expanduser()
    if not model.is_file():
        found = ", ".join(sorted(file.name for file in model.parent.glob("*.gguf"))[:10])
        raise Refused(
            f"there is no model file {model}; " + (f"found beside it: {found}" if found else "name a GGUF file")
        )
    binary = shutil.which(os.path.expanduser(settings.binary))  # noqa: PTH111 - Path would drop a leading ./
    if binary is None:
        raise Refused(
            f"cannot find {settings.binary}; install llama.cpp (brew install llama.cpp, or conda install -c "
            "conda-forge llama.cpp), or set PTOLEMY_BRAIN_BINARY to its llama-server"
        )
    launch = Launch(str(binary), str(model.parent.resolve()), model.name, tuple(settings.args))
    if refusal := guard.refusal(launch):
        raise Refused(f"the Brain's settings are not allowed: {refusal}")
    return launch


def _model(launch: Launch) -> str:
    return str(Path(launch.folder, launch.model))


async def _cancel(task: asyncio.Task[None]) -> None:
    task.cancel()
    await asyncio.wait([task])
    if not task.cancelled():
        task.result()
