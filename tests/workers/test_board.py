import asyncio
from contextlib import aclosing, asynccontextmanager
from datetime import timedelta
from unittest.mock import ANY

import pytest

from ptolemy.access import Role
from ptolemy.errors import Forbidden, NotFound, Upstream
from ptolemy.store.postgres import open_postgres
from ptolemy.workers import board as board_module
from ptolemy.workers import rows
from ptolemy.workers.board import Filter
from tests.answer.events import events_of
from tests.support.memory import get, member
from tests.support.workers import at, new_worker, secrets_of


def path(worker, rest=""):
    return f"/api/workers/{worker.namespace}/{worker.name}{rest}"


def text_of(log):
    return "".join(piece["text"] for piece in log["pieces"])


async def test_a_worker_is_listed_and_shown_until_it_is_deleted_or_replaced(journal, api, project):
    first, second = new_worker(project=project), new_worker(project=project)
    await journal.record(at(first, "Stage1Passed", queue_position=2, attempt=1, log="private output"))
    await journal.record(second)
    await journal.flush()
    listing = (await get(api, "/api/workers", project=project))["workers"]
    assert [(w["phase"], w["queue_position"]) for w in listing] == [("Stage1Passed", 2), ("Pending", None)]
    assert await get(api, path(first)) == listing[0] and "private" not in str(listing)

    await journal.log(second, "task", "old output")
    await journal.flush()
    await journal.record(again := new_worker(second.name, project=project))
    await journal.forget(first.uid)
    await journal.flush()
    assert [w["uid"] for w in (await get(api, "/api/workers", project=project))["workers"]] == [again.uid]
    assert (await get(api, path(again, "/log")))["pieces"] == []
    assert (await api.get(path(first))).status_code == (await api.get("/api/workers/a%00/b")).status_code == 404


async def test_a_timeline_keeps_every_stage_through_folded_writes_and_a_new_operator(new_journal, api):
    journal, worker = new_journal(), new_worker()
    await journal.record(worker)
    for phase, reason in [("Provisioning", "Starting"), ("Running", "Working"), ("Running", "Stage1")]:
        await journal.record(at(worker, phase, reason=reason, attempt=1))
    await journal.record(at(worker, "Stage1Passed", queue_position=2, attempt=1))
    await journal.flush()
    before = (await get(api, path(worker)))["timeline"]

    journal = new_journal()
    for phase in ("Stage1Passed", "Integrating", "Merged", "Merged"):
        await journal.record(at(worker, phase, attempt=1))
    await journal.flush()
    report = await get(api, path(worker))
    stages = [step["stage"] for step in report["timeline"]]
    assert stages == ["waiting", "starting", "task", "stage1", "queue", "stage2", "finished"]
    assert (report["timeline"][:5], before[0]["at"], report["lock"]) == (before, report["created_at"], "installation")


async def test_a_log_is_masked_read_from_a_cursor_and_carried_on_by_the_next_operator(new_journal, api):
    journal, worker = new_journal(secrets_of("very-secret-value")), new_worker()
    for stage, text in [("task", "key=very-sec"), ("task", "ret-value\0\nvery"), ("stage1", "ok\n")]:
        await journal.log(worker, stage, text)
        await journal.flush()
    log = await get(api, path(worker, "/log"))
    assert (text_of(log), log["pieces"][-1]["stage"]) == ("key=***\ufffd\nveryok\n", "stage1")

    journal = new_journal()
    await journal.log(worker, "stage2", "more")
    await journal.flush()
    assert text_of(await get(api, path(worker, "/log"), after=log["cursor"])) == "more"


@pytest.mark.parametrize("flush_every", [1, 7, 1000])
async def test_only_the_end_of_a_long_log_is_kept(journal, api, monkeypatch, flush_every):
    monkeypatch.setattr(rows, "LOG_CHARS", 50)
    worker, lines = new_worker(), [f"line {n:04}\n" for n in range(20)]
    for n, line in enumerate(lines, 1):
        await journal.log(worker, "stage1", line)
        if n % flush_every == 0:
            await journal.flush()
    await journal.flush()
    log = await get(api, path(worker, "/log"))
    assert (text_of(log), log["dropped"]) == ("".join(lines[-5:]), 150)


async def test_a_log_is_whole_at_its_limit_and_loses_its_start_past_it(journal, api):
    worker = new_worker()
    for text, dropped in (("a", 0), ("b" * 1_048_575, 0), ("c", 1)):
        await journal.log(worker, "stage1", text)
        await journal.flush()
        assert (await get(api, path(worker, "/log")))["dropped"] == dropped


async def test_what_comes_while_the_database_is_away_or_busy_is_written_once(new_journal, database, api):
    worker = new_worker()

    class Flaky:
        calls = 0

        @asynccontextmanager
        async def write(self, *args, **options):
            async with database.write(*args, **options) as tx:
                yield tx
                self.calls += 1
                if self.calls < 3:
                    await journal.log(worker, "task", f" {self.calls}")
                if self.calls == 1:
                    raise Upstream("lost", code="store_failed")

    journal = new_journal(database=Flaky())
    await journal.log(worker, "task", "0")
    with pytest.raises(Upstream):
        await journal.flush()
    await journal.flush()
    assert text_of(await get(api, path(worker, "/log"))) == "0 1 2"


async def test_pruning_removes_workers_that_no_operator_knows_and_old_logs(new_journal, database, api):
    async def ended_ago(age):
        async with database.write(rows.OPERATOR) as tx:
            sql = "UPDATE workers SET changed_at = $2 WHERE uid = ANY($1)"
            await tx.execute(sql, [live.uid, ended.uid], await tx.now() - age)

    before, (vanished, live, ended) = new_journal(), (new_worker() for _ in range(3))
    for worker in (vanished, live, ended):
        await before.log(worker, "task", "output")
    await before.flush()
    journal = new_journal()
    await journal.record(live)
    await journal.record(at(ended, "Merged"))
    await journal.flush()
    await ended_ago(timedelta(days=14, hours=-1))
    await journal.prune()
    assert (await api.get(path(vanished))).status_code == 404
    assert text_of(await get(api, path(ended, "/log"))) == "output"

    await ended_ago(timedelta(days=14, hours=1))
    await journal.prune()
    logs = [await get(api, path(worker, "/log")) for worker in (live, ended)]
    assert [(text_of(log), log["dropped"]) for log in logs] == [("output", 0), ("", 6)]


async def test_status_follows_the_project_grant_and_a_log_needs_a_member(journal, board, database, runtime, project):
    ours, nobodys = new_worker(project=project), new_worker()
    for worker in (ours, nobodys):
        await journal.log(worker, "task", "source code")
    await journal.flush()
    viewer, insider = member("v", project, role=Role.viewer), member("m", project)
    outsiders = member("o", "other", role=Role.admin), member("p", project, clearance="public")

    assert [w.uid for w in (await board.listing(viewer, Filter())).workers] == [ours.uid]
    assert (await board.log(insider, "team", ours.name, 0)).pieces[0].text == "source code"
    with pytest.raises(Forbidden):
        await board.log(viewer, "team", ours.name, 0)
    for principal, worker in [(insider, nobodys), *((outsider, ours) for outsider in outsiders)]:
        with pytest.raises(NotFound):
            await board.log(principal, "team", worker.name, 0)
    async with aclosing(board.events(outsiders[0], Filter())) as events:
        assert (await anext(events))[1].workers == []

    if runtime.settings.database.url:  # the database holds the same line by itself
        for principal, counts in [(insider, [1, 1]), (viewer, [1, 0]), *((each, [0, 0]) for each in outsiders)]:
            async with database.write(principal) as tx:
                assert [len(await tx.fetch(f"SELECT 1 FROM {t}")) for t in ("workers", "worker_logs")] == counts
                assert await tx.execute("DELETE FROM workers") == await tx.execute("DELETE FROM worker_logs") == 0


@asynccontextmanager
async def another_process(runtime):
    if runtime.settings.database.url:
        async with open_postgres(runtime.settings) as database:
            yield database
    else:
        yield runtime.seams.database


async def test_streams_carry_what_another_process_writes(new_journal, runtime, api, project, monkeypatch):
    monkeypatch.setattr(board_module, "LOOK_AGAIN", 600)  # so only a notification can do it
    worker = new_worker(project=project)
    async with (
        asyncio.timeout(120),
        another_process(runtime) as database,
        (journal := new_journal(database=database)).running(),
        api.stream("GET", "/api/workers/events", params={"project": project}) as response,
    ):
        events = events_of(response)
        assert await anext(events) == ("snapshot", {"workers": [], "now": ANY})
        await journal.record(new_worker())
        await journal.record(at(worker, "Running"))
        name, data = await anext(events)
        assert (name, data["uid"], data["phase"]) == ("worker", worker.uid, "Running")

        async with api.stream("GET", path(worker, "/log/events")) as following:
            logs = events_of(following)
            assert (await anext(logs))[1]["pieces"] == []
            await journal.log(worker, "stage1", "one\n")
            assert text_of((await anext(logs))[1]) == "one\n"
            await journal.log(worker, "stage1", "two\n")
            await journal.record(at(worker, "Merged"))
            rest = [log async for _, log in logs]
        assert ("".join(map(text_of, rest)), rest[-1]["finished"]) == ("two\n", True)

        assert (await anext(events))[1]["phase"] == "Merged"
        await journal.forget(worker.uid)
        assert await anext(events) == ("deleted", {"uid": worker.uid, "namespace": "team", "name": worker.name})


async def test_local_mode_says_that_workers_need_a_cluster(client, runtime):
    for route in ("", "/events", "/a/b", "/a/b/log", "/a/b/log/events") if runtime.seams.host else ():
        reply = await client.get(f"/api/workers{route}")
        assert reply.status_code == 409 and "need a cluster" in reply.json()["error"]["message"]
    assert (await client.get("/api/workers")).is_success == bool(runtime.settings.database.url)
