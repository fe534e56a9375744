"""The database port on SQLite: one writer and a few readers, each on a thread of its own."""

import asyncio
import json
import logging
import re
import sqlite3
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from ptolemy.access import SYSTEM, Principal
from ptolemy.database import Row, Transaction
from ptolemy.errors import Refused, Upstream
from ptolemy.store.sqlite_schema import migrate
from ptolemy.store.subscriptions import Subscriptions

log = logging.getLogger(__name__)
T = TypeVar("T")
_READERS = 4

sqlite3.register_adapter(datetime, lambda time: time.astimezone(UTC).isoformat(timespec="microseconds"))
sqlite3.register_converter("timestamptz", lambda text: datetime.fromisoformat(text.decode()))
sqlite3.register_converter("boolean", lambda text: text != b"0")
sqlite3.register_adapter(list, json.dumps)


@lru_cache(maxsize=512)
def _translate(sql: str) -> str:
    sql = re.sub(r"= ANY ?\((\$\d+)\)", r"IN (SELECT value FROM json_each(\1))", sql)
    sql = re.sub(r"has_tag\(([\w.]+), (\$\d+)\)", r"EXISTS (SELECT 1 FROM json_each(\1) WHERE value = \2)", sql)
    return re.sub(r"\$(\d+)", r"?\1", sql).replace("string_agg(", "group_concat(")


def _bounds(projects: frozenset[str] | None) -> tuple[str, str | bytes]:
    """A range that holds the granted projects, so that an index finds one among many. A blob sorts after any text."""
    return ("", b"") if projects is None else (min(projects, default=""), max(projects, default=""))


def _insert(table: str, columns: str, on_conflict: str) -> str:
    return f"INSERT INTO {table} ({columns}) VALUES (?{', ?' * columns.count(',')}) {on_conflict}"


class _Connection:
    """Calls run in order on one thread, so a rollback always follows the statement that a cancelled caller left."""

    def __init__(self, path: Path) -> None:
        self.began_as = self.principal = SYSTEM
        self.channels: list[str] = []
        self._thread = ThreadPoolExecutor(1, "sqlite")
        self._db = db = sqlite3.connect(
            path, timeout=60, isolation_level=None, check_same_thread=False, detect_types=sqlite3.PARSE_DECLTYPES
        )
        db.row_factory = sqlite3.Row
        # A local database has one tenant and one workspace.
        db.create_function("bound_tenant", 0, lambda: "local", deterministic=True)
        db.create_function("bound_workspace", 0, lambda: "local", deterministic=True)
        db.create_function("may_see", 3, lambda *audience: self.principal.may_see(*audience))
        db.create_function("granted_bound", 1, lambda end: _bounds(self.principal.projects)[end])
        db.executescript(
            """PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;
            PRAGMA cache_size = -16000; PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 67108864;
            CREATE TEMP VIEW visible_audiences AS
                SELECT * FROM audiences WHERE may_see(project, classification, personal_to)
                    AND project BETWEEN (SELECT granted_bound(0)) AND (SELECT granted_bound(1));"""
        )

    def _run(self, call: Callable[[], T]) -> "asyncio.Future[T]":
        return asyncio.get_running_loop().run_in_executor(self._thread, call)

    async def fetch(self, sql: str, *args: object) -> Sequence[Row]:
        return await self._run(lambda: self._db.execute(_translate(sql), args).fetchall())

    async def execute(self, sql: str, *args: object) -> int:
        return await self._run(lambda: self._db.execute(_translate(sql), args).rowcount)

    async def insert(self, table: str, columns: str, rows: Sequence[Sequence[object]], on_conflict: str = "") -> None:
        await self._run(lambda: self._db.executemany(_insert(table, columns, on_conflict), rows).close())

    async def append(self, sql: str, row: Sequence[object]) -> None:
        await self._run(lambda: self._db.execute("PRAGMA synchronous = FULL").execute(sql, row).close())

    async def narrow(self, project: str | None) -> None:
        self.principal = self.began_as if project is None else self.began_as.within(project)

    async def lock(self, name: str) -> None:
        """A write transaction already excludes every other."""

    async def now(self) -> datetime:
        return datetime.now(UTC)

    async def notify(self, channel: str) -> None:
        self.channels.append(channel)

    def begin_reading(self) -> None:
        self._thread.submit(self._db.execute, "BEGIN")

    async def begin_writing(self, durable: bool) -> None:
        script = f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}; BEGIN IMMEDIATE"
        await self._run(lambda: self._db.executescript(script).close())

    def roll_back(self) -> None:
        self._thread.submit(self._db.rollback)

    def close(self) -> None:
        self._thread.shutdown()
        self._db.close()


class Sqlite:
    def __init__(self, path: Path) -> None:
        self._connections = [_Connection(path) for _ in range(_READERS + 1)]
        self._writer: asyncio.Queue[_Connection] = asyncio.LifoQueue()
        self._readers: asyncio.Queue[_Connection] = asyncio.LifoQueue()
        self._writer.put_nowait(self._connections[0])
        for connection in self._connections[1:]:
            self._readers.put_nowait(connection)
        self._subscriptions = Subscriptions()

    @asynccontextmanager
    async def read(self, principal: Principal) -> AsyncIterator[Transaction]:
        async with self._borrow(self._readers, principal) as connection:
            connection.begin_reading()
            yield connection

    @asynccontextmanager
    async def write(self, principal: Principal, *, durable: bool = True) -> AsyncIterator[Transaction]:
        async with self._borrow(self._writer, principal) as connection:
            await connection.begin_writing(durable)
            yield connection
            await connection.execute("COMMIT")
            for channel in connection.channels:
                self._subscriptions.rouse(channel)

    async def append(self, principal: Principal, table: str, columns: str, row: Sequence[object]) -> None:
        async with self._borrow(self._writer, principal) as connection:
            await connection.append(_insert(table, columns, "ON CONFLICT DO NOTHING"), row)

    def subscribe(self, channel: str) -> AbstractAsyncContextManager[asyncio.Event]:
        return self._subscriptions.subscribe(channel)

    @asynccontextmanager
    async def _borrow(self, idle: asyncio.Queue[_Connection], principal: Principal) -> AsyncIterator[_Connection]:
        connection = await idle.get()
        connection.began_as, connection.principal, connection.channels = principal, principal, []
        try:
            yield connection
        except sqlite3.Error as error:
            cause = getattr(error, "sqlite_errorname", type(error).__name__)
            log.error("SQLite failed: %s", cause)
            raise Upstream(f"the store failed ({cause})", code="store_failed") from error
        finally:
            connection.roll_back()
            idle.put_nowait(connection)

    def close(self) -> None:
        for connection in self._connections:
            connection.close()


@asynccontextmanager
async def open_sqlite(folder: Path) -> AsyncIterator[Sqlite]:
    path = folder / "ptolemy.db"
    try:
        await asyncio.to_thread(folder.mkdir, 0o700, parents=True, exist_ok=True)
        await asyncio.to_thread(migrate, path)
    except OSError as error:
        raise Refused(f"cannot use {folder} as the data folder: {error.strerror}") from None
    database = Sqlite(path)
    try:
        yield database
    finally:
        database.close()
