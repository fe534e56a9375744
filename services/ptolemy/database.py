"""The database port. The domain writes each statement once, and it runs on SQLite and on PostgreSQL.

The shared dialect:
- Parameters are `$1`, `$2`, …; a list is matched with `= ANY($1)`.
- Times go in and come out as aware `datetime`s (declare the column `timestamptz` in both schemas). Pass the time as a
  parameter; `Transaction.now()` gives a clock that all replicas share. JSON columns go in and come out as text.
- `bound_tenant()` and `bound_workspace()` give the transaction's binding. Tables use them as column defaults and, on
  PostgreSQL, in their row level security policies, so statements need not mention them.
- The view `visible_audiences` holds the audiences that the principal may see. SQLite has no row level security, so
  every statement on memory must reach its rows through that view, or through audience ids that came from it.
"""

import asyncio
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from datetime import datetime
from typing import Any, Protocol

from ptolemy.access import Principal


class Row(Protocol):
    def __getitem__(self, key: Any, /) -> Any: ...
    def keys(self) -> Any: ...


class Transaction(Protocol):
    async def fetch(self, sql: str, *args: object) -> Sequence[Row]: ...

    async def execute(self, sql: str, *args: object) -> int:
        """Run a statement and return how many rows it changed."""

    async def insert(self, table: str, columns: str, rows: Sequence[Sequence[object]], on_conflict: str = "") -> None:
        """Insert many rows in one statement. `columns` is comma-separated; `on_conflict` is the whole clause."""

    async def narrow(self, project: str | None) -> None:
        """Until the next call, see only this one of the principal's projects, or with None all of them again.

        A statement pays for every project that it may see, so work on many of them takes one at a time.
        """

    async def lock(self, name: str) -> None:
        """Wait for an exclusive lock that lasts until the transaction ends."""

    async def now(self) -> datetime: ...

    async def notify(self, channel: str) -> None:
        """Rouse the channel's subscribers once this transaction commits."""


class Database(Protocol):
    """Both kinds of transaction raise `Upstream` with the code `store_failed` when the database does."""

    def read(self, principal: Principal) -> AbstractAsyncContextManager[Transaction]:
        """One consistent snapshot of what the principal may see."""

    def write(self, principal: Principal, *, durable: bool = True) -> AbstractAsyncContextManager[Transaction]:
        """Durable once the block ends; undone if it raises.

        Without `durable` the commit does not wait for the disk, and a crash of the store may undo it, whole.
        """

    async def append(self, principal: Principal, table: str, columns: str, row: Sequence[object]) -> None:
        """Durably insert one row unless its key is taken. It is a whole transaction in one exchange with the store."""

    def subscribe(self, channel: str) -> AbstractAsyncContextManager[asyncio.Event]:
        """An event that is set on each notification. It is a hint: one may be lost, so wait with a timeout."""


async def fetch_one(tx: Transaction, sql: str, *args: object) -> Row | None:
    rows = await tx.fetch(sql, *args)
    return rows[0] if rows else None
