"""Typed links between two observations of one project, each valid for a period.

An edge remembers the audiences that its ends had when it was made, so sharing a note does not share its edges.
"""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Literal
from uuid import UUID

from pydantic import BaseModel, ConfigDict, Field

from ptolemy.access import Principal, Role
from ptolemy.database import Database, Row, Transaction
from ptolemy.errors import Invalid, NotFound
from ptolemy.memory import audiences, rows
from ptolemy.memory.audiences import VISIBLE
from ptolemy.memory.observation import Time, new_id
from ptolemy.memory.paging import BY_TIME, Conditions, Paged, merged
from ptolemy.text import Name

Relation = Literal["references", "relates_to", "follows", "contradicts", "supersedes"]

_NEWEST = "ORDER BY e.created_at DESC, e.id DESC"
_END = "(SELECT o.audience_id FROM observations o WHERE o.id = e.{}_id AND o.status <> 'deleted')"
SEEN = " AND ".join(
    f"({audience} {VISIBLE}) IS TRUE"
    for audience in ("e.source_audience_id + 0", "e.target_audience_id + 0", *map(_END.format, ("source", "target")))
)
"""The condition on `edges e` that every statement needs. `IS TRUE` keeps a planner from making joins of it, for which
it would read and sort all of an audience's edges."""
_VALID = "e.valid_from <= {0} AND (e.valid_until IS NULL OR e.valid_until > {0})"


class EdgeDraft(BaseModel):
    model_config = ConfigDict(extra="forbid")

    source_id: UUID
    target_id: UUID
    type: Relation = Field("relates_to", description="Read as: the source supersedes the target.")
    valid_from: Time | None = Field(None, description="By default now.")
    valid_until: Time | None = Field(None, description="The first moment at which it no longer holds.")


class Edge(BaseModel):
    id: str
    project: str
    source_id: str
    target_id: str
    type: Relation
    valid_from: datetime
    valid_until: datetime | None
    created_at: datetime


class EdgeQuery(Paged):
    project: Name | None = None
    observation_id: UUID | None = Field(None, description="At either end.")
    type: Relation | None = None
    as_of: Time | None = Field(None, description="Only edges that are valid at this time.")


class EdgePage(BaseModel):
    edges: list[Edge]
    next_cursor: str | None


class Edges:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def create(self, principal: Principal, draft: EdgeDraft) -> tuple[Edge, bool]:
        """The edge, and whether it is new. It is not when a like edge covers its whole period already."""
        principal.require(Role.member)
        if draft.source_id == draft.target_id:
            raise Invalid("an edge needs two different observations")
        async with self._database.read(principal) as tx:
            project, other = [(await rows.living(tx, end)).project for end in (draft.source_id, draft.target_id)]
        if project != other:
            raise Invalid("both ends of an edge must be in one project")
        async with audiences.writing_to(self._database, principal, project) as tx:
            return await link(tx, draft, datetime.now(UTC))

    async def get(self, principal: Principal, id_: UUID) -> Edge:
        async with self._database.read(principal) as tx:
            return await _by_id(tx, id_)

    async def page(self, principal: Principal, query: EdgeQuery) -> EdgePage:
        """Newest first."""
        async with self._database.read(audiences.narrowed(principal, query.project)) as tx:
            found = list(map(_edge, await _matches(tx, query)))
        cursor = BY_TIME.write((found[-2].created_at, UUID(found[-2].id))) if len(found) > query.limit else None
        return EdgePage(edges=found[: query.limit], next_cursor=cursor)

    async def end(self, principal: Principal, id_: UUID, at: datetime | None) -> Edge:
        """Ending never lengthens an edge's period, so a second call changes nothing."""
        async with audiences.writing_to(self._database, principal, (await self.get(principal, id_)).project) as tx:
            edge = await _by_id(tx, id_)
            until = at or datetime.now(UTC)
            _check_period(edge.valid_from, until)
            edge.valid_until = min(until, edge.valid_until or until)
            await tx.execute("UPDATE edges SET valid_until = $2 WHERE id = $1", edge.id, edge.valid_until)
        return edge

    async def delete(self, principal: Principal, id_: UUID) -> None:
        async with audiences.writing_to(self._database, principal, (await self.get(principal, id_)).project) as tx:
            await tx.execute("DELETE FROM edges WHERE id = $1", (await _by_id(tx, id_)).id)


async def _matches(tx: Transaction, query: EdgeQuery) -> list[Row]:
    """One more than the limit, if there are that many. Each statement has one index to start from."""

    async def read(column: str, value: object) -> Sequence[Row]:
        where = _conditions(query)
        where.add(f"e.{column} = {{}}", value)
        return await _rows(tx, where, query.limit + 1)

    if query.observation_id:
        found = [row for end in ("source_id", "target_id") for row in await read(end, str(query.observation_id))]
        return sorted(found, key=lambda row: (row["created_at"], row["id"]), reverse=True)[: query.limit + 1]
    where = _conditions(query)
    head = f"SELECT e.created_at FROM edges e WHERE e.source_audience_id = a.id AND {where} {_NEWEST} LIMIT 1"
    heads = await tx.fetch(f"SELECT ({head}), a.id, a.project FROM visible_audiences a WHERE a.has_edges", *where.args)
    return await merged(tx, heads, lambda audience_id: read("source_audience_id", audience_id), query.limit + 1)


def _conditions(query: EdgeQuery) -> Conditions:
    where = Conditions()
    where.add("e.type = {}", query.type)
    where.add(_VALID, query.as_of)
    if query.cursor:
        time, id_ = BY_TIME.read(query.cursor)
        where.add("(e.created_at, e.id) < ({}, {})", time, str(id_))
    return where


async def touching(tx: Transaction, ids: list[str], at: datetime, limit: int) -> list[Edge]:
    """Edges valid at a time with an end among `ids`: at most `limit` in each direction."""
    found: dict[str, Edge] = {}
    for end in ("source_id", "target_id"):
        where = Conditions()
        where.add(f"e.{end} = ANY({{}})", ids)
        where.add(_VALID, at)
        found |= {edge.id: edge for edge in await _select(tx, where, limit)}
    return list(found.values())


async def follow_move(tx: Transaction, old_audience_id: int, audience_id: int) -> None:
    """An observation may take along edges that its mover cannot see, so the flag is copied without looking for any."""
    sql = "SELECT 1 FROM visible_audiences WHERE id = $1 AND has_edges"
    if await tx.fetch(sql, old_audience_id):
        await flag(tx, [audience_id])


async def link(tx: Transaction, draft: EdgeDraft, now: datetime) -> tuple[Edge, bool]:
    """Call it under the project's lock."""
    source, target = [await rows.living(tx, end) for end in (draft.source_id, draft.target_id)]
    start, until = draft.valid_from or now, draft.valid_until
    _check_period(start, until)
    ends = [source.audience_id, target.audience_id]
    await flag(tx, ends)
    where = Conditions() if until else Conditions("e.valid_until IS NULL")
    where.add("e.source_id = {} AND e.target_id = {} AND e.type = {}", source.id, target.id, draft.type)
    where.add("e.valid_from <= {}", start)
    where.add("(e.valid_until IS NULL OR e.valid_until >= {})", until)
    if twins := await _select(tx, where, 1):
        # Saying it again shows it to all who see both ends now.
        sql = "UPDATE edges SET source_audience_id = $2, target_audience_id = $3 WHERE id = $1"
        await tx.execute(sql, twins[0].id, *ends)
        return twins[0], False
    id_ = new_id(now)
    columns = "id, source_id, target_id, source_audience_id, target_audience_id, type, valid_from, valid_until"
    await tx.insert(
        "edges", f"{columns}, created_at", [(id_, source.id, target.id, *ends, draft.type, start, until, now)]
    )
    return await _by_id(tx, UUID(id_)), True


def _check_period(start: datetime, until: datetime | None) -> None:
    if until is not None and until <= start:
        raise Invalid(f"valid_until must be later than valid_from, which is {start.isoformat()}")


async def flag(tx: Transaction, audience_ids: list[int]) -> None:
    await tx.execute("UPDATE audiences SET has_edges = true WHERE id = ANY($1) AND NOT has_edges", audience_ids)


async def _by_id(tx: Transaction, id_: UUID) -> Edge:
    where = Conditions()
    where.add("e.id = {}", str(id_))
    if found := await _select(tx, where, 1):
        return found[0]
    raise NotFound(f"there is no edge {id_}")


async def _select(tx: Transaction, where: Conditions, limit: int) -> list[Edge]:
    return list(map(_edge, await _rows(tx, where, limit)))


async def _rows(tx: Transaction, where: Conditions, limit: int) -> Sequence[Row]:
    return await tx.fetch(
        f"""SELECT e.id, (SELECT a.project FROM visible_audiences a WHERE a.id = e.source_audience_id) AS project,
            e.source_id, e.target_id, e.type, e.valid_from, e.valid_until, e.created_at
        FROM edges e WHERE {where} AND {SEEN} {_NEWEST} LIMIT {where.parameter(limit)}""",
        *where.args,
    )


def _edge(row: Row) -> Edge:
    return Edge.model_validate({name: row[name] for name in Edge.model_fields})
