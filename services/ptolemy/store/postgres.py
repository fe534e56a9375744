"""The database port on PostgreSQL. Every transaction binds its principal, and row level security does the rest."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from datetime import datetime
from functools import lru_cache
from typing import Any, TypeVar
from uuid import UUID

import asyncpg

from ptolemy.access import Principal
from ptolemy.database import Row, Transaction
from ptolemy.errors import Upstream
from ptolemy.settings import Settings
from ptolemy.store.pgvector import encode_halfvec
from ptolemy.store.postgres_schema import FAILURES, wait_until_usable
from ptolemy.store.subscriptions import Subscriptions

log = logging.getLogger(__name__)
T = TypeVar("T")
_CHANNEL = "ptolemy"
BEGIN_TIMEOUT = 10.0

# Every statement is written for an index. One plan, made once, serves it whatever the statistics say: they are wrong
# just after an import, and they cannot see a project's size through the parameters.
_SESSION = """
    SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off;
    SET enable_hashjoin = off; SET enable_mergejoin = off; SET enable_material = off; SET enable_memoize = off;
    SET max_parallel_workers_per_gather = 0; SET hnsw.iterative_scan = relaxed_order; SET hnsw.ef_search = 64;
"""


async def _guarded(call: Awaitable[T]) -> T:
    try:
        return await call
    except FAILURES as error:
        # The server's own message may quote stored text.
        log.error("PostgreSQL failed: %s", type(error).__name__)
        raise Upstream(f"the store failed ({type(error).__name__})", code="store_failed") from error


class _Transaction:
    def __init__(
        self,
        connection: Any,
        principal: Principal,
        binding: Callable[[Principal], str],
        column_types: dict[str, dict[str, str]],
    ) -> None:
        self._connection = connection
        self._began_as = self._principal = principal
        self._binding = binding
        self._column_types = column_types

    async def fetch(self, sql: str, *args: object) -> Sequence[Row]:
        rows: Sequence[Row] = await _guarded(self._connection.fetch(sql, *args))
        return rows

    async def execute(self, sql: str, *args: object) -> int:
        count = (await _guarded(self._connection.execute(sql, *args))).rpartition(" ")[2]
        return int(count) if count.isdigit() else 0

    async def insert(self, table: str, columns: str, rows: Sequence[Sequence[object]], on_conflict: str = "") -> None:
        """Row level security forbids COPY, so each column travels as one array."""
        if not rows:
            return
        if table not in self._column_types:
            sql = "SELECT attname, format_type(atttypid, NULL) FROM pg_attribute WHERE attrelid = to_regclass($1)"
            self._column_types[table] = {row[0]: row[1] for row in await self.fetch(sql, table)}
        types = self._column_types[table]
        arrays = ", ".join(f"${n}::{types[name.strip()]}[]" for n, name in enumerate(columns.split(","), 1))
        sql = f"INSERT INTO {table} ({columns}) SELECT * FROM unnest({arrays}) {on_conflict}"
        await self.execute(sql, *zip(*rows, strict=True))

    async def narrow(self, project: str | None) -> None:
        narrowed = self._began_as if project is None else self._began_as.within(project)
        if narrowed != self._principal:
            await self.execute("SELECT bind_principal($1)", self._binding(narrowed))
            self._principal = narrowed

    async def lock(self, name: str) -> None:
        await self.execute(
            "SELECT pg_advisory_xact_lock(hashtextextended(bound('tenant') || bound('workspace') || $1, 0))", name
        )

    async def now(self) -> datetime:
        time: datetime = (await self.fetch("SELECT clock_timestamp()"))[0][0]
        return time

    async def notify(self, channel: str) -> None:
        await self.execute("SELECT pg_notify($1, $2)", _CHANNEL, channel)


@lru_cache(maxsize=1024)
def _binding(tenant: UUID, workspace: UUID, principal: Principal) -> str:
    bound = {
        "tenant": str(tenant),
        "workspace": str(workspace),
        "subject": principal.subject,
        "role": principal.role.name,
        "projects": None if principal.projects is None else list(principal.projects),
        "clearance": principal.clearance,
        "maintenance": principal.maintenance,
    }
    return json.dumps(bound).encode().hex()


class Postgres:
    def __init__(self, settings: Settings, pool: "asyncpg.Pool[Any]") -> None:
        self.usable = False
        self._settings = settings
        self._pool = pool
        self._column_types: dict[str, dict[str, str]] = {}
        self._subscriptions = Subscriptions()
        self._releases: set[asyncio.Task[None]] = set()
        self._listener: asyncio.Task[None] | None = None

    async def wait_until_usable(self) -> None:
        await wait_until_usable(self._settings.database)
        self.usable = True

    @asynccontextmanager
    async def read(self, principal: Principal) -> AsyncIterator[Transaction]:
        connection = await self._begin("REPEATABLE READ READ ONLY", principal)
        try:
            yield _Transaction(connection, principal, self._binding, self._column_types)
        finally:
            self._give_back(connection)

    @asynccontextmanager
    async def write(self, principal: Principal, *, durable: bool = True) -> AsyncIterator[Transaction]:
        mode = "READ COMMITTED" if durable else "READ COMMITTED; SET LOCAL synchronous_commit = off"
        connection = await self._begin(mode, principal)
        try:
            yield _Transaction(connection, principal, self._binding, self._column_types)
            if await _guarded(connection.execute("COMMIT")) != "COMMIT":
                raise Upstream("the store failed and undid the transaction", code="store_failed")
        finally:
            self._give_back(connection)

    async def append(self, principal: Principal, table: str, columns: str, row: Sequence[object]) -> None:
        """The row's defaults and policies are worked out after its source has given it, and so under the binding."""
        values = ", ".join(f"${n}" for n in range(2, len(row) + 2))
        sql = f"INSERT INTO {table} ({columns}) SELECT {values} FROM bind_principal($1) ON CONFLICT DO NOTHING"
        self._give_back(await _guarded(self._borrow(sql, self._binding(principal), *row)))

    async def _begin(self, isolation: str, principal: Principal) -> Any:
        """A connection in a bound transaction."""
        begin = f"BEGIN ISOLATION LEVEL {isolation}; SELECT bind_principal('{self._binding(principal)}')"
        return await _guarded(self._borrow(begin))

    def _binding(self, principal: Principal) -> str:
        if not self.usable:
            raise Upstream("the store is not reachable or not yet migrated", code="store_failed")
        return _binding(self._settings.tenant_id, self._settings.workspace_id, principal)

    async def _borrow(self, first: str, *args: object, again: bool = True) -> Any:
        """A server that lost its node or failed over closes no connection, so the first statement finds that out."""
        async with asyncio.timeout(30):
            connection = await self._pool.acquire()
        try:
            await connection.execute(first, *args, timeout=BEGIN_TIMEOUT)
            return connection
        except FAILURES:
            with suppress(*FAILURES):
                connection.terminate()
            self._give_back(connection)
            if not again:
                raise
        except BaseException:
            self._give_back(connection)
            raise
        await self._pool.expire_connections()
        return await self._borrow(first, *args, again=False)

    def _give_back(self, connection: Any) -> None:
        """Whatever is still open is rolled back on the way to the pool, and the caller does not wait for that."""

        async def release() -> None:
            with suppress(*FAILURES):
                if connection.is_in_transaction():
                    await connection.execute("ROLLBACK", timeout=5)
            with suppress(*FAILURES):
                await self._pool.release(connection, timeout=5)

        self._releases.add(task := asyncio.create_task(release()))
        task.add_done_callback(self._releases.discard)

    def subscribe(self, channel: str) -> AbstractAsyncContextManager[asyncio.Event]:
        self._listener = self._listener or asyncio.create_task(self._listen())
        return self._subscriptions.subscribe(channel)

    async def _listen(self) -> None:
        while True:
            with suppress(*FAILURES):
                connection = await asyncpg.connect(_url(self._settings), timeout=5)
                try:
                    await connection.add_listener(_CHANNEL, lambda *heard: self._subscriptions.rouse(heard[-1]))
                    self._subscriptions.rouse_all()  # for whatever was said while nobody listened
                    while True:
                        await asyncio.sleep(5)
                        await connection.execute("SELECT", timeout=5)
                finally:
                    connection.terminate()
            await asyncio.sleep(1)

    async def aclose(self) -> None:
        if self._listener:
            self._listener.cancel()
            await asyncio.wait([self._listener])
        with suppress(TimeoutError):
            await asyncio.wait_for(self._pool.close(), 5)


def _url(settings: Settings) -> str | None:
    return settings.database.url.get_secret_value() if settings.database.url else None


async def _prepare(connection: "asyncpg.Connection[Any]") -> None:
    await connection.execute(_SESSION)
    await connection.set_type_codec("uuid", schema="pg_catalog", encoder=str, decoder=str)
    schema = await connection.fetchval("SELECT typnamespace::regnamespace::text FROM pg_type WHERE typname = 'halfvec'")
    await connection.set_type_codec("halfvec", schema=schema, encoder=encode_halfvec, decoder=bytes, format="binary")


async def _nothing_to_reset(connection: "asyncpg.Connection[Any]") -> None:
    """Bindings and locks end with their transaction, so a connection goes back to the pool without a round trip."""


@asynccontextmanager
async def open_postgres(settings: Settings, *, wait: bool = True) -> AsyncIterator[Postgres]:
    """Without `wait`, every transaction fails until the caller has awaited `wait_until_usable`."""
    pool = await asyncpg.create_pool(
        _url(settings),
        min_size=0,
        max_size=settings.database.connections,
        init=_prepare,
        reset=_nothing_to_reset,
        timeout=5,
        command_timeout=300,
        statement_cache_size=256,
    )
    database = Postgres(settings, pool)
    try:
        if wait:
            await database.wait_until_usable()
        yield database
    finally:
        await database.aclose()
