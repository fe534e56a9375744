"""The one path by which observations reach their tables and the search index."""

from collections import defaultdict
from collections.abc import Iterable

from ptolemy.database import Row, Transaction
from ptolemy.memory import audiences, derived, revisions, rows
from ptolemy.memory.merging import Plan
from ptolemy.memory.observation import Observation
from ptolemy.retrieval.indexing import Chunk, Document, Entry, Indexer

Prepared = dict[Document, list[Chunk]]


async def twins(tx: Transaction, observations: Iterable[Observation]) -> list[Observation]:
    """The active observations that have the same topic key or fingerprint as one of these."""
    by_audience = defaultdict(list)
    for observation in observations:
        by_audience[observation.audience].append(observation)
    found: list[Row] = []
    for key, group in by_audience.items():
        if (audience_id := await audiences.find(tx, key)) is None:
            continue
        for same, values in {
            "topic_key = ANY($2) AND topic_key IS NOT NULL": [o.topic_key for o in group if o.topic_key],
            "fingerprint = ANY($2) AND topic_key IS NULL": [o.fingerprint for o in group if not o.topic_key],
        }.items():
            if values:
                # `+ 0` keeps a planner with poor statistics from reading the whole audience.
                where = f"{same} AND status = 'active' AND audience_id + 0 = $1"
                found += await tx.fetch(f"SELECT id FROM observations WHERE {where}", audience_id, values)
    return await rows.select(tx, "o.id = ANY($1)", [row[0] for row in found]) if found else []


async def carry_out(tx: Transaction, indexer: Indexer, plan: Plan, prepared: Prepared) -> None:
    """Write a plan under its projects' locks. `prepared` holds what could be embedded before they were taken."""
    final = list(plan.final.values())
    ids: dict[audiences.AudienceKey, int] = {}
    for observation in [*final, *plan.history]:
        if (key := observation.audience) not in ids:
            ids[key] = await audiences.ensure(tx, key, observation.updated_at)
        observation.audience_id = ids[key]
    await _take_turns(tx, [o for o in final if o.session_id and o.turn is None])
    await rows.put(tx, final)
    await revisions.keep(tx, plan.history)

    changed = [o for o in final if o.id in plan.to_index]
    created = {saved.observation.id for saved in plan.saved if saved.outcome == "created"}
    await indexer.remove(tx, [o.id for o in changed if o.id not in created])
    gone = {o.id for o in plan.history} | {o.id for o in changed if o.status in ("deleted", "superseded")}
    await derived.erase_summaries_of(tx, indexer, sorted(gone & plan.to_index))
    active = [o for o in changed if o.status == "active"]
    prepared = prepared | await indexer.prepare(o.document for o in active if o.document not in prepared)
    await indexer.add(
        tx,
        [Entry(o.id, o.audience_id, prepared[o.document], o.created_at, o.session_id, o.turn) for o in active],
    )


async def _take_turns(tx: Transaction, observations: list[Observation]) -> None:
    """Number observations within their sessions, starting each session that is named for the first time."""
    by_session = defaultdict(list)
    for observation in observations:
        by_session[observation.audience_id, observation.session_id].append(observation)
    for session, group in by_session.items():
        (row,) = await tx.fetch(
            """INSERT INTO sessions (audience_id, id, started_at, turns) VALUES ($1, $2, $3, $4)
            ON CONFLICT (audience_id, id) DO UPDATE SET turns = sessions.turns + excluded.turns RETURNING turns""",
            *session,
            min(observation.created_at for observation in group),
            len(group),
        )
        for turn, observation in enumerate(group, row[0] - len(group) + 1):
            observation.turn = turn
