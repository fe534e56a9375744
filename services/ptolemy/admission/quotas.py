"""Quotas on each principal's requests, tokens and concurrency.

While a principal is busy, a replica takes a few requests and slots ahead from the shared counts, so that most requests
touch no database. What it takes is counted at once and given back when unused, so the replicas together never pass a
limit. Near a limit it takes nothing ahead, and callers who arrive together share one transaction.
"""

import asyncio
import math
import time
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import timedelta

from ptolemy.access import SYSTEM
from ptolemy.admission import ledger
from ptolemy.database import Database
from ptolemy.errors import OverQuota, PtolemyError, Upstream
from ptolemy.settings.admission import Limits, QuotaSettings

TICK = 1.0
"""Seconds between a busy account's settlements, and for which an idle one keeps what it took ahead."""
SLOT_LIFE = timedelta(seconds=30)
TRUSTED = SLOT_LIFE.total_seconds() / 2
AHEAD = 16
"""A replica takes this fraction of what is left ahead: one sixteenth."""


class Quotas:
    def __init__(self, database: Database, settings: QuotaSettings) -> None:
        self._database, self._settings = database, settings
        self._accounts: dict[str, _Account] = {}

    @asynccontextmanager
    async def slot(self, principal: str) -> AsyncIterator[None]:
        """Count one request, and hold a slot until the block ends. Raises `OverQuota`."""
        account = self._account(principal)
        await account.enter()
        try:
            yield
        finally:
            account.leave()

    def charge(self, principal: str, tokens: int) -> None:
        self._account(principal).charge(tokens)

    async def aclose(self) -> None:
        await asyncio.gather(*(account.aclose() for account in self._accounts.values()))

    def _account(self, principal: str) -> "_Account":
        if principal not in self._accounts:
            self._accounts[principal] = _Account(self._database, principal, self._settings.of(principal))
        return self._accounts[principal]


class _Account:
    """One principal in one replica. Only the keeper task writes to the database."""

    def __init__(self, database: Database, principal: str, limits: Limits) -> None:
        self._database, self._principal, self._limits = database, principal, limits
        self._holder = uuid.uuid4().hex
        self._running = self._owed = 0
        self._slots = self._prepaid = 0
        """What the shared counts have given this replica."""
        self._tokens = 0.0
        self._tight = self._closed = False
        self._settled = self._used = -math.inf
        self._waiters: list[asyncio.Future[None]] = []
        self._roused = asyncio.Event()
        self._keeper: asyncio.Task[None] | None = None

    async def enter(self) -> None:
        self._used = time.monotonic()
        if not self._waiters and self._used - self._settled < TRUSTED and self._take():
            return
        waiter = asyncio.get_running_loop().create_future()
        self._waiters.append(waiter)
        self._rouse()
        try:
            await waiter
        except asyncio.CancelledError:
            if not waiter.cancelled() and waiter.exception() is None:
                self.leave()
            raise

    def leave(self) -> None:
        self._running -= 1
        if self._tight:  # another replica may need the slot
            self._rouse()

    def charge(self, tokens: int) -> None:
        self._owed += tokens
        if self._owed * AHEAD > self._tokens or self._keeper is None or self._keeper.done():
            self._rouse()  # a small debt waits for the next tick

    async def aclose(self) -> None:
        self._closed = True
        if keeper := self._keeper:
            self._roused.set()
            with suppress(TimeoutError):
                await asyncio.wait_for(keeper, 5)

    def _take(self) -> bool:
        if self._prepaid < 1 or self._running >= self._slots or self._tokens <= self._owed:
            return False
        self._prepaid -= 1
        self._running += 1
        return True

    def _rouse(self) -> None:
        self._roused.set()
        if self._keeper is None or self._keeper.done():
            self._keeper = asyncio.create_task(self._keep())

    async def _keep(self) -> None:
        while True:
            self._roused.clear()
            waiters = self._waiters[:]
            try:
                await self._settle(waiters)
            except Upstream as failure:
                for waiter in waiters:
                    _answer(waiter, Upstream(failure.message, code=failure.code))
            finally:
                del self._waiters[: len(waiters)]
                for waiter in waiters:
                    _answer(waiter, PtolemyError("the quotas could not be checked"))
            if not self._roused.is_set() and (self._closed or not (self._slots or self._prepaid or self._owed)):
                return
            with suppress(TimeoutError):
                async with asyncio.timeout(TICK):
                    await self._roused.wait()

    async def _settle(self, waiters: list[asyncio.Future[None]]) -> None:
        """Pay for tokens, give back what was not used, and take enough for these waiters and a little more."""
        began, owed = time.monotonic(), self._owed
        async with self._database.write(SYSTEM, durable=False) as tx:
            left = await ledger.read(tx, self._principal, self._holder, self._limits)
            left.tokens -= owed
            left.requests = min(left.requests + self._prepaid, self._limits.requests_per_minute)
            free = max(0, left.slots - self._running)
            admitted = max(0, min(len(waiters), free, math.floor(left.requests))) if left.tokens > 0 else 0
            busy = began - self._used < TICK and left.tokens > 0 and not self._closed
            prepaid = admitted + (max(0, int(left.requests - admitted)) // AHEAD if busy else 0)
            slots = self._running + admitted + ((free - admitted) // AHEAD if busy else 0)
            self._tight = free - admitted < AHEAD
            # From here to the commit, requests use only what both the old and the new counts cover.
            kept = self._prepaid = min(self._prepaid, prepaid - admitted)
            self._slots = min(self._slots, slots - admitted)
            left.requests -= prepaid
            await ledger.save(tx, self._principal, self._limits, left)
            if slots:
                await ledger.hold(tx, self._principal, self._holder, slots, left.at + SLOT_LIFE)
            else:
                await ledger.release(tx, self._principal, self._holder, left.at)
        self._owed -= owed
        self._prepaid += prepaid - kept
        self._slots, self._tokens, self._settled = slots, left.tokens, began
        for waiter in waiters:
            if not waiter.done():
                _answer(waiter, None if self._take() else self._refusal(left))

    def _refusal(self, left: ledger.Balance) -> OverQuota:
        limits = self._limits
        if (tokens := left.tokens - self._owed) <= 0:
            what, quota = "tokens", f"{limits.tokens_per_minute:,} tokens a minute"
            minutes = (1 - tokens) / limits.tokens_per_minute
        elif left.requests + self._prepaid < 1:
            what, quota = "requests", f"{limits.requests_per_minute:,} requests a minute"
            minutes = (1 - left.requests) / limits.requests_per_minute
        else:
            what, quota, minutes = "concurrency", f"{limits.concurrency:,} requests at once", 0
        seconds = max(1, math.ceil(minutes * 60))
        message = f"the caller has used its quota of {quota}; try again in {seconds} s"
        return OverQuota(message, code=f"over_quota_{what}", retry_after=seconds)


def _answer(waiter: asyncio.Future[None], error: PtolemyError | None) -> None:
    if waiter.done():
        return
    if error:
        waiter.set_exception(error)
    else:
        waiter.set_result(None)
