"""Saving, reading and deleting observations."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from uuid import UUID, uuid4

from ptolemy.access import Principal, Role
from ptolemy.database import Database, Transaction
from ptolemy.errors import Invalid
from ptolemy.memory import audiences, listing, merging, rows, writing
from ptolemy.memory.merging import Plan, Saved
from ptolemy.memory.observation import Draft, Observation
from ptolemy.retrieval.indexing import Indexer


class Memory:
    def __init__(self, database: Database, indexer: Indexer) -> None:
        self._database = database
        self._indexer = indexer

    async def save(self, principal: Principal, drafts: Sequence[Draft]) -> list[Saved]:
        """All or nothing, and searchable as soon as it returns."""
        principal.require(Role.member)
        now = datetime.now(UTC)
        # A microsecond apart, so that a batch is listed in the order in which it was sent.
        incoming = [_observation(principal, draft, now + timedelta(microseconds=n)) for n, draft in enumerate(drafts)]
        writer = _writer(principal, incoming)
        async with self._database.read(writer) as tx:
            likely = merging.plan(incoming, await writing.twins(tx, incoming))
        prepared = await self._indexer.prepare(likely.final[id_].document for id_ in likely.to_index)
        async with self._database.write(writer) as tx:
            for project in sorted({observation.project for observation in incoming}):
                await audiences.lock_project(tx, project)
            plan = merging.plan(incoming, await writing.twins(tx, incoming))
            await writing.carry_out(tx, self._indexer, plan, prepared)
        return plan.saved

    async def get(self, principal: Principal, id_: UUID) -> Observation:
        async with self._database.read(principal) as tx:
            found = await rows.by_id(tx, id_)
        if found.status == "deleted":
            raise rows.missing(id_)
        return found

    async def page(self, principal: Principal, query: listing.Query) -> listing.Page:
        async with self._database.read(principal.within(query.project) if query.project else principal) as tx:
            return await listing.page(tx, query)

    async def delete(self, principal: Principal, id_: UUID) -> None:
        async with self._changing(principal, id_) as (tx, old):
            if old.status == "deleted":
                raise rows.missing(id_)
            gone = old.model_copy(update={"status": "deleted", "updated_at": datetime.now(UTC)})
            await writing.carry_out(tx, self._indexer, Plan(final={gone.id: gone}, to_index={gone.id}), {})

    @asynccontextmanager
    async def _changing(self, principal: Principal, id_: UUID) -> AsyncIterator[tuple[Transaction, Observation]]:
        """The observation as it is once its project is locked."""
        principal.require(Role.member)
        async with self._database.read(principal) as tx:
            project = (await rows.by_id(tx, id_)).project
        async with self._database.write(principal.within(project)) as tx:
            await audiences.lock_project(tx, project)
            yield tx, await rows.by_id(tx, id_)


def _observation(principal: Principal, draft: Draft, now: datetime) -> Observation:
    filled = {
        "id": str(uuid4()),
        "classification": draft.classification or "internal",
        "subject_id": principal.acting_for(draft.subject_id).subject,
        "created_at": draft.created_at or now,
        "time_given": draft.created_at is not None,
        "updated_at": now,
    }
    return Observation.model_validate(dict(draft) | filled)


def _writer(principal: Principal, observations: list[Observation]) -> Principal:
    """The principal that a save runs as: narrowed to its projects, and acting for the subject of its personal notes."""
    subjects = {o.subject_id for o in observations if o.scope == "personal"}
    if len(subjects) > 1:
        raise Invalid("one batch may hold the personal observations of only one subject; send one for each")
    writer = principal.acting_for(next(iter(subjects), None))
    for key in {observation.audience for observation in observations}:
        audiences.authorize(writer, key)
    return replace(writer, projects=frozenset(observation.project for observation in observations))
