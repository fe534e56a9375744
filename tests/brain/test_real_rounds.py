"""Sleeping, waking and failing with the real llama-server, as a child process."""

import asyncio

import httpx
import pytest

from ptolemy.brain import lease, watchdog
from ptolemy.brain.waker import Phase
from ptolemy.errors import Upstream
from ptolemy.providers import llama_process
from ptolemy.runtime.local_brain import local_brain
from tests.brain.test_local_brain import complete, servers, settings  # noqa: F401

pytestmark = [pytest.mark.llama, pytest.mark.parametrize("new_settings", ["postgres"], indirect=True)]
IDLE = 0.05


@pytest.fixture
async def waker(database, settings, until, monkeypatch):  # noqa: F811
    """Of a Brain that has loaded once and hibernated."""
    monkeypatch.setattr(lease, "LINGER", 0.05)
    monkeypatch.setattr(lease, "TICK", 0.05)
    async with local_brain(database, settings(idle_ttl=IDLE)) as waker:
        await until(waker, Phase.HIBERNATED)
        yield waker


@pytest.fixture
def starts(waker, monkeypatch):
    started, start = [], llama_process.ProcessLauncher.start

    async def counted(self, launch):
        started.append(launch)
        await start(self, launch)

    monkeypatch.setattr(llama_process.ProcessLauncher, "start", counted)
    return started


async def test_fifty_requests_share_one_server_though_the_first_caller_hangs_up(waker, starts):
    first, *rest = (asyncio.create_task(complete(waker)) for _ in range(50))
    while not starts:  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    first.cancel()
    assert (await asyncio.gather(*rest), len(starts)) == ([200] * 49, 1)


async def test_each_of_ten_wakes_reaches_a_new_server(waker, starts, until):
    for _ in range(10):
        assert await complete(waker) == 200
        await until(waker, Phase.HIBERNATED)
    assert len(starts) == 10


async def test_a_long_answer_ends_and_then_it_hibernates_though_it_is_scraped(waker, until):
    async with httpx.AsyncClient(trust_env=False, timeout=120) as client:
        async with waker.lease("default") as endpoint:
            body, key = {"prompt": "1 2 3", "n_predict": 100, "ignore_eos": True}, f"Bearer {endpoint.api_key}"
            reply = await client.post(f"{endpoint.url}/completion", json=body, headers={"Authorization": key})
        assert reply.json()["tokens_predicted"] == 100
        assert reply.elapsed.total_seconds() > IDLE
        with pytest.raises(httpx.TransportError):
            async with asyncio.timeout(60):
                while await waker.state("default"):
                    await client.get(f"{endpoint.url}/health")
                    await client.get(f"{endpoint.url}/metrics")
                    await asyncio.sleep(0.01)
    await until(waker, Phase.HIBERNATED)


async def test_a_request_during_the_stop_is_served_by_the_next_server(waker, starts, until):
    async with waker.lease("default"):
        servers()[0].suspend()  # so that the stop takes a while
    await until(waker, Phase.HIBERNATING)
    assert (await complete(waker), len(starts)) == (200, 2)


async def test_a_server_that_hangs_is_noticed_and_replaced(waker, until, monkeypatch):
    monkeypatch.setattr(watchdog, "EVERY", 0)
    async with waker.lease("default"):
        servers()[0].suspend()
        with monkeypatch.context() as patch:
            patch.setattr(watchdog, "MISSES", 2)
            assert (await until(waker, Phase.FAILED)).reason == "Unresponsive"
        await asyncio.sleep(0.3)
        with pytest.raises(Upstream, match="stopped answering"):
            await complete(waker)
        await until(waker, Phase.READY)
        assert await complete(waker) == 200
