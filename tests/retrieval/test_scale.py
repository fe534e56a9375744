"""Large and many projects, each test in a database of its own."""

import pytest

from ptolemy.access import owner
from tests.retrieval.embedders import BagOfWords
from tests.retrieval.replies import ids
from tests.support.memory import found, save_all, search
from tests.support.serving import open_runtime

pytestmark = pytest.mark.slow

SUBJECTS = ["invoice refund tax", "replica vacuum backup", "cluster pod helm", "password login token"]


@pytest.fixture
async def own(new_settings):
    async with open_runtime(new_settings()) as runtime:
        yield runtime


async def test_a_small_project_is_whole_beside_a_large_one_that_is_summarised_from_a_sample(own, restarted, embedder):
    client = await restarted(BagOfWords(embedder), on=own)
    small = await save_all(client, "small", [f"garden bed {n}" for n in range(20)])
    await save_all(client, "large", [f"{SUBJECTS[n % 4]} {n}" for n in range(20_000)])

    reply = await search(client, "small", SUBJECTS[0], limit=20)
    assert sorted(ids(reply)) == sorted(note["id"] for note in small)

    summaries = (await search(client, "large", "give me an overview", limit=4))["summaries"]
    assert {frozenset(summary["label"].split(", ")) for summary in summaries} == {
        frozenset(subject.split()) for subject in SUBJECTS
    }


async def test_projects_add_no_table_or_index(own, restarted, embedder):
    async def relations():
        catalogue = "pg_class WHERE relpersistence <> 't'" if own.settings.database.url else "sqlite_master"
        async with own.seams.database.read(owner("owner", "none")) as tx:
            return (await tx.fetch(f"SELECT count(*) FROM {catalogue}"))[0][0]

    client, before = await restarted(BagOfWords(embedder), on=own), await relations()
    notes = [{"project": f"p{n}", "content": f"Zephyr is host {n}"} for n in range(3000)]
    saved = await save_all(client, "", notes)
    for n in (0, 1500, 2999):
        assert await found(client, f"p{n}", "Zephyr") == [saved[n]["id"]]
    assert await relations() == before
