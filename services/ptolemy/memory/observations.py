"""The life of an observation, from its first save to its purge."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import groupby
from operator import attrgetter
from uuid import UUID

from ptolemy.access import Principal, Role
from ptolemy.database import Database, Transaction
from ptolemy.errors import Invalid
from ptolemy.memory import audiences, changing, derived, edges, listing, merging, revisions, rows, writing
from ptolemy.memory.merging import Plan, Saved
from ptolemy.memory.observation import Changes, Draft, Observation, Resent, new_id
from ptolemy.memory.paging import Paged
from ptolemy.retrieval.indexing import Indexer

_PROJECT = attrgetter("project")


class Memory:
    def __init__(self, database: Database, indexer: Indexer) -> None:
        self._database = database
        self._indexer = indexer

    async def save(self, principal: Principal, drafts: Sequence[Draft]) -> list[Saved]:
        """All or nothing, and searchable as soon as it returns."""
        principal.require(Role.member)
        now = datetime.now(UTC)
        # A microsecond apart, so that a batch is listed in the order in which it was sent.
        incoming = [drafted(principal, draft, now + timedelta(microseconds=n)) for n, draft in enumerate(drafts)]
        writer = _writer(principal, incoming)
        by_project = {project: list(its) for project, its in groupby(sorted(incoming, key=_PROJECT), _PROJECT)}
        stored: list[Observation] = []
        async with self._database.read(writer) as tx:
            for project, its in by_project.items():
                await tx.narrow(project)
                stored += await writing.twins(tx, its)
        prepared = await self._prepare(writer, merging.plan(incoming, stored), stored)
        saved: dict[str, Iterator[Saved]] = {}
        async with self._database.write(writer) as tx:
            for project, its in by_project.items():
                await tx.narrow(project)
                await audiences.lock_project(tx, project)
                plan = merging.plan(its, await writing.twins(tx, its))
                await writing.carry_out(tx, self._indexer, plan, prepared)
                saved[project] = iter(plan.saved)
        return [next(saved[observation.project]) for observation in incoming]

    async def get(self, principal: Principal, id_: UUID) -> Observation:
        async with self._database.read(principal) as tx:
            return await rows.living(tx, id_)

    async def page(self, principal: Principal, query: listing.Query) -> listing.Page:
        if query.status == "deleted":
            principal.require(Role.member)  # only those who could restore them
        async with self._database.read(audiences.narrowed(principal, query.project)) as tx:
            return await listing.page(tx, query)

    async def history(self, principal: Principal, id_: UUID, query: Paged) -> revisions.History:
        async with self._database.read(principal) as tx:
            return await revisions.page(tx, await rows.living(tx, id_), query)

    async def revise(self, principal: Principal, id_: UUID, changes: Changes) -> Observation:
        return await self._change(principal, id_, lambda old: changing.revise(principal, old, changes))

    async def put(self, principal: Principal, id_: UUID, sent: Resent) -> Observation:
        return await self._change(principal, id_, lambda old: changing.put(principal, old, sent))

    async def delete(self, principal: Principal, id_: UUID) -> None:
        await self._change(principal, id_, lambda old: changing.set_status(old, "deleted"))

    async def archive(self, principal: Principal, id_: UUID) -> Observation:
        return await self._change(principal, id_, lambda old: changing.set_status(old, "archived"))

    async def restore(self, principal: Principal, id_: UUID) -> Observation:
        return await self._change(principal, id_, lambda old: changing.set_status(old, "active"))

    async def purge(self, principal: Principal, id_: UUID) -> None:
        """The foreign keys take its revisions and edges along, even those that the caller cannot see."""
        seen = await self._peek(principal, id_)
        async with audiences.writing_to(self._database, principal, seen.project) as tx:
            old = await rows.by_id(tx, id_)
            changing.authorize_purge(principal, old)
            await self._erase(tx, [old, *await derived.resting_on(tx, old)])

    async def _erase(self, tx: Transaction, observations: list[Observation]) -> None:
        ids = [observation.id for observation in observations]
        await derived.erase_summaries_of(tx, self._indexer, ids)
        await derived.erase(tx, self._indexer, ids)

    async def _change(self, principal: Principal, id_: UUID, decide: Callable[[Observation], Plan]) -> Observation:
        """Decide twice: first to learn what to embed, then under the project's lock on the row as it is by then."""
        seen = await self._peek(principal, id_)
        prepared = await self._prepare(principal.within(seen.project), decide(seen), [seen])
        async with audiences.writing_to(self._database, principal, seen.project) as tx:
            old = await rows.by_id(tx, id_)
            plan = decide(old)
            new = plan.final.get(old.id, old)
            await changing.check(tx, principal, old, new)
            if new.audience != old.audience:
                # Deleted facts could still be listed and restored where they are. The turn speaks for them again.
                facts = await derived.resting_on(tx, old)
                await self._erase(tx, facts)
                if new.status == "archived" and any(fact.status == "active" for fact in facts):
                    new.status = "active"
            elif new.status == "deleted":
                for fact in await derived.resting_on(tx, old):
                    if fact.status != "deleted":
                        await writing.carry_out(tx, self._indexer, changing.set_status(fact, "deleted"), {})
            await writing.carry_out(tx, self._indexer, plan, prepared)
            if new.audience_id != old.audience_id:
                await edges.follow_move(tx, old.audience_id, new.audience_id)
        return new

    async def _peek(self, principal: Principal, id_: UUID) -> Observation:
        principal.require(Role.member)
        async with self._database.read(principal) as tx:
            return await rows.by_id(tx, id_)

    async def _prepare(self, principal: Principal, plan: Plan, stored: list[Observation]) -> writing.Prepared:
        changed = {id_: plan.final[id_].document for id_ in plan.to_index if plan.final[id_].status == "active"}
        known = None
        if revised := [old.id for old in stored if old.id in changed]:
            async with self._database.read(principal) as tx:
                known = await self._indexer.embedded(tx, revised)
        return await self._indexer.prepare(changed.values(), known)


def drafted(principal: Principal, draft: Draft, now: datetime) -> Observation:
    filled = {
        "id": new_id(now),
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
