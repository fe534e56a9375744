"""Sessions: the conversations or runs that observations belong to.

A session has one row in each audience that it has touched. A caller sees the visible rows as one session, so a hidden
note moves none of its times or counts.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Literal
from uuid import uuid4

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from ptolemy.access import Classification, Principal
from ptolemy.database import Database, Row, Transaction
from ptolemy.errors import Invalid, NotFound
from ptolemy.memory import audiences, listing
from ptolemy.memory.audiences import VISIBLE
from ptolemy.memory.observation import Time, Visibility
from ptolemy.memory.paging import Conditions, Cursors, Paged, merged
from ptolemy.text import Name

_CURSORS = Cursors(TypeAdapter(tuple[Time, Name, Name]))
_ROWS = "FROM visible_audiences a JOIN sessions s ON s.audience_id = a.id"
_TWIN = "(SELECT 1 FROM sessions t WHERE t.audience_id = ANY({{}}) AND t.id = s.id AND {} LIMIT 1)"
"""Whether a row of the same session, in one of some audiences, meets a condition. No planner turns it into a join."""


class SessionDraft(BaseModel):
    model_config = ConfigDict(extra="forbid")

    project: Name
    id: Name | None = Field(None, description="Any text that is unique in the project; by default a new UUID.")
    scope: Visibility = "project"
    classification: Classification = "internal"
    subject_id: Name | None = None
    started_at: Time | None = None


class Session(BaseModel):
    id: str
    project: str
    started_at: datetime
    ended_at: datetime | None
    observation_count: int


class Transcript(listing.Page, Session):
    """A session with a page of its observations, oldest first."""


class TranscriptQuery(Paged):
    project: Name | None = Field(None, description="Needed only when several projects have a session of this id.")


class SessionQuery(Paged):
    project: Name | None = None
    status: Literal["active", "ended"] | None = None


class SessionPage(BaseModel):
    sessions: list[Session]
    next_cursor: str | None


class Sessions:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def start(self, principal: Principal, draft: SessionDraft) -> tuple[Session, bool]:
        """The session, and whether it is new to the caller."""
        principal = principal.acting_for(draft.subject_id)
        key = draft.project, draft.classification, principal.subject if draft.scope == "personal" else ""
        audiences.authorize(principal, key)
        id_, now = draft.id or str(uuid4()), datetime.now(UTC)
        async with audiences.writing_to(self._database, principal, draft.project) as tx:
            if known := await _select(tx, Conditions(), 1, [id_]):
                return known[0], False
            row = await audiences.ensure(tx, key, now), id_, draft.started_at or now
            await tx.insert("sessions", "audience_id, id, started_at", [row])
            return await _one(tx, id_), True

    async def end(self, principal: Principal, project: str | None, id_: str) -> Session:
        """Ending it again changes nothing."""
        async with self._database.read(audiences.narrowed(principal, project)) as tx:
            project = (await _one(tx, id_)).project
        async with audiences.writing_to(self._database, principal, project) as tx:
            session = await _one(tx, id_)
            await tx.execute(
                f"UPDATE sessions SET ended_at = $2 WHERE id = $1 AND ended_at IS NULL AND audience_id {VISIBLE}",
                id_,
                session.ended_at or max(session.started_at, datetime.now(UTC)),
            )
            return await _one(tx, id_)

    async def page(self, principal: Principal, query: SessionQuery) -> SessionPage:
        async with self._database.read(audiences.narrowed(principal, query.project)) as tx:
            return await page(tx, query)

    async def read(self, principal: Principal, id_: str, query: TranscriptQuery) -> Transcript:
        turns = listing.Query(session_id=id_, order="oldest", limit=query.limit, cursor=query.cursor)
        async with self._database.read(audiences.narrowed(principal, query.project)) as tx:
            return Transcript(**dict(await _one(tx, id_)), **dict(await listing.page(tx, turns)))


async def page(tx: Transaction, query: SessionQuery) -> SessionPage:
    """The last to start comes first."""
    having = Conditions(
        {None: "true", "active": "count(s.ended_at) = 0", "ended": "count(s.ended_at) > 0"}[query.status]
    )
    after = _CURSORS.read(query.cursor) if query.cursor else None
    if after:
        having.add("(min(s.started_at), a.project, s.id) < ({}, {}, {})", *after)
    found = await _select(tx, having, query.limit + 1, await _candidates(tx, query, after))
    last = found[-2] if len(found) > query.limit else None
    cursor = _CURSORS.write((last.started_at, last.project, last.id)) if last else None
    return SessionPage(sessions=found[: query.limit], next_cursor=cursor)


async def count(tx: Transaction) -> tuple[int, int]:
    """How many sessions there are, and how many have ended.

    Each project's fullest audience gives its totals, and only the rows of the others are read.
    """
    projects = defaultdict(list)
    sql = "SELECT session_count, ended_count, id, project FROM visible_audiences WHERE session_count > 0"
    for row in await tx.fetch(sql):
        projects[row[3]].append((row[0], row[1], row[2]))
    started = ended = 0
    for own in projects.values():
        fullest, *others = sorted(own, reverse=True)
        started, ended = started + fullest[0], ended + fullest[1]
        if others:
            (more,) = await tx.fetch(
                """SELECT count(*) FILTER (WHERE known IS NULL),
                    count(*) FILTER (WHERE coalesce(known, 0) = 0 AND ends > 0)
                FROM (SELECT count(s.ended_at) AS ends, (
                    SELECT CASE WHEN t.ended_at IS NULL THEN 0 ELSE 1 END FROM sessions t
                    WHERE t.audience_id = $1 AND t.id = s.id) AS known
                FROM sessions s WHERE s.audience_id = ANY($2) GROUP BY s.id) AS others""",
                fullest[2],
                [other[2] for other in others],
            )
            started, ended = started + more[0], ended + more[1]
    return started, ended


async def _candidates(tx: Transaction, query: SessionQuery, after: tuple[datetime, str, str] | None) -> list[str]:
    """Ids that include those of the page. Each audience gives the sessions whose earliest row it holds."""

    def in_range() -> Conditions:
        where = Conditions("s.ended_at IS NULL") if query.status == "active" else Conditions()
        where.add("s.started_at <= {}", after and after[0])
        return where

    where = in_range()
    head = f"SELECT s.started_at FROM sessions s WHERE s.audience_id = a.id AND {where} ORDER BY 1 DESC LIMIT 1"
    heads = await tx.fetch(
        f"SELECT ({head}), a.id, a.project, a.ended_count FROM visible_audiences a WHERE a.session_count > 0",
        *where.args,
    )
    project_of, siblings, offered = {row[1]: row[2] for row in heads}, defaultdict(list), list[Row]()
    for audience_id, project in project_of.items():
        siblings[project].append(audience_id)
    if query.status == "ended":
        with_ended = {row[2] for row in heads if row[3]}
        heads = [row for row in heads if row[2] in with_ended]

    async def read(audience_id: int) -> Sequence[Row]:
        where, project = in_range(), project_of[audience_id]
        where.add("s.audience_id = {}", audience_id)
        earlier = _TWIN.format("(t.started_at, t.audience_id) < (s.started_at, s.audience_id)")
        where.add(f"{earlier} IS NULL", [other for other in siblings[project] if other != audience_id] or None)
        if query.status:
            wanted = "IS NULL" if query.status == "active" else "IS NOT NULL"
            where.add(f"{_TWIN.format('t.ended_at IS NOT NULL')} {wanted}", siblings[project])
        if after:
            where.add("(s.started_at, CAST({} AS text), s.id) < ({}, {}, {})", project, *after)
        found = await tx.fetch(
            f"""SELECT s.started_at AS created_at, s.id FROM sessions s WHERE {where}
            ORDER BY s.started_at DESC, s.id DESC LIMIT {where.parameter(query.limit + 1)}""",
            *where.args,
        )
        offered.extend(found)
        return found

    # Ties go on to the database, whose order of texts may not be Python's.
    first = await merged(tx, heads, read, query.limit + 1)
    return list({row["id"] for row in offered if row["created_at"] >= first[-1]["created_at"]})


async def _one(tx: Transaction, id_: str) -> Session:
    found = await _select(tx, Conditions(), 2, [id_])
    if len(found) > 1:
        raise Invalid("several projects have a session with this id; name one with `project`")
    if not found:
        raise NotFound("there is no session with this id")
    return found[0]


async def _select(tx: Transaction, having: Conditions, limit: int, ids: list[str]) -> list[Session]:
    found = await tx.fetch(
        f"""SELECT a.project, s.id, min(s.started_at), min(s.ended_at) {_ROWS} WHERE s.id = ANY({having.parameter(ids)})
        GROUP BY a.project, s.id HAVING {having}
        ORDER BY min(s.started_at) DESC, a.project DESC, s.id DESC LIMIT {having.parameter(limit)}""",
        *having.args,
    )
    counts: Counter[tuple[str, str]] = Counter()
    for row in await tx.fetch(
        f"""SELECT a.project, s.id, (SELECT count(*) FROM observations o
            WHERE o.audience_id = s.audience_id AND o.session_id = s.id AND o.status = 'active')
        {_ROWS} WHERE s.id = ANY($1)""",
        [row[1] for row in found],
    ):
        counts[row[0], row[1]] += row[2]
    return [
        Session(project=row[0], id=row[1], started_at=row[2], ended_at=row[3], observation_count=counts[row[0], row[1]])
        for row in found
    ]
