"""Observations page by page, newest first. A cursor names a position, so writes between pages repeat nothing."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from datetime import datetime
from uuid import UUID

from pydantic import BaseModel, Field, TypeAdapter

from ptolemy.database import Transaction
from ptolemy.errors import Invalid
from ptolemy.memory import rows
from ptolemy.memory.observation import Locator, Observation, Time
from ptolemy.text import Name

_POSITION = TypeAdapter(tuple[Time, UUID])


class Query(BaseModel):
    project: Name | None = None
    source: Locator | None = None
    limit: int = Field(50, ge=1, le=500)
    cursor: str | None = None


class Page(BaseModel):
    observations: list[Observation]
    next_cursor: str | None


async def page(tx: Transaction, query: Query) -> Page:
    conditions = ["o.status = 'active'"]
    args: list[object] = []
    for column, value in {"a.project": query.project, "o.source": query.source}.items():
        if value is not None:
            args.append(value)
            conditions.append(f"{column} = ${len(args)}")
    if query.cursor:
        args += _position(query.cursor)
        conditions.append(f"(o.created_at, o.id) < (${len(args) - 1}, ${len(args)})")
    where = f"{' AND '.join(conditions)} ORDER BY o.created_at DESC, o.id DESC LIMIT ${len(args) + 1}"
    found = await rows.select(tx, where, *args, query.limit + 1)
    more = len(found) > query.limit
    return Page(observations=found[: query.limit], next_cursor=_cursor(found[query.limit - 1]) if more else None)


def _cursor(last: Observation) -> str:
    return urlsafe_b64encode(_POSITION.dump_json((last.created_at, UUID(last.id)))).decode()


def _position(cursor: str) -> tuple[datetime, str]:
    try:
        time, id_ = _POSITION.validate_json(urlsafe_b64decode(cursor))
    except ValueError:
        raise Invalid("the cursor is not a `next_cursor` that this API gave") from None
    return time, str(id_)
