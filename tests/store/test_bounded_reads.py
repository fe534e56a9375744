"""Under row level security a small change to a statement can lose its index. Rows are counted, not timed."""

from contextlib import asynccontextmanager

import pytest

from ptolemy.access import owner
from ptolemy.memory.observation import Draft
from ptolemy.settings import Settings
from tests.support.memory import save_as
from tests.support.serving import TOKEN, open_runtime

OWNER = owner("owner", "test")
READ_SO_FAR = """SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class
    WHERE relnamespace = 'public'::regnamespace"""


def counting(transaction, counts):
    @asynccontextmanager
    async def counted(principal):
        async with transaction(principal) as tx:
            before = (await tx.fetch(READ_SO_FAR))[0][0]
            yield tx
            counts.append((await tx.fetch(READ_SO_FAR))[0][0] - before)

    return counted


@pytest.mark.slow
@pytest.mark.parametrize("analysed", [False, True])
async def test_other_rows_cost_a_search_and_a_save_nothing(postgres, monkeypatch, analysed):
    database = postgres.new_database()
    async with open_runtime(Settings(token=TOKEN, database=database)) as runtime:
        for project, size in (("small", 10), ("large", 1000)):
            turns = [
                Draft(project=project, content=f"Ana Silva fixed w{n}", session_id=f"s{n // 5}") for n in range(size)
            ]
            await runtime.memory.save(OWNER, turns)
        if analysed:
            postgres.sql("ANALYZE", database=database["url"].rpartition("/")[2])
        counts, store = [], runtime.seams.database
        for kind in ("read", "write"):
            monkeypatch.setattr(store, kind, counting(getattr(store, kind), counts))

        assert len((await runtime.search.find(OWNER, "small", "Who fixed a bug for Ana Silva?", 10)).hits) == 10
        for content in ("first", "second"):
            await save_as(runtime, OWNER, "large", content, topic_key="k", session_id="s1")
        await save_as(runtime, OWNER, "large", "third")
        assert 0 < max(counts) < 500
