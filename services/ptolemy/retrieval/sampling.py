"""What communities are found in: all of a small scope, or an even sample of a large one, and the edges within it."""

import math
from datetime import UTC, datetime
from typing import NamedTuple

from ptolemy.database import Transaction
from ptolemy.retrieval.scope import Scope

MOST_PASSAGES = 2000
_MOST_EDGES = 10_000

# 40503 / 65536 is the golden ratio. Its multiples spread evenly and fall into step with no pattern in the saves.
_PASSAGES = """
    SELECT c.id, c.observation_id, o.title, c.passage, c.postings,
        (SELECT e.vector FROM embeddings e WHERE e.chunk_id = c.id AND e.model = $5),
        (SELECT count(*) FROM chunks s WHERE s.observation_id = c.observation_id)
    FROM chunks c JOIN observations o ON o.id = c.observation_id
    WHERE c.id BETWEEN $1 AND $2 AND ((c.id & 65535) * 40503) & 65535 < $3 ORDER BY c.id LIMIT $4
"""
_EDGES = f"""
    SELECT e.source_id, e.target_id, e.type FROM edges e
    WHERE e.target_id = ANY($1) AND e.valid_from <= $3 AND (e.valid_until IS NULL OR e.valid_until > $3)
        AND e.source_audience_id + 0 IN (SELECT id FROM visible_audiences)
        AND e.target_audience_id + 0 IN (SELECT id FROM visible_audiences)
        AND EXISTS (SELECT 1 FROM chunks c WHERE c.observation_id = e.source_id AND c.audience_id + 0 = ANY($2))
    ORDER BY e.type <> 'supersedes', e.id LIMIT {_MOST_EDGES}
"""


class Passage(NamedTuple):
    chunk_id: int
    observation_id: str
    title: str | None
    text: str
    postings: bytes
    vector: bytes | None
    stands_for: float
    """How many observations its own stands for: 1, unless it is part of a sample."""


class Edge(NamedTuple):
    source: str
    target: str
    type: str


async def passages(tx: Transaction, scope: Scope, model: str) -> list[Passage]:
    share = min(1, MOST_PASSAGES / scope.chunk_count)
    found = []
    for audience in scope.audiences:
        cut, most = math.ceil(share * 65536), math.ceil(share * audience.chunk_count)
        for row in await tx.fetch(_PASSAGES, *audience.chunk_ids, cut, most, model):
            vector = row[5] if scope.embedded else None
            found.append(Passage(row[0], row[1], row[2], row[3], row[4], vector, max(1, 1 / (share * row[6]))))
    return found


async def edges(tx: Transaction, scope: Scope, observations: list[str]) -> tuple[Edge, ...]:
    """Those that hold now, and lead to one of the observations from another in the scope."""
    rows = await tx.fetch(_EDGES, observations, scope.ids, datetime.now(UTC)) if scope.has_edges else ()
    return tuple(Edge(row[0], row[1], row[2]) for row in rows)
