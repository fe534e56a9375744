"""Requests for approval, as they are stored. Whoever changes one holds the lock of its digest."""

import json
from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import BaseModel, Field

from ptolemy.database import Row, Transaction, fetch_one
from ptolemy.policy.intent import Intent

State = Literal["pending", "approved", "rejected", "used", "expired"]


class Approval(BaseModel):
    id: UUID
    state: State
    digest: str = Field(description="The SHA-256 of the intent as JSON, with sorted keys, no spaces and only ASCII.")
    intent: Intent
    reason: str = Field(description="Why the rules ask.")
    standing: bool = Field(description="Once used it lasts, as a Brain's spec does. Otherwise it is good for one use.")
    requested_by: str
    requested_at: datetime
    decided_by: str | None = None
    decided_at: datetime | None = None
    expires_at: datetime | None = Field(description="When it stops counting, if ever.")


_COLUMNS = ", ".join(Approval.model_fields)
_LIVE = "(expires_at IS NULL OR expires_at > $1)"


async def lock(tx: Transaction, digest: str) -> None:
    await tx.lock(f"approval:{digest}")


async def current(tx: Transaction, digest: str, now: datetime) -> Approval | None:
    """The one that counts for this intent."""
    row = await fetch_one(tx, f"SELECT {_COLUMNS} FROM approvals WHERE {_LIVE} AND digest = $2", now, digest)
    return _approval(row, now) if row else None


async def by_id(tx: Transaction, id: UUID, now: datetime) -> Approval | None:
    row = await fetch_one(tx, f"SELECT {_COLUMNS} FROM approvals WHERE id = $1", str(id))
    return _approval(row, now) if row else None


async def newest(tx: Transaction, now: datetime, limit: int, *, pending: bool) -> list[Approval]:
    where, args = (f"WHERE state = 'pending' AND {_LIVE}", [now]) if pending else ("", [])
    rows = await tx.fetch(f"SELECT {_COLUMNS} FROM approvals {where} ORDER BY requested_at DESC LIMIT {limit:d}", *args)
    return [_approval(row, now) for row in rows]


async def save(tx: Transaction, approval: Approval) -> None:
    row = dict(approval) | {"id": str(approval.id), "intent": approval.intent.canonical}
    changes = ", ".join(
        f"{column} = excluded.{column}" for column in ("state", "decided_by", "decided_at", "expires_at")
    )
    conflict = f"ON CONFLICT (tenant_id, workspace_id, id) DO UPDATE SET {changes}"
    await tx.insert("approvals", _COLUMNS, [list(row.values())], conflict)


def _approval(row: Row, now: datetime) -> Approval:
    found = Approval(**{name: row[name] for name in Approval.model_fields} | {"intent": json.loads(row["intent"])})
    if found.state in ("pending", "approved") and found.expires_at and found.expires_at <= now:
        found.state = "expired"
    return found
