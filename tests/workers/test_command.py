"""`ptolemy workers`, as its own process, against a service on PostgreSQL that the operator's own wiring writes to."""

import asyncio
import json
import sys
from contextlib import asynccontextmanager

import pytest

from ptolemy.runtime.apps import service_app
from ptolemy.runtime.listener import Listener
from ptolemy.settings import Settings
from ptolemy_operator.worker.agent.opening import open_agent
from tests.cli.program import Program, beside
from tests.support.serving import TOKEN, open_runtime, serving
from tests.support.workers import at, granting, new_worker, secrets_of

pytestmark = pytest.mark.slow


@pytest.fixture
async def cluster(postgres, tmp_path):
    settings = Settings(data=tmp_path, token=TOKEN, database=postgres.new_database(), workers=granting("shop"))
    async with (
        open_runtime(settings) as runtime,
        open_agent(runtime.seams.database, settings, secrets_of()) as (journal, _),
    ):
        yield service_app(runtime, "api", "rag"), journal


@pytest.fixture
def ptolemy(tmp_path):
    program = Program(beside(sys.executable), tmp_path)
    program.env["PTOLEMY_TOKEN"] = TOKEN
    return program


@asynccontextmanager
async def started(ptolemy, *args):
    process = await asyncio.create_subprocess_exec(
        ptolemy.executable, "workers", *args, stdout=asyncio.subprocess.PIPE, env=ptolemy.env
    )
    try:
        async with asyncio.timeout(120):
            yield process
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()


async def test_it_lists_shows_and_prints_a_log_and_ask_says_why(cluster, ptolemy):
    (app, journal), worker = cluster, new_worker("add-retry", project="shop")
    await journal.log(worker, "task", "working")
    await journal.log(worker, "stage1", "\x1b[31mred\x1b[0m \x1b]0;title\x07\n")
    await journal.record(at(worker, "Failed", reason="Stage1Failed", message="Stage 1 exited with 2.", attempt=1))
    await journal.record(new_worker("add-retry", "other"))
    await journal.flush()

    def use():
        assert ptolemy.run("workers", "-n", "team").stdout.splitlines() == [
            "NAMESPACE  NAME       PHASE   QUEUE  ATTEMPT  REASON",
            "team       add-retry  Failed         1        Stage1Failed",
        ]
        assert ptolemy.json("workers", "show", "team/add-retry")["uid"] == worker.uid
        printed = ptolemy.run("workers", "logs", "add-retry", "-n", "team").stdout
        assert printed == "==> task\nworking\n==> stage1\nred \ufffd]0;title\ufffd\n"
        assert "--namespace" in ptolemy.error("workers", "logs", "add-retry", code=2)
        assert "PTOLEMY_TOKEN" in ptolemy.error("workers", "--follow", code=4, PTOLEMY_TOKEN="wrong")
        assert "exited with 2" in ptolemy.json("ask", "Why did add-retry fail?", "-p", "shop")["answer"]

    async with serving(app) as client:
        ptolemy.env["PTOLEMY_URL"] = str(client.base_url)
        await asyncio.to_thread(use)


async def test_following_outlives_a_replica_and_repeats_nothing(cluster, ptolemy):
    (app, journal), worker = cluster, new_worker("add-retry")
    await journal.log(worker, "task", "one\u2028\n")
    await journal.flush()
    first = Listener(app, "127.0.0.1", 0)
    first._server.config.timeout_graceful_shutdown = 0.01
    running, ptolemy.env["PTOLEMY_URL"] = asyncio.create_task(first.serve()), first.url
    async with started(ptolemy, "--follow", "--json") as changes, started(ptolemy, "logs", "add-retry", "-f") as log:
        assert json.loads(await changes.stdout.readline())["worker"]["phase"] == "Pending"
        assert await log.stdout.readuntil("\u2028\n".encode()) == "==> task\none\u2028\n".encode()
        first.stop()
        await running
        await journal.log(worker, "task", "two\n")
        await journal.record(at(worker, "Merged"))
        await journal.flush()

        second = Listener(app, "127.0.0.1", int(first.url.rpartition(":")[2]))
        running = asyncio.create_task(second.serve())
        assert (await log.stdout.read(), await log.wait()) == (b"two\n", 0)
        assert json.loads(await changes.stdout.readline())["worker"]["phase"] == "Merged"
        await journal.forget(worker.uid)
        assert json.loads(await changes.stdout.readline())["event"] == "deleted"
    second.stop()
    await running


def test_without_a_server_it_says_that_workers_need_a_cluster(ptolemy):
    assert "Workers need a cluster" in ptolemy.error("workers", code=1)
    assert not ptolemy.data.exists()
