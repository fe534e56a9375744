"""The operator dies, or PostgreSQL does."""

import asyncio

import pytest

from ptolemy.resources.worker import Phase
from tests.operator.workers.rig import Rig, shell

pytestmark = pytest.mark.slow
END_LOCKS = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'ptolemy-merge-lock'"


async def restart(rig):
    await rig.until(rig.crashed.is_set)
    await rig.stop()
    rig.start()


async def test_a_crash_before_or_after_any_effect_ends_in_one_merge(tmp_path, git_server, store):
    """The task appends, so a run on top of its own unrecorded work would show."""
    for step in range(1, 100):
        (folder := tmp_path / str(step)).mkdir()
        rig = Rig(folder, git_server.create(), *store)
        rig.crash_at = lambda effects, step=step: len(effects) == step
        rig.start()
        try:
            rig.add("change")
            await rig.until(lambda rig=rig: rig.crashed.is_set() or rig.settled())
            if not rig.crashed.is_set():
                break
            await restart(rig)
            assert await rig.outcomes() == {"change": "Merged"}, rig.effects[step - 1]
            assert rig.hosted.files()["change"] == "change\n", rig.effects[step - 1]
            assert rig["change"].attempt == 1 and rig.hosted.git("branch", "--list", "ptolemy/*") == ""
        finally:
            await rig.stop()
    assert step > 15 and "after push to main" in rig.effects


async def test_a_batch_that_was_pushed_before_a_crash_is_merged_once_even_if_cancelled_since(rig):
    rig.crash_at = lambda effects: effects[-1] == "after push to main"
    async with rig.queueing():
        for name in "abc":
            await rig.enqueue(name, maxBatch=3)
    await rig.until(rig.crashed.is_set)
    await rig.stop()
    rig.cancel("b")
    later = rig.hosted.commit("main", {"later": ""})
    rig.start()
    assert await rig.outcomes([later]) == dict.fromkeys("abc", "Merged")
    assert len(rig.ran("stage2")) == 1


async def test_a_crash_in_a_second_attempt_keeps_the_first_ones_work_and_log(rig):
    rig.crash_at = lambda effects: sum(each.startswith("after push to ptolemy/") for each in effects) == 2
    rig.add("learner", shell("echo $PTOLEMY_ATTEMPT >> tries; if grep broken; then rm bad; else touch bad; fi"))
    await restart(rig)
    assert await rig.outcomes() == {"learner": "Merged"}
    assert rig.hosted.files()["tries"] == "1\n2\n"


async def test_the_queue_keeps_its_order_over_a_restart(rig):
    async with rig.queueing():
        for name in "cab":
            await rig.enqueue(name)
        await rig.stop()
    rig.workers = dict(sorted(rig.workers.items()))
    rig.start()
    await rig.outcomes()
    assert [run.worker for run in rig.ran("stage2")] == list("cab")


async def test_losing_the_locks_connection_stops_stage_2_and_it_is_run_again(rig, postgres):
    release = rig.hold("stage2")
    rig.add("change")
    await rig.until(lambda: rig.ran("stage2"))
    postgres.sql(END_LOCKS)
    await rig.until(lambda: len(rig.ran("stage2")) == 2)
    release()
    assert await rig.outcomes() == {"change": "Merged"}
    assert [run.code for run in rig.ran("stage2")] == [None, 0]


async def test_a_lock_lost_just_before_the_push_stops_the_push(rig, postgres):
    def lose(effects):
        if effects[-1] == "before Integrating/Pushing" and effects.count(effects[-1]) == 1:
            postgres.sql(END_LOCKS.replace("(pid)", "(pid, 5000)"))

    rig.crash_at = lose
    rig.add("change")
    assert await rig.outcomes() == {"change": "Merged"}
    assert len(rig.ran("stage2")) == 2 and rig.effects.count("before push to main") == 1


async def test_workers_wait_out_a_database_that_is_down(rig, postgres, store):
    name = store[0].database.url.get_secret_value().rpartition("/")[2]
    end_all = f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '{name}'"
    release = rig.hold("stage2")
    rig.add("early")
    await rig.until(lambda: rig.ran("stage2"))
    try:
        postgres.sql(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false", end_all)
        rig.add("late")
        await rig.until(lambda: rig["late"].reason == "WaitingForDatabase")
        release()
        await asyncio.sleep(1)  # longer than all the retries of a fault
        assert rig["early"].phase is not Phase.MERGED
    finally:
        postgres.sql(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
    assert await rig.outcomes() == {"early": "Merged", "late": "Merged"}
