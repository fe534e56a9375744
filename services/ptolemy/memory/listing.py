"""Observations page by page. Each audience is one range of an index."""

from collections.abc import Sequence
from typing import Literal
from uuid import UUID

from pydantic import BaseModel, Field

from ptolemy.access import Classification
from ptolemy.database import Row, Transaction
from ptolemy.memory import rows
from ptolemy.memory.observation import Locator, Observation, Status, Time, Type, Visibility
from ptolemy.memory.paging import BY_TIME, Conditions, Paged, fitting, merged
from ptolemy.text import Name

_NARROWEST_FIRST = ("topic_key", "session_id", "source", "tag", "author", "type")
"""The filters that have an index."""


class Selection(BaseModel):
    """The filters that a list and a search have in common."""

    type: Type | None = None
    scope: Visibility | None = None
    classification: Classification | None = None
    session_id: Name | None = None
    author: Name | None = None
    tag: Name | None = None
    since: Time | None = Field(None, description="Created at this time or later.")
    until: Time | None = Field(None, description="Created before this time.")


class Query(Selection, Paged):
    project: Name | None = None
    status: Status = "active"
    topic_key: Locator | None = None
    topic_key_prefix: Locator | None = None
    source: Locator | None = None
    source_prefix: Locator | None = None
    order: Literal["newest", "oldest"] = "newest"


class Page(BaseModel):
    observations: list[Observation]
    next_cursor: str | None


async def page(tx: Transaction, query: Query) -> Page:
    found = await positions(tx, query)
    shown = fitting(found, query.limit)
    cursor = BY_TIME.write((shown[-1]["created_at"], UUID(shown[-1]["id"]))) if len(found) > len(shown) else None
    return Page(observations=await rows.by_ids(tx, [row["id"] for row in shown]), next_cursor=cursor)


async def positions(tx: Transaction, query: Query) -> Sequence[Row]:
    """The `created_at`, `id` and `size` of the first matches: one more than the limit, if there are that many."""

    async def read(audience_id: int) -> Sequence[Row]:
        where = Conditions()
        matches = _matches(query, where, where.parameter(audience_id))
        size = (
            "(SELECT sized.size FROM observations sized WHERE sized.id = k.id)" if _lead(query) == "tag" else "k.size"
        )
        sql = f"SELECT k.created_at, k.id, {size} AS size {matches} LIMIT {where.parameter(query.limit + 1)}"
        return await tx.fetch(sql, *where.args)

    return await merged(tx, await _heads(tx, query), read, query.limit + 1, newest=query.order == "newest")


async def _heads(tx: Transaction, query: Query) -> Sequence[Row]:
    where = Conditions()
    head = f"SELECT k.created_at {_matches(query, where, 'a.id')} LIMIT 1"
    wanted = {None: "true", "project": "a.personal_to = ''", "personal": "a.personal_to <> ''"}[query.scope]
    if query.classification:
        wanted += f" AND a.classification = {where.parameter(query.classification)}"
    return await tx.fetch(f"SELECT ({head}), a.id, a.project FROM visible_audiences a WHERE {wanted}", *where.args)


def _lead(query: Query) -> str | None:
    """The filter whose index is walked. A planner that sees no values cannot tell which is the narrowest."""
    return next((name for name in _NARROWEST_FIRST if getattr(query, name) is not None), None)


def _matches(query: Query, where: Conditions, audience: str) -> str:
    """From FROM to ORDER BY, with the values added to `where`. The alias `k` has the key that the list is sorted by."""
    lead, newest = _lead(query), query.order == "newest"
    # One of four fixed words, spelled out so that the partial index on topic keys applies.
    where.add(f"k.status = '{query.status}'")
    where.add(f"k.audience_id{' + 0' if lead == 'topic_key' and query.status == 'active' else ''} = {audience}")

    def column(name: str) -> str:
        return f"(SELECT o.{name} FROM observations o WHERE o.id = k.id)" if lead == "tag" else f"k.{name}"

    for name in _NARROWEST_FIRST:
        other = "has_tag(k.tags, {})" if name == "tag" else f"{column(name)} || '' = {{}}"
        where.add(f"k.{name} = {{}}" if name == lead else other, getattr(query, name))
    where.add(f"substr({column('topic_key')}, 1, length({{0}})) = {{0}}", query.topic_key_prefix)
    where.add(f"substr({column('source')}, 1, length({{0}})) = {{0}}", query.source_prefix)
    where.add("k.created_at >= {}", query.since)
    where.add("k.created_at < {}", query.until)
    if query.cursor:
        time, id_ = BY_TIME.read(query.cursor)
        where.add(f"(k.created_at, k.id) {'<' if newest else '>'} ({{}}, {{}})", time, str(id_))
    order = "k.created_at DESC, k.id DESC" if newest else "k.created_at, k.id"
    return f"FROM {'observation_tags' if lead == 'tag' else 'observations'} k WHERE {where} ORDER BY {order}"
