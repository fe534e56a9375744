"""Observations that are made from others, and go when those do.

A summary needs all of its sources, and a fact any one of the turns that stated it. Each lies in the audience of its
sources, so whoever changes a source can see all that has to go with it.
"""

from collections.abc import Iterable

from ptolemy.database import Transaction
from ptolemy.errors import Conflict
from ptolemy.memory import rows
from ptolemy.memory.audiences import VISIBLE
from ptolemy.memory.observation import Observation
from ptolemy.retrieval.indexing import Indexer

_FROM = f"FROM derivations d WHERE d.audience_id + 0 {VISIBLE}"


async def note(tx: Transaction, made: Observation, sources: Iterable[str], *, needs_all: bool) -> None:
    links = [(made.id, source, made.audience_id, needs_all) for source in set(sources)]
    await tx.insert("derivations", "derived_id, source_id, audience_id, needs_all", links, "ON CONFLICT DO NOTHING")


async def erase_summaries_of(tx: Transaction, indexer: Indexer, sources: list[str]) -> None:
    """Erased and not just deleted, since restoring one would bring back words that are gone."""
    if sources:
        found = await tx.fetch(f"SELECT DISTINCT d.derived_id {_FROM} AND d.source_id = ANY($1) AND needs_all", sources)
        await erase(tx, indexer, [row[0] for row in found])


async def resting_on(tx: Transaction, source: Observation) -> list[Observation]:
    """The facts that no other living turn of their audience states, and that no person has made their own."""
    found = await tx.fetch(
        f"""SELECT d.derived_id {_FROM} AND d.source_id = $1 AND NOT d.needs_all AND NOT EXISTS (
            SELECT 1 FROM derivations other JOIN observations o ON o.id = other.source_id
            WHERE other.derived_id = d.derived_id AND o.id <> $1 AND o.audience_id + 0 = d.audience_id
                AND o.status <> 'deleted')""",
        source.id,
    )
    return [fact for fact in await rows.by_ids(tx, [row[0] for row in found]) if fact.revision == 1]


async def refuse_to_edit_a_summary(tx: Transaction, observation: Observation) -> None:
    if await tx.fetch(f"SELECT 1 {_FROM} AND d.derived_id = $1 AND needs_all LIMIT 1", observation.id):
        raise Conflict("a summary follows its sources; change those and consolidate again, or save a copy")


async def erase(tx: Transaction, indexer: Indexer, ids: list[str]) -> None:
    if ids:
        await indexer.remove(tx, ids)
        await tx.execute(f"DELETE FROM observations WHERE id = ANY($1) AND audience_id + 0 {VISIBLE}", ids)
