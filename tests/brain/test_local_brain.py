"""Local mode's Brain, with the real llama-server."""

import asyncio
import sys
from contextlib import AsyncExitStack

import httpx
import psutil
import pytest

from ptolemy.access import SYSTEM
from ptolemy.brain import state as brains
from ptolemy.brain.waker import BrainState, Phase
from ptolemy.errors import Refused, Upstream
from ptolemy.runtime.local_brain import local_brain
from ptolemy.settings import Settings


@pytest.fixture
def settings(tmp_path, llama_server, model_file):
    def make(**brain):
        usual = {"model": model_file, "binary": str(llama_server), "args": ["-c", "512", "-t", "1"]}
        return Settings(data=tmp_path, brain=usual | brain)

    return make


def servers(parent=None):
    children = (parent or psutil.Process()).children()
    return [child for child in children if child.name() == "llama-server"]


async def complete(waker, key=None):
    async with waker.lease("default") as endpoint, httpx.AsyncClient(trust_env=False, timeout=60) as client:
        body = {"messages": [{"role": "user", "content": "Hello"}], "max_tokens": 2}
        headers = {"Authorization": f"Bearer {key or endpoint.api_key}"}
        return (await client.post(f"{endpoint.url}/v1/chat/completions", json=body, headers=headers)).status_code


async def test_without_a_model_there_is_no_brain_whatever_an_earlier_run_left(database, settings):
    async with database.write(SYSTEM) as tx:
        await brains.save(tx, BrainState("default", Phase.READY, endpoint="http://gone"))
    async with local_brain(database, settings(model=None)) as waker:
        assert await waker.state("default") is None
        with pytest.raises(Upstream, match="no Brain"):
            await complete(waker)


async def test_what_cannot_work_is_refused_at_start_with_what_to_do(database, settings, model_file):
    for brain, advice in [
        ({"model": model_file.with_name("absent.gguf")}, f"found beside it: .*{model_file.name}"),
        ({"binary": "no-such-server"}, "install llama.cpp"),
        ({"args": ["--log_file", "x"]}, "--log-file serves or writes files"),
    ]:
        with pytest.raises(Refused, match=advice):
            await AsyncExitStack().enter_async_context(local_brain(database, settings(**brain)))


@pytest.mark.llama
async def test_it_answers_only_with_its_key_hibernates_wakes_and_leaves_no_child(
    database, settings, until, monkeypatch
):
    monkeypatch.setenv("LLAMA_ARG_API_PREFIX", "/moved")
    async with local_brain(database, settings(idle_ttl=0.2)) as waker:
        assert (await complete(waker), await complete(waker, key="wrong")) == (200, 401)
        await until(waker, Phase.HIBERNATED)
        assert not servers()
        assert await complete(waker) == 200
        assert len(servers()) == 1
    assert not servers()


@pytest.mark.llama
async def test_a_corrupt_model_shows_the_first_error_and_fails_callers(database, settings, tmp_path, until):
    (tmp_path / "bad.gguf").write_text("junk and more junk")
    async with local_brain(database, settings(model=tmp_path / "bad.gguf")) as waker:
        with pytest.raises(Upstream, match="llama-server exited"):
            await complete(waker)
        assert "invalid magic characters" in (await until(waker, Phase.FAILED)).detail


@pytest.mark.llama
async def test_a_bad_value_shows_the_flag(database, settings, until):
    async with local_brain(database, settings(args=["--ctx-size", "many"])) as waker:
        assert '"--ctx-size"' in (await until(waker, Phase.FAILED)).detail


@pytest.mark.llama
async def test_a_killed_server_comes_back(database, settings, until):
    async with local_brain(database, settings()) as waker:
        await until(waker, Phase.READY)
        servers()[0].kill()
        await until(waker, Phase.FAILED)
        await until(waker, Phase.READY)
        assert await complete(waker) == 200


@pytest.mark.llama
async def test_users_of_one_data_folder_share_one_server(database, settings, tmp_path, until):
    (tmp_path / "other.gguf").touch()
    async with AsyncExitStack() as first:
        await first.enter_async_context(local_brain(database, settings()))
        with pytest.raises(Refused, match="another process runs"):
            await first.enter_async_context(local_brain(database, settings(model=tmp_path / "other.gguf")))
        async with local_brain(database, settings(model=None)) as guest, local_brain(database, settings()) as second:
            assert (await complete(guest), await complete(second), len(servers())) == (200, 200, 1)
            await first.aclose()
            await until(second, Phase.READY)
            assert (await complete(second), len(servers())) == (200, 1)


PARENT = """
import asyncio, sys
from ptolemy.brain.launcher import Launch
from ptolemy.providers.llama_health import open_probe
from ptolemy.providers.llama_process import ProcessLauncher

async def main():
    launcher = ProcessLauncher("default", "key")
    await launcher.start(Launch(*sys.argv[1:], ("-c", "512")))
    async with open_probe() as loaded:
        while not await loaded((await launcher.observe()).url):
            await asyncio.sleep(0.05)
    print("loaded", flush=True)
    await asyncio.sleep(600)

asyncio.run(main())
"""


@pytest.mark.llama
async def test_the_server_dies_with_a_parent_that_is_killed(llama_server, model_file):
    arguments = (llama_server, model_file.parent, model_file.name)
    parent = await asyncio.create_subprocess_exec(sys.executable, "-c", PARENT, *arguments, stdout=-1)
    try:
        assert await parent.stdout.readline() == b"loaded\n"
        family = psutil.Process(parent.pid).children(recursive=True)
        assert len(servers(psutil.Process(parent.pid))) == 1
    finally:
        parent.kill()
        await parent.wait()
    _, left = await asyncio.to_thread(psutil.wait_procs, family, 5)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in left)
