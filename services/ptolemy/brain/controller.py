"""Runs one Brain: observe, decide, act. The operator has one for each resource, and local mode has one."""

import asyncio
import logging
import math
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from ptolemy.access import SYSTEM
from ptolemy.brain import hibernation, wakes
from ptolemy.brain import state as brains
from ptolemy.brain.guard import GuardedLauncher, explain
from ptolemy.brain.launcher import Launch, Server
from ptolemy.brain.lifecycle import Decision, Desired, decide, shown
from ptolemy.brain.metrics import Meter
from ptolemy.brain.state import BrainState
from ptolemy.brain.watchdog import Watchdog
from ptolemy.database import Database, Transaction
from ptolemy.errors import PtolemyError
from ptolemy.resources.brain import Phase

log = logging.getLogger(__name__)

TICK = 0.5
"""Seconds between looks when nothing rouses the controller."""
LONGEST_REST = 60.0
"""While a Brain rests, the time between looks grows to this. Whatever can end its rest also rouses the controller."""
POLL = 0.02
"""Seconds between requests to /health while the model loads."""

Probe = Callable[[str], Awaitable[bool]]
Report = Callable[["Plan", BrainState, BrainState], Awaitable[None]]
"""Takes the state, and then the same as the plan's author should be told it."""


@dataclass(frozen=True, slots=True)
class Plan:
    """What the Brain's owner asks for."""

    launch: Launch
    idle_ttl: float
    suspend: bool = False
    generation: int = 0


def _puts_to_sleep(before: BrainState, decision: Decision, server: Server | None) -> bool:
    """Whether a healthy server is withdrawn though its spec has not changed."""
    healthy = server is not None and server.stage == "ready" and server.revision == decision.state.revision
    return healthy and before.endpoint is not None and decision.state.endpoint is None


class Controller:
    def __init__(
        self,
        database: Database,
        name: str,
        plan: Plan,
        launcher: GuardedLauncher,
        probe: Probe,
        report: Report,
    ) -> None:
        self.plan = plan
        self.launch = plan.launch
        """What a wake starts: the plan's launch, or the last allowed one while that is refused."""
        self.gives_way_to: str | None = None
        self.endpoint: str | None = None
        self.kept_awake = False
        """The guard would not let it hibernate, when last asked about this server."""
        self.resting = False
        """It is hibernated, and depends on no approval, which could end unannounced."""
        self._tick = TICK
        self.meter = Meter(name)
        self._watchdog = Watchdog(probe)
        self._database, self._name, self._launcher, self._probe, self._report = database, name, launcher, probe, report
        self._roused = asyncio.Event()
        self._loaded: Server | None = None

    def rouse(self) -> None:
        """Say that the plan or the server has changed."""
        self._roused.set()

    async def run(self) -> None:
        while True:
            try:
                async with self._database.subscribe(brains.demand_changed(self._name)) as self._roused:
                    while True:
                        self._roused.clear()
                        await self._pause(await self.step())
            except PtolemyError as error:
                log.warning("Brain %s: %s; trying again", self._name, error.message)
                await asyncio.sleep(1)

    async def step(self) -> Server | None:
        plan = self.plan
        verdict = await self._launcher.verdict(plan.launch)
        refusal = None if verdict.allowed else explain(verdict)
        earlier = None if verdict.allowed else await self._last_allowed(plan.launch)
        launch = self.launch = earlier or plan.launch
        desired = Desired(launch.revision, plan.idle_ttl, plan.suspend, refusal, awaiting=verdict.effect == "ask")
        desired = replace(desired, gives_way_to=self.gives_way_to, stands_in=earlier is not None)
        server = await self._watchdog.check(await self._launcher.observe(), self.endpoint)
        await self._note_if_loaded(server)
        async with self._database.read(SYSTEM) as tx:
            before = await brains.read(tx, self._name)
            if ordered := bool(server) and await hibernation.is_requested(tx, self._name):
                desired = replace(desired, idle_ttl=0)
            if server and server.stage == "loading" and (self._loaded or (before and before.endpoint == server.url)):
                server = replace(server, stage="ready")
            decision = await self._decide(tx, desired, before, server)
        may_sleep = ordered or plan.suspend  # the guard has judged the one, and RBAC or /brain/stop the other
        if before and not may_sleep and _puts_to_sleep(before, decision, server):
            may_sleep = await self._launcher.may_hibernate(before.revision)
            self.kept_awake = not may_sleep
            decision = decision if may_sleep else Decision(before)
        if decision.state != before:
            async with self._database.write(SYSTEM) as tx:
                await brains.lock(tx, self._name)
                before = await brains.read(tx, self._name)
                decision = await self._decide(tx, desired, before, server)
                if before and not may_sleep and _puts_to_sleep(before, decision, server):
                    decision = Decision(before)
                await brains.save(tx, decision.state)
        self.endpoint = decision.state.endpoint
        self.kept_awake &= self.endpoint is not None
        self.resting = decision.state.phase is Phase.HIBERNATED and verdict.allowed and not verdict.approval_id
        self.meter.saw(decision.state.phase)
        if decision.action == "start":
            await self._launcher.start(launch)
        elif decision.action == "stop" and server:
            await self._launcher.stop(server)
        elif verdict.unused and decision.state.last_used_at:
            await self._launcher.adopt(launch)
        await self._report(plan, decision.state, shown(desired, decision.state))
        return server

    async def _note_if_loaded(self, server: Server | None) -> None:
        """A small model has loaded by the time its pod shows an address; its callers must not wait for a report."""
        if server != self._loaded:
            url = server.url if server and server.stage == "loading" else None
            self._loaded = server if url and url != self.endpoint and await self._probe(url) else None

    async def _last_allowed(self, refused: Launch) -> Launch | None:
        async with self._database.read(SYSTEM) as tx:
            state = await brains.read(tx, self._name)
        return await self._launcher.earlier(state.revision, refused.uid) if state else None

    async def _decide(
        self, tx: Transaction, desired: Desired, state: BrainState | None, server: Server | None
    ) -> Decision:
        now = await tx.now()
        demand, ttl = await brains.demand(tx, self._name, now), self.plan.idle_ttl
        decision = decide(desired, state or BrainState(self._name), server, demand, now)
        state = replace(decision.state, model=self.launch.model, idle_ttl=ttl if math.isfinite(ttl) else None)
        return Decision(wakes.timed(state, now), decision.action)

    async def _pause(self, server: Server | None) -> None:
        """Wait to be roused, for the next tick, or for a loading model to be ready."""
        url = server.url if server and server.stage == "loading" else None
        self._tick = min(4 * self._tick, LONGEST_REST) if self.resting else TICK
        until = time.monotonic() + self._tick
        while not self._roused.is_set() and time.monotonic() < until:
            if url and await self._probe(url):
                self._loaded = server
                return
            with suppress(TimeoutError):
                async with asyncio.timeout(POLL if url else self._tick):
                    await self._roused.wait()
