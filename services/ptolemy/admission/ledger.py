"""The quota counts that all replicas share.

Requests and tokens are buckets that hold one minute's quota and drain steadily. Slots are held by a replica, and lapse
unless it renews them.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta

from ptolemy.database import Transaction, fetch_one
from ptolemy.settings.admission import Limits


@dataclass(slots=True)
class Balance:
    """What is left of a principal's quotas. Tokens are paid afterwards, so they may be below zero."""

    at: datetime
    requests: float
    tokens: float
    slots: int
    """Those that no other replica holds."""


async def read(tx: Transaction, principal: str, holder: str, limits: Limits) -> Balance:
    """Locks the principal's counts until the transaction ends."""
    await tx.lock(f"quota:{principal}")
    now = await tx.now()
    balance = Balance(now, limits.requests_per_minute, limits.tokens_per_minute, limits.concurrency)
    used = await fetch_one(
        tx,
        """SELECT requests, tokens, counted_at, (
               SELECT coalesce(sum(slots), 0) FROM quota_slots
               WHERE principal_id = $1 AND holder <> $2 AND expires_at > $3
           ) AS slots FROM quota_usage WHERE principal_id = $1""",
        *(principal, holder, now),
    )
    if used:
        minutes = max(0, (now - used["counted_at"]) / timedelta(minutes=1))
        balance.requests -= max(0, used["requests"] - minutes * limits.requests_per_minute)
        balance.tokens -= max(0, used["tokens"] - minutes * limits.tokens_per_minute)
        balance.slots -= used["slots"]
    return balance


async def save(tx: Transaction, principal: str, limits: Limits, balance: Balance) -> None:
    requests, tokens = limits.requests_per_minute - balance.requests, limits.tokens_per_minute - balance.tokens
    await tx.execute(
        """INSERT INTO quota_usage (principal_id, requests, tokens, counted_at) VALUES ($1, $2, $3, $4)
           ON CONFLICT (tenant_id, workspace_id, principal_id)
           DO UPDATE SET requests = excluded.requests, tokens = excluded.tokens, counted_at = excluded.counted_at""",
        *(principal, float(requests), float(tokens), balance.at),
    )


async def hold(tx: Transaction, principal: str, holder: str, slots: int, until: datetime) -> None:
    await tx.execute(
        """INSERT INTO quota_slots (principal_id, holder, slots, expires_at) VALUES ($1, $2, $3, $4)
           ON CONFLICT (tenant_id, workspace_id, principal_id, holder)
           DO UPDATE SET slots = excluded.slots, expires_at = excluded.expires_at""",
        *(principal, holder, slots, until),
    )


async def release(tx: Transaction, principal: str, holder: str, now: datetime) -> None:
    """Also clears away the slots of replicas that died."""
    await tx.execute(
        "DELETE FROM quota_slots WHERE principal_id = $1 AND (holder = $2 OR expires_at <= $3)", principal, holder, now
    )
