"""Finds or makes the audience that a write goes to, and with it the project."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime

from ptolemy.access import Classification, Principal, Role
from ptolemy.database import Database, Transaction, fetch_one
from ptolemy.errors import Forbidden

AudienceKey = tuple[str, Classification, str]
"""The project, the classification, and the subject of personal rows or else the empty string."""
VISIBLE = "IN (SELECT id FROM visible_audiences)"


def narrowed(principal: Principal, project: str | None) -> Principal:
    """Statements name no project: `visible_audiences` holds only those of the principal that they run as."""
    return principal if project is None else principal.within(project)


def authorize(principal: Principal, key: AudienceKey) -> None:
    project, classification, _ = key
    if not principal.within(project).may_see(*key):
        raise Forbidden(f"the caller is not cleared to write {classification} observations for this subject")


async def lock_project(tx: Transaction, project: str) -> None:
    """Writers of one project take turns, since they share its term counts. Lock several in sorted order."""
    await tx.lock(f"project {project}")


@asynccontextmanager
async def writing_to(database: Database, principal: Principal, project: str) -> AsyncIterator[Transaction]:
    principal.require(Role.member)
    async with database.write(principal.within(project)) as tx:
        await lock_project(tx, project)
        yield tx


async def find(tx: Transaction, key: AudienceKey) -> int | None:
    sql = "SELECT id FROM visible_audiences WHERE project = $1 AND classification = $2 AND personal_to = $3"
    row = await fetch_one(tx, sql, *key)
    return row[0] if row else None


async def ensure(tx: Transaction, key: AudienceKey, now: datetime) -> int:
    if found := await find(tx, key):
        return found
    await tx.execute("INSERT INTO projects (name, created_at) VALUES ($1, $2) ON CONFLICT DO NOTHING", key[0], now)
    sql = "INSERT INTO audiences (project, classification, personal_to) VALUES ($1, $2, $3) RETURNING id"
    return int((await tx.fetch(sql, *key))[0][0])
