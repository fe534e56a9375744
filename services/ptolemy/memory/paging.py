"""What every list shares. A cursor names a position, so writes between pages repeat nothing and skip nothing."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Awaitable, Callable, Sequence
from itertools import accumulate
from typing import Generic, TypeVar
from uuid import UUID

from pydantic import BaseModel, Field, TypeAdapter

from ptolemy.database import Row, Transaction
from ptolemy.errors import Invalid
from ptolemy.memory.observation import Time

T = TypeVar("T")
PAGE_BYTES = 4 * 2**20
_FEW_PROJECTS = 20
"""Up to here, narrowing a transaction costs more than it saves."""


class Paged(BaseModel):
    limit: int = Field(50, ge=1, le=500)
    cursor: str | None = Field(None, description="The `next_cursor` of the page before.")


class Cursors(Generic[T]):
    def __init__(self, position: TypeAdapter[T]) -> None:
        self._position = position

    def write(self, position: T) -> str:
        return urlsafe_b64encode(self._position.dump_json(position)).decode()

    def read(self, cursor: str) -> T:
        try:
            return self._position.validate_json(urlsafe_b64decode(cursor))
        except ValueError:
            raise Invalid("the cursor is not a `next_cursor` that this list gave") from None


BY_TIME = Cursors(TypeAdapter(tuple[Time, UUID]))
_TIME = TypeAdapter(Time)


class Conditions:
    """A WHERE clause whose values travel as parameters."""

    def __init__(self, *fixed: str) -> None:
        self._parts = list(fixed)
        self.args: list[object] = []

    def add(self, template: str, *values: object) -> None:
        """Each `{}` stands for a value. A condition with a value of None is left out."""
        if None not in values:
            self._parts.append(template.format(*map(self.parameter, values)))

    def parameter(self, value: object) -> str:
        self.args.append(value)
        return f"${len(self.args)}"

    def __str__(self) -> str:
        return " AND ".join(self._parts) or "true"


async def merged(
    tx: Transaction,
    heads: Sequence[Row],
    read: Callable[[int], Awaitable[Sequence[Row]]],
    count: int,
    *,
    newest: bool = True,
) -> list[Row]:
    """The first `count` rows of several audiences, by `created_at` and `id`. `read` gives those of one audience.

    Each head is the time of an audience's first row, its id and its project. Only those that reach the page are read.
    """
    starts = [(_TIME.validate_python(row[0]), row[1], row[2]) for row in heads if row[0] is not None]
    many = len({project for _, _, project in starts}) > _FEW_PROJECTS
    found: list[Row] = []
    for start, audience_id, project in sorted(starts, reverse=newest):
        if len(found) == count and (start < found[-1]["created_at"] if newest else start > found[-1]["created_at"]):
            break
        if many:
            await tx.narrow(project)
        found += await read(audience_id)
        found = sorted(found, key=lambda row: (row["created_at"], row["id"]), reverse=newest)[:count]
    if many:
        await tx.narrow(None)
    return found


def fitting(found: Sequence[Row], limit: int) -> Sequence[Row]:
    """The leading rows whose `size`s fit one page. One always does, since a content is smaller than a page."""
    return found[: sum(total <= PAGE_BYTES for total in accumulate(row["size"] for row in found[:limit]))]
