"""Wakers and a controller that meet only in the database. The launcher is scripted: the subject is the leases."""

import asyncio
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import timedelta

import pytest
from prometheus_client import REGISTRY

from ptolemy.access import SYSTEM
from ptolemy.brain import controller, lease
from ptolemy.brain import state as brains
from ptolemy.brain.controller import Controller, Plan
from ptolemy.brain.guard import GuardedLauncher
from ptolemy.brain.launcher import Launch, Server
from ptolemy.brain.waker import Phase, Waker
from ptolemy.errors import Upstream
from ptolemy.policy.file import default_rules
from ptolemy.policy.guard import Guard
from ptolemy.settings.brain import BrainSettings

LAUNCH = Launch("llama-server", "/models", "a.gguf", ())


class Scene:
    """One Brain with its controller, and two replicas of a service."""

    def __init__(self, database):
        self.server, self.starts, self.loads, self.stops = None, 0, True, True
        self.guarded = GuardedLauncher(Guard(database, default_rules()), "default", self)
        self.controller = Controller(database, "default", Plan(LAUNCH, 0.1), self.guarded, self.probe, self.report)
        self.waker, self.other = (Waker(database, BrainSettings(api_key="key")) for _ in range(2))

    async def observe(self):
        return self.server

    async def start(self, launch):
        self.starts += 1
        self.see(Server(launch.revision, "loading", f"http://server-{self.starts}"))

    async def stop(self):
        self.see(None if self.stops else replace(self.server, stage="stopping"))

    async def probe(self, url):
        return self.loads

    async def report(self, plan, state, shown):
        pass

    def see(self, server):
        self.server = server
        self.controller.rouse()

    def edit(self, **changes):
        self.controller.plan = replace(self.controller.plan, **changes)
        self.controller.rouse()

    @asynccontextmanager
    async def controlled(self):
        task = asyncio.create_task(self.controller.run())
        try:
            yield
        finally:
            task.cancel()
            await asyncio.wait([task])


@pytest.fixture
async def uncontrolled(database, monkeypatch):
    monkeypatch.setattr(lease, "LINGER", 0.05)
    monkeypatch.setattr(lease, "TICK", 0.05)
    monkeypatch.setattr(controller, "TICK", 0.05)
    scene = Scene(database)
    yield scene
    await scene.waker.aclose()
    await scene.other.aclose()


@pytest.fixture
async def scene(uncontrolled, until):
    """It begins hibernated, after one load."""
    async with uncontrolled.controlled():
        await until(uncontrolled.waker, Phase.HIBERNATED)
        yield uncontrolled


async def ask(waker):
    async with waker.lease("default") as endpoint:
        return endpoint.url


async def test_an_unknown_brain_has_no_state_and_no_lease(uncontrolled):
    assert await uncontrolled.waker.state("default") is None
    with pytest.raises(Upstream, match='no Brain named "default"'):
        await ask(uncontrolled.waker)


async def test_fifty_callers_in_two_replicas_share_one_load_though_the_first_hangs_up(scene, until):
    scene.loads = False
    first, *rest = (asyncio.create_task(ask(waker)) for waker in [scene.waker, scene.other] * 25)
    await until(scene.waker, Phase.LOADING)
    first.cancel()
    scene.loads = True
    assert await asyncio.gather(*rest) == ["http://server-2"] * 49


async def test_a_model_that_has_loaded_when_its_address_shows_is_ready_in_that_same_step(uncontrolled):
    await uncontrolled.controller.step()
    assert (uncontrolled.starts, uncontrolled.controller.endpoint) == (1, None)
    await uncontrolled.controller.step()
    assert uncontrolled.controller.endpoint == "http://server-1"


async def test_a_response_outlasts_the_idle_time_and_the_lease_s_own_term(scene, until, monkeypatch):
    monkeypatch.setattr(lease, "RENEW", 0.05)

    async def expiry():
        async with scene.waker._database.read(SYSTEM) as tx:
            return (await tx.fetch("SELECT expires_at FROM brain_leases"))[0]["expires_at"]

    async with scene.waker.lease("default") as endpoint:
        first = await expiry()
        while await expiry() < first + timedelta(seconds=0.4):  # noqa: ASYNC110
            await asyncio.sleep(0.05)
        assert (scene.server.url, endpoint.api_key) == (endpoint.url, "key")
    await until(scene.waker, Phase.HIBERNATED)


async def test_each_wake_reaches_the_new_server(scene, until):
    for number in (2, 3, 4):
        assert await ask(scene.waker) == f"http://server-{number}"
        await until(scene.waker, Phase.HIBERNATED)


async def test_a_request_during_the_stop_is_served_by_the_next_server(scene, until):
    scene.stops = False
    await ask(scene.waker)
    await until(scene.waker, Phase.HIBERNATING)
    asking = asyncio.create_task(ask(scene.waker))
    await until(scene.waker, Phase.PENDING)
    scene.see(None)
    assert await asking == "http://server-3"


async def test_an_edit_waits_for_the_response_in_flight(scene, until):
    async with scene.waker.lease("default") as endpoint:
        scene.edit(launch=replace(LAUNCH, model="b.gguf"))
        await until(scene.waker, Phase.PENDING)
        asking = asyncio.create_task(ask(scene.other))
        await asyncio.sleep(0.3)
        assert scene.server.url == endpoint.url
    assert await asking == "http://server-3"


async def test_callers_of_a_failed_brain_are_told_without_its_raw_words(scene, until):
    scene.loads = False
    asking = asyncio.create_task(ask(scene.waker))
    await until(scene.waker, Phase.LOADING)
    scene.see(Server(LAUNCH.revision, "failed", None, "ServerExited", "raw words"))
    with pytest.raises(Upstream, match="llama-server exited") as raised:
        await asking
    assert "raw words" not in raised.value.message


async def test_after_a_denied_edit_a_request_wakes_the_last_allowed_spec(scene):
    scene.edit(launch=replace(LAUNCH, args=("--tools",)))
    async with scene.waker.lease("default") as endpoint:
        assert (endpoint.url, endpoint.revision) == ("http://server-2", LAUNCH.revision)


@pytest.mark.parametrize(
    ("edit", "why"),
    [({"suspend": True}, "suspended"), ({"launch": replace(LAUNCH, args=("--tools",), uid="new")}, "not allowed")],
)
async def test_a_suspended_or_refused_brain_is_not_woken(scene, edit, why):
    scene.edit(**edit)
    with pytest.raises(Upstream, match=why):
        await ask(scene.waker)
    assert scene.starts == 1


async def test_a_slow_wake_ends_at_its_deadline_and_says_when_to_retry(scene, database):
    scene.loads = False
    impatient = Waker(database, BrainSettings(wake_timeout=0.2))
    with pytest.raises(Upstream, match=r"did not wake within 0\.2 s") as raised:
        await ask(impatient)
    await impatient.aclose()
    assert raised.value.retry_after


async def test_the_lease_of_a_dead_replica_expires(scene, database, until, monkeypatch):
    monkeypatch.setattr(brains, "LEASE", timedelta(seconds=0.3))
    scene.edit(launch=replace(LAUNCH, model="b.gguf"), idle_ttl=3600)
    await until(scene.waker, Phase.READY)
    async with database.write(SYSTEM) as tx:
        await brains.renew(tx, "default", "dead", serving=True)
    scene.edit(idle_ttl=0.1)
    await until(scene.waker, Phase.HIBERNATED)
    assert scene.server is None


async def test_a_restarted_controller_keeps_the_server_and_still_hibernates_it(uncontrolled, database, until):
    scene = uncontrolled
    scene.edit(idle_ttl=3600)
    async with scene.controlled():
        await until(scene.waker, Phase.READY)
    scene.controller = Controller(database, "default", Plan(LAUNCH, 0.1), scene.guarded, scene.probe, scene.report)
    async with scene.controlled():
        await until(scene.waker, Phase.HIBERNATED)
    assert (scene.starts, scene.server) == (1, None)


async def test_a_warm_request_needs_no_transaction(scene, database, monkeypatch):
    async with scene.waker.lease("default") as endpoint:
        with monkeypatch.context() as patch:
            patch.setattr(type(database), "read", None)
            patch.setattr(type(database), "write", None)
            assert await ask(scene.waker) == endpoint.url


async def test_a_requests_wait_for_its_brain_is_measured(scene):
    def waits():
        return REGISTRY.get_sample_value("ptolemy_brain_wait_seconds_count", {"brain": "default"}) or 0

    before = waits()
    async with scene.waker.lease("default"):
        assert waits() == before + 1


async def test_a_hibernated_brain_rests_until_it_is_asked_for_whatever_others_are(scene, database, monkeypatch):
    steps, step = [], scene.controller.step

    async def counted():
        steps.append(None)
        return await step()

    monkeypatch.setattr(scene.controller, "step", counted)
    for _ in range(20):
        async with database.write(SYSTEM) as tx:
            await brains.release(tx, "another", "a replica")
        await asyncio.sleep(controller.TICK)
    assert len(steps) < 10
    scene.controller._tick = controller.LONGEST_REST
    scene.controller.rouse()
    async with asyncio.timeout(controller.LONGEST_REST / 2):
        assert await ask(scene.waker) == "http://server-2"
