"""The code index. It keeps nothing between requests, so every replica sees a sync as soon as it commits."""

import asyncio
import gc
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from typing import TypeVar

from ptolemy.access import Principal, Role
from ptolemy.code import lookup, mapping, parses, plans, reach, replies, requests, structure, switching
from ptolemy.code.lookup import View
from ptolemy.code.plans import Plan
from ptolemy.database import Database
from ptolemy.errors import Conflict, NotFound
from ptolemy.memory import audiences

T = TypeVar("T")

_ATTEMPTS = 5
_MOST_REPOSITORIES = 500


class CodeIndex:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._resolving = asyncio.Lock()  # one repository in memory at a time

    async def stage(self, principal: Principal, upload: requests.Upload) -> replies.Staged:
        """No query sees these files until a sync names them."""
        principal.require(Role.member)
        packed = await asyncio.to_thread(parses.pack, upload.files)
        async with audiences.writing_to(self._database, principal, upload.project) as tx:
            home, _ = await plans.settle(tx, principal, upload)
            await parses.stage(
                tx, home, await audiences.ensure(tx, home.audience, await tx.now()), upload.parser, packed
            )
        return replies.Staged(staged=len(packed))

    async def sync(self, principal: Principal, manifest: requests.Manifest) -> replies.Synced:
        """Make the repository match the manifest, or else change nothing and name the files to upload first."""
        principal.require(Role.member)
        principal = principal.within(manifest.project)
        async with self._database.read(principal) as tx:
            plan = await plans.make(tx, principal, manifest)
        if plan.missing or plan.changes_nothing:
            return _synced(plan, plan.totals)
        for _ in range(_ATTEMPTS):
            async with self._resolving:
                with _without_collections():
                    if synced := await self._switch(principal, manifest):
                        return synced
        raise Conflict("other syncs keep changing this repository; try again when they have finished")

    async def _switch(self, principal: Principal, manifest: requests.Manifest) -> replies.Synced | None:
        """None if another sync came between the snapshot and the write."""
        async with self._database.read(principal) as tx:
            plan = await plans.make(tx, principal, manifest)
            if plan.missing or plan.changes_nothing:
                return _synced(plan, plan.totals)
            snapshot = await switching.take_snapshot(tx, plan)
        audience = plan.audience or 0  # without an audience there are no files to write
        changes = await asyncio.to_thread(switching.work_out, plan, audience, snapshot)
        async with audiences.writing_to(self._database, principal, manifest.project) as tx:
            if await plans.make(tx, principal, manifest) != plan:
                return None
            await switching.carry_out(tx, plan, audience, changes)
            synced = _synced(plan, changes.totals)
            if not (plan.before or plan.leaving):
                synced.namesakes = await plans.namesakes(tx, manifest.repository)
        return synced

    async def forget(self, principal: Principal, project: str, repository: str) -> None:
        async with audiences.writing_to(self._database, principal, project) as tx:
            shared = await tx.fetch("SELECT id FROM visible_audiences WHERE personal_to = ''")
            erased = [await switching.erase(tx, row[0], repository) for row in shared]
        if not any(erased):
            raise NotFound(f"the project has no repository {repository}", code="unknown_repository")

    async def repositories(self, principal: Principal, scope: requests.Scope) -> replies.Repositories:
        async with self._database.read(principal.within(scope.project)) as tx:
            rows = await tx.fetch(f"SELECT a.classification, r.* {plans.REPOSITORIES}")
        found = [
            replies.Repository(**{name: row[name] for name in replies.Repository.model_fields})
            for row in sorted(lookup.in_scope(scope, rows), key=lambda row: (row["name"], row["classification"]))
        ]
        return replies.Repositories(repositories=found[:_MOST_REPOSITORIES], truncated=len(found) > _MOST_REPOSITORIES)

    async def symbols(self, principal: Principal, query: requests.SymbolQuery) -> replies.Symbols:
        async with self._view(principal, query) as view:
            return await lookup.search(view, query)

    async def symbol(self, principal: Principal, query: requests.Target) -> replies.Surroundings:
        async with self._view(principal, query) as view:
            return await reach.surroundings(view, query)

    async def blast_radius(self, principal: Principal, query: requests.Reach) -> replies.BlastRadius:
        async with self._view(principal, query) as view:
            return await reach.blast_radius(view, query)

    async def tests(self, principal: Principal, query: requests.Reach) -> replies.Tests:
        async with self._view(principal, query) as view:
            return await reach.tests(view, query)

    async def map(self, principal: Principal, query: requests.MapQuery) -> replies.CodeMap:
        async with self._view(principal, query) as view:
            return await mapping.draw(view, query)

    async def cycles(self, principal: Principal, query: requests.Listing) -> replies.Cycles:
        return await self._survey(principal, query, structure.cycles)

    async def architecture(self, principal: Principal, query: requests.Listing) -> replies.Architecture:
        return await self._survey(principal, query, structure.architecture)

    async def tour(
        self, principal: Principal, query: requests.Listing
    ) -> tuple[list[tuple[replies.Package, structure.Source]], int]:
        return await self._survey(principal, query, structure.tour)

    async def _survey(
        self, principal: Principal, query: requests.Listing, work: Callable[[Sequence[structure.Source], int], T]
    ) -> T:
        async with self._view(principal, query) as view:
            files = await structure.sources(view, query.path)
        return await asyncio.to_thread(work, files, query.limit)

    @asynccontextmanager
    async def _view(self, principal: Principal, scope: requests.Scope) -> AsyncIterator[View]:
        async with self._database.read(principal.within(scope.project)) as tx:
            yield await lookup.open_view(tx, scope)


@contextmanager
def _without_collections() -> Iterator[None]:
    """A switch makes millions of objects that all live until it ends. Collecting would add a third to its time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _synced(plan: Plan, totals: replies.Totals) -> replies.Synced:
    synced = replies.Synced(classification=plan.home.classification, missing=plan.missing, **totals.model_dump())
    if not plan.missing:
        synced.added = len(plan.after.keys() - plan.before.keys())
        synced.deleted = len(plan.before.keys() - plan.after.keys())
        synced.unchanged = len(plan.after.items() & plan.before.items())
        synced.changed = len(plan.after) - synced.added - synced.unchanged
    return synced
