import asyncio
from dataclasses import replace
from uuid import uuid4

import pytest

from ptolemy.access import SYSTEM, Role, owner
from ptolemy.errors import Refused, Upstream
from ptolemy.runtime.server import migrate
from ptolemy.settings import Settings
from ptolemy.store.ledger import migrations
from ptolemy.store.postgres import open_postgres
from scripts.postgres import postgres_server
from tests.support.damage import DAMAGE
from tests.support.memory import member, save_as
from tests.support.serving import TOKEN, open_runtime

OWNER = owner("owner", "test")


def name_of(settings):
    return settings.database.url.get_secret_value().rpartition("/")[2]


async def start(settings):
    async with open_postgres(settings):
        pass


@pytest.fixture
def settings(postgres):
    return Settings(token=TOKEN, database=postgres.new_database())


@pytest.fixture(scope="module")
async def filled(postgres):
    async with open_runtime(Settings(token=TOKEN, database=postgres.new_database())) as runtime:
        for content in ("first", "second"):
            await save_as(runtime, member("ana", "p"), "p", content, topic_key="k", session_id="s", scope="personal")
        yield runtime


@pytest.fixture(scope="module")
def tables(postgres, filled):
    return postgres.sql(
        "SELECT tablename FROM pg_tables WHERE schemaname = 'public'", database=name_of(filled.settings)
    ).split()


async def tables_with_rows(database, principal, tables):
    async with database.read(principal) as tx:
        return {table for table in tables if await tx.fetch(f"SELECT FROM {table}")}


async def test_row_level_security_is_forced_on_every_table(postgres, filled):
    unforced = """SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind = 'r'
        AND NOT (relrowsecurity AND relforcerowsecurity)"""
    assert postgres.sql(unforced, database=name_of(filled.settings)) == ""


async def test_raw_sql_without_a_binding_sees_nothing(postgres, filled, tables):
    counts = [f"SELECT count(*) FROM {table}" for table in tables]
    assert set(postgres.sql(*counts, database=name_of(filled.settings), role="runtime").split()) == {"0"}


@pytest.mark.parametrize("constant", ["tenant_id", "workspace_id"])
async def test_raw_sql_from_a_sibling_sees_nothing(filled, tables, constant):
    async with open_postgres(filled.settings.model_copy(update={constant: uuid4()})) as sibling:
        assert await tables_with_rows(sibling, replace(OWNER, maintenance=True), tables) == set()


async def test_raw_sql_is_held_to_the_principals_grants(filled, tables):
    database = filled.seams.database
    assert await tables_with_rows(database, member("ana", "p"), tables) >= {"postings", "revisions", "vector_index"}
    assert await tables_with_rows(database, member("bo", "p"), tables) == {"projects"}
    assert await tables_with_rows(database, member("ana", "p", clearance="public"), tables) == {"projects"}
    assert await tables_with_rows(database, member("ana", "q"), tables) == set()
    async with database.write(member("ana", "p", role=Role.viewer)) as tx:
        assert await tx.execute("DELETE FROM observations") == 0


@pytest.mark.parametrize("says", DAMAGE)
async def test_a_database_that_is_not_as_we_left_it_is_refused(postgres, settings, says):
    await migrate(settings)
    postgres.sql(DAMAGE[says], database=name_of(settings))
    before = postgres.dump(name_of(settings))
    for attempt in (migrate, start):
        with pytest.raises(Refused, match=says):
            await attempt(settings)
    assert postgres.dump(name_of(settings)) == before


@pytest.mark.parametrize(("role", "says"), [("postgres", "superuser"), ("migrator", "owns the schema")])
async def test_a_runtime_role_that_could_escape_its_policies_is_refused(postgres, settings, role, says):
    await migrate(settings)
    unsafe = Settings(database={**dict(settings.database), "url": postgres.url(role, name_of(settings))})
    for attempt in (migrate, start):
        with pytest.raises(Refused, match=says):
            await attempt(unsafe)


async def test_services_wait_for_migrations_that_run_once(settings):
    _, *applied = await asyncio.gather(start(settings), migrate(settings), migrate(settings))
    assert sorted(applied) == [[], [migration.name for migration in migrations("postgres")]]


@pytest.mark.slow
async def test_a_crash_of_the_server_loses_nothing_and_heals():
    with postgres_server() as server:
        async with open_runtime(Settings(token=TOKEN, database=server.new_database())) as runtime:
            note = await save_as(runtime, OWNER, "p", "Written before the crash")
            await asyncio.to_thread(server.stop)
            with pytest.raises(Upstream):
                await runtime.search.find(OWNER, "p", "crash", 5)
            await asyncio.to_thread(server.start)
            assert (await runtime.search.find(OWNER, "p", "crash", 5)).hits[0].id == note.id
            async with runtime.seams.database.subscribe("news") as heard:
                await heard.wait()
                heard.clear()
                async with runtime.seams.database.write(SYSTEM) as tx:
                    await tx.notify("news")
                await heard.wait()
