"""Export and import as the API offers them.

Both are the owner's alone. A file holds everyone's personal and restricted notes, and an import writes ids, times,
subjects and history as they are given, which no other caller may do.
"""

from collections import Counter
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from typing import Any, Self

from pydantic import BaseModel, Field, model_validator

from ptolemy.access import Principal, Role, no_such_project
from ptolemy.admission.events import Event
from ptolemy.admission.tickets import Admission
from ptolemy.database import Database
from ptolemy.errors import Forbidden
from ptolemy.memory import audiences, writing
from ptolemy.retrieval.indexing import Indexer
from ptolemy.text import Name
from ptolemy.transfer import versions
from ptolemy.transfer.catalog import KINDS
from ptolemy.transfer.fields import Key, Part, Record
from ptolemy.transfer.kind import Kind, Site
from ptolemy.transfer.lines import Writer
from ptolemy.transfer.records import AnyRecord, Observation

MOST_RECORDS = 500


class ImportBatch(Part):
    owner: Name = Field(description="From the file's header. What was this subject's becomes the caller's.")
    records: list[AnyRecord] = Field(min_length=1, max_length=MOST_RECORDS)

    @model_validator(mode="after")
    def _is_one_step(self) -> Self:
        if len({record.project for record in self.records}) > 1:
            raise ValueError("the records of one batch must be of one project")
        if len({record.key for record in self.records}) < len(self.records):
            raise ValueError("the batch holds a record twice")
        return self


class ImportConflict(BaseModel):
    index: int = Field(description="The record's place in the batch, from 0.")
    cause: str


class Imported(BaseModel):
    added: dict[str, int] = Field(description="By kind.")
    unchanged: dict[str, int] = Field(description="By kind: those that were there already.")
    conflicts: list[ImportConflict] = Field(description="Those that were left out. What the target held stays.")


@dataclass(frozen=True, slots=True)
class Transfer:
    database: Database
    indexer: Indexer
    admission: Admission

    async def export(self, principal: Principal, project: str | None) -> AsyncGenerator[bytes]:
        """One snapshot. A refusal comes before the first bytes, and a later failure leaves the end line out."""
        async with self._admitted(principal, "export", project) as reader, self.database.read(reader) as tx:
            names = sorted(row[0] for row in await tx.fetch("SELECT name FROM projects") if project in (None, row[0]))
            if project is not None and not names:
                raise no_such_project(project)
            writer = Writer()
            yield writer.header(principal.subject)
            for name in names:
                await tx.narrow(name)
                site = await Site(tx, name, self.indexer).opened()
                for kind in KINDS:
                    async for records in kind.dump(site):
                        if records:
                            yield writer.records(kind.name, [kind.whole(name, fields) for fields in records])
            yield writer.end()

    async def take(self, principal: Principal, batch: ImportBatch) -> Imported:
        """Add what is missing, in one transaction, and change nothing that is there."""
        project = batch.records[0].project
        # A swap, so that someone who has the owner's new name is not merged with the owner.
        names = {batch.owner: principal.subject, principal.subject: batch.owner}
        async with self._admitted(principal, "import", project) as writer:
            records: list[Record] = [record.with_subjects(names) for record in batch.records]
            prepared = await self._prepare(writer, project, records)
            added, causes = set[Key](), dict[Key, str]()
            async with self.database.write(writer) as tx:
                await audiences.lock_project(tx, project)
                site = await Site(tx, project, self.indexer, prepared).opened()
                for kind in KINDS:
                    for step in _steps([record for record in records if record.kind == kind.name]):
                        new, refused = await _sift(site, kind, step)
                        if new:
                            await kind.add(site, new)
                        added.update(record.key for record in new)
                        causes |= refused
        return Imported(
            added=Counter(r.kind for r in records if r.key in added),
            unchanged=Counter(r.kind for r in records if r.key not in added and r.key not in causes),
            conflicts=[ImportConflict(index=n, cause=causes[r.key]) for n, r in enumerate(records) if r.key in causes],
        )

    async def _prepare(self, principal: Principal, project: str, records: list[Record]) -> writing.Prepared:
        """Embed before the lock is taken, and only what is new, so that a second run is quick."""
        active = [record for record in records if isinstance(record, Observation) and record.status == "active"]
        if not active:
            return {}
        async with self.database.read(principal) as tx:
            site = await Site(tx, project, self.indexer).opened()
            there = await site.standing(record.id for record in active)
        return await self.indexer.prepare(versions.stored(r).document for r in active if r.id not in there)

    @asynccontextmanager
    async def _admitted(self, principal: Principal, action: str, project: str | None) -> AsyncIterator[Principal]:
        """Nothing is read or written until the audit trail durably says who asked."""
        async with self.admission.admit(principal, action, project, role=Role.owner, metered=False) as ticket:
            if not (
                principal.projects is None and principal.is_cleared_for("restricted") and principal.acts_for_subjects
            ):
                raise Forbidden(f"{action} needs every project, the restricted clearance and leave to act for subjects")
            await self.admission.audit.commit(Event.of(principal, action, project, "authorized", request_id=ticket.id))
            yield replace(principal, maintenance=True)


def _steps(records: list[Record]) -> list[list[Record]]:
    """Runs in which no record needs another of the same run, as a fact needs its turn."""
    steps: list[list[Record]] = []
    seen: set[Key] = set()
    for record in records:
        if not steps or any(("observation", id_) in seen for id_ in record.needs):
            steps.append([])
            seen = set()
        steps[-1].append(record)
        seen.add(record.key)
    return steps


async def _sift(site: Site, kind: Kind[Any], records: list[Record]) -> tuple[list[Record], dict[Key, str]]:
    """The records to add, and why each of those that cannot be is in conflict. The rest is there already."""
    found = [kind.model.model_validate(kind.whole(site.project, fields)) for fields in await kind.held(site, records)]
    held = {record.key: record for record in found}
    causes = {r.key: _difference(r, held[r.key]) for r in records if r.key in held and not r.agrees_with(held[r.key])}
    new = [record for record in records if record.key not in held]
    there = await site.standing(id_ for record in new for id_ in record.needs)
    for record in new:
        if missing := [id_ for id_ in record.needs if id_ not in there]:
            causes[record.key] = f"it needs observation {missing[0]}, which is not in the project"
    if new := [record for record in new if record.key not in causes]:
        causes |= await kind.obstacles(site, new)
    return [record for record in new if record.key not in causes], causes


def _difference(record: Record, held: Record) -> str:
    names = [name for name, value in record if name != "made_from" and value != getattr(held, name)]
    return f"the one here differs in {', '.join(names)}"
