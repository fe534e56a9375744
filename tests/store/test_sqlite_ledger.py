import asyncio
import sqlite3
from contextlib import closing

import pytest

from ptolemy.errors import Refused
from ptolemy.store import sqlite_schema
from ptolemy.store.ledger import Migration, migrations
from ptolemy.store.sqlite import open_sqlite
from tests.support.damage import DAMAGE


def sql(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


async def assert_refused_untouched(path, says):
    before = path.read_bytes()
    with pytest.raises(Refused, match=says):
        async with open_sqlite(path.parent):
            pass
    assert path.read_bytes() == before


@pytest.fixture
def path(tmp_path):
    sqlite_schema.migrate(tmp_path / "ptolemy.db")
    return tmp_path / "ptolemy.db"


@pytest.mark.parametrize("says", DAMAGE)
async def test_a_database_that_is_not_as_we_left_it_is_refused(path, says):
    sql(path, DAMAGE[says])
    await assert_refused_untouched(path, says)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: b"a letter" * 900,
        lambda data: data[:20_000],
        lambda data: data[:12_288] + b"\xff" * len(data[12_288:]),
    ],
    ids=["not-sqlite", "cut-off", "overwritten"],
)
async def test_a_corrupt_file_is_refused(path, spoil):
    path.write_bytes(spoil(path.read_bytes()))
    await assert_refused_untouched(path, "corrupt|cannot be read")


def test_migrations_apply_as_one(path, monkeypatch):
    later = [Migration("9001_good", "CREATE TABLE extra (a);\n"), Migration("9002_bad", "CREATE NONSENSE;\n")]
    before = path.read_bytes()
    monkeypatch.setattr(sqlite_schema, "migrations", lambda dialect: migrations(dialect) + later)
    with pytest.raises(sqlite3.Error):
        sqlite_schema.migrate(path)
    assert path.read_bytes() == before


async def test_processes_that_start_together_migrate_once(tmp_path):
    await asyncio.gather(*(asyncio.to_thread(sqlite_schema.migrate, tmp_path / "ptolemy.db") for _ in range(4)))
    with closing(sqlite3.connect(tmp_path / "ptolemy.db")) as connection:
        names = [name for (name,) in connection.execute("SELECT name FROM ptolemy_migrations ORDER BY 1")]
    assert names == [migration.name for migration in migrations("postgres")]


def test_only_its_owner_can_read_the_file(path):
    assert path.stat().st_mode & 0o077 == 0
