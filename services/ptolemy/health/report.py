"""Runs the checks side by side and sums them up.

The report is public. A check's error is therefore one of our own sentences, never an exception's text, which may hold
an address, a path or whatever an upstream said.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel

log = logging.getLogger(__name__)

Status = Literal["up", "down", "disabled"]
Probe = Callable[[], Awaitable[None]]
"""Returns when the part is up. It only reads."""


class Down(Exception):
    """A probe's verdict, in words that anyone may read."""


class Disabled(Exception):
    """The probe found that its part is not configured."""


@dataclass(frozen=True, slots=True)
class Check:
    name: str
    probe: Probe | None
    """None where the part is not configured."""
    required: bool


class CheckResult(BaseModel):
    name: str
    status: Status
    required: bool
    latency_ms: int
    error: str | None = None


class Report(BaseModel):
    status: Literal["ok", "degraded", "unhealthy"]
    service: str = "workerd"
    timestamp: datetime
    checks: list[CheckResult]


class Health:
    def __init__(self, checks: Sequence[Check], timeout_ms: int) -> None:
        self._checks = checks
        self._timeout_ms = timeout_ms
        self._probing: dict[str, asyncio.Task[tuple[Status, str | None]]] = {}
        self._round: asyncio.Task[Report] | None = None

    async def report(self) -> Report:
        """Callers who arrive together share one round, so that a public route cannot drain the connection pool."""
        if self._round is None or self._round.done():
            self._round = asyncio.create_task(self._run_all())
        return await asyncio.shield(self._round)

    async def _run_all(self) -> Report:
        results = await asyncio.gather(*map(self._run, self._checks))
        down = [result for result in results if result.status == "down"]
        return Report(
            status="unhealthy" if any(result.required for result in down) else "degraded" if down else "ok",
            timestamp=datetime.now(UTC),
            checks=results,
        )

    async def _run(self, check: Check) -> CheckResult:
        started = time.perf_counter()
        # A driver can take long to give up a dead connection. The report does not wait for that, and no second probe
        # starts until it has.
        probing = self._probing.get(check.name)
        if probing is None or probing.done():
            probing = self._probing[check.name] = asyncio.create_task(self._verdict(check))
        await asyncio.wait([probing], timeout=self._timeout_ms / 1000)
        if probing.done() and not probing.cancelled():
            status, error = probing.result()
        else:
            if not probing.cancelling():
                probing.cancel()
            status, error = "down", f"no reply within {self._timeout_ms} ms"
        latency_ms = round((time.perf_counter() - started) * 1000)
        return CheckResult(name=check.name, status=status, required=check.required, latency_ms=latency_ms, error=error)

    @staticmethod
    async def _verdict(check: Check) -> tuple[Status, str | None]:
        if check.probe is None:
            return "disabled", None
        try:
            await check.probe()
        except Disabled:
            return "disabled", None
        except Down as down:
            return "down", str(down)
        except Exception as error:
            log.warning("the %s check failed with %s", check.name, type(error).__name__)
            return "down", "the check failed"
        return "up", None
