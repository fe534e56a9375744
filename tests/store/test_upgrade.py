"""A database of the oldest schema that anyone may hold is brought up to date, and reads whole.

Its rows are made by today's code and copied, column for column, into that schema. Names that were then
spelt otherwise are given the spelling that its release wrote.
"""

import sqlite3
from contextlib import closing
from uuid import UUID

import pytest

from ptolemy.cli.client import Client
from ptolemy.documents.finding import find
from ptolemy.documents.ingest import ingest
from ptolemy.memory import listing
from ptolemy.memory.edges import EdgeQuery
from ptolemy.memory.paging import Paged
from ptolemy.memory.sessions import SessionQuery
from ptolemy.runtime.server import migrate
from ptolemy.store import postgres_schema, sqlite_schema
from ptolemy.store.ledger import LEDGER, migrations
from tests.isolation.world import OWNER, World
from tests.support.memory import save_as
from tests.support.serving import open_runtime
from tests.transfer.sites import connected

LANDED = 6
ANA = OWNER.acting_for("ana")
AMONG = [("atlas", "public", ""), ("atlas", "internal", ""), ("atlas", "restricted", "ana")]

AS_FIRST_SPELT = [
    "UPDATE captures SET digest = substr(digest, 1, 32), slot = substr(slot, 1, 32)",
    "UPDATE observations SET topic_key = 'document:a7374cb33201:894d690acac510533c42f2bb'"
    " WHERE source = 'docs/guide.md'",
    "UPDATE embeddings SET model = 'Xenova/all-MiniLM-L6-v2/onnx/model_quantized.onnx'",
    "UPDATE coverage SET model = 'Xenova/all-MiniLM-L6-v2/onnx/model_quantized.onnx'",
]


def copy_sqlite(new, old):
    with closing(sqlite3.connect(old.data / "ptolemy.db")) as db, db:
        db.execute("ATTACH ? AS new", [str(new.data / "ptolemy.db")])
        tables = "SELECT name FROM main.sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%' AND name <> ?"
        for (table,) in db.execute(tables, [LEDGER]).fetchall():
            columns = ", ".join(row[1] for row in db.execute(f"PRAGMA main.table_info({table})"))
            db.execute(f"INSERT INTO main.{table} ({columns}) SELECT {columns} FROM new.{table}")
        for statement in AS_FIRST_SPELT:
            db.execute(statement)


def copy_postgres(server, new, old, folder):
    source, target = (each.database.url.get_secret_value().rpartition("/")[2] for each in (new, old))
    listed = f"""SELECT table_name, string_agg(column_name, ',') FROM information_schema.columns
        JOIN pg_tables ON tablename = table_name WHERE table_schema = 'public' AND table_name <> '{LEDGER}'
        GROUP BY 1"""
    tables = [line.split("|") for line in server.sql(listed, database=target).split()]
    copies = [f"\\copy {table} ({columns}) {{}} '{folder / table}'" for table, columns in tables]
    server.sql(*(copy.format("TO") for copy in copies), database=source)
    counter = "SELECT setval('audiences_id_seq', max(id)) FROM audiences"
    server.sql("SET session_replication_role = replica", *(c.format("FROM") for c in copies), counter, database=target)
    server.sql(*AS_FIRST_SPELT, "UPDATE vector_index SET model = '01af75042b153f0e'", database=target)


async def ingest_a_guide(runtime, root):
    (root / ".git").mkdir(parents=True, exist_ok=True)
    (root / ".git/config").write_text('[remote "origin"]\n\turl = git@example.com:shop.git\n')
    (root / "docs").mkdir(exist_ok=True)
    (root / "docs/guide.md").write_text("# Guide\n\nThe checkout runs on port 8443.\n")
    async with connected(runtime) as http:
        report = await ingest(Client(http, ""), "shop", find([root]))
    return report.added, report.unchanged, report.deleted


async def everything(runtime):
    pages = [await runtime.memory.page(ANA, listing.Query(limit=500, status=each)) for each in ("active", "archived")]
    notes = [note for page in pages for note in page.observations]
    found = await runtime.search.find(ANA, "atlas", "What does the Billing Gateway call?", 10)
    assert len(found.hits) == 10 and not found.trace.degraded
    return [
        notes,
        [await runtime.memory.history(ANA, UUID(note.id), Paged()) for note in notes],
        await runtime.edges.page(ANA, EdgeQuery(limit=500)),
        await runtime.sessions.page(ANA, SessionQuery()),
        await runtime.overview.stats(ANA),
        await runtime.review.approvals(ANA, 100, pending=False),
        await runtime.review.decisions(ANA, 100),
        found.hits,
        [chunk async for chunk in runtime.transfer.export(OWNER, None) if chunk.startswith(b'{"kind":"capture"')],
    ]


@pytest.fixture
def server(request, new_settings):
    return request.getfixturevalue("postgres") if request.node.callspec.id == "postgres" else None


async def test_the_first_schema_migrates_with_its_rows(new_settings, server, monkeypatch, tmp_path):
    new, old = new_settings(), new_settings()
    async with open_runtime(new) as runtime:
        await World(runtime, AMONG.__contains__).fill(0, AMONG)
        assert await ingest_a_guide(runtime, tmp_path / "shop") == (1, 0, 0)
        expected = await everything(runtime)
        assert b'"captured_as":"fact"' in b"".join(expected[-1])

    with monkeypatch.context() as patch:
        for schema in (postgres_schema, sqlite_schema):
            patch.setattr(schema, "migrations", lambda dialect: migrations(dialect)[:LANDED])
        if server:
            assert len(await migrate(old)) == LANDED
            copy_postgres(server, new, old, tmp_path)
        else:
            sqlite_schema.migrate(old.data / "ptolemy.db")
            copy_sqlite(new, old)

    async with open_runtime(old) as runtime:
        assert await everything(runtime) == expected
        assert await ingest_a_guide(runtime, tmp_path / "shop") == (0, 1, 0)
        later = await save_as(runtime, ANA, "atlas", "Zebras came later.", classification="confidential")
        assert (await runtime.search.find(ANA, "atlas", "zebras", 1)).hits[0].id == later.id
