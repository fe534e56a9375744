"""Bounded Personalized PageRank, for the passage that a question needs but does not describe.

The walk restarts at the best few candidates. It moves along mentions of a title, shared rare names and explicit edges,
and prefers a passage that matches what its starting point left unanswered. It is cut off after one step: a second
one measured worse, since it rewards clusters of passages that all say the same.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime

import numpy as np

from ptolemy.database import Transaction
from ptolemy.retrieval import entities, lexical, postings
from ptolemy.retrieval.embedding import Floats
from ptolemy.retrieval.pool import Pool
from ptolemy.retrieval.query import Query
from ptolemy.retrieval.scope import Scope
from ptolemy.retrieval.signals import Signals, column

SEEDS = 4
_TARGETS = 8
"""The most new candidates."""
_NAMES = (postings.TITLE, postings.NAME, postings.NAME_PART)
_MOST_NAMES = 64
_TEMPERATURE = 2.0
_FAINTEST = 0.3
"""A seed that far behind the best moves too little weight to be worth following."""

_EDGES = """
    SELECT e.{near}, e.type, e.source_id, e.target_id, (SELECT min(c.id) FROM chunks c WHERE c.observation_id = e.{far}
        AND c.audience_id + 0 = ANY($2))
    FROM edges e WHERE e.{near} = ANY($1) AND e.valid_from <= $3 AND (e.valid_until IS NULL OR e.valid_until > $3)
        AND EXISTS (SELECT 1 FROM visible_audiences a WHERE a.id = e.source_audience_id + 0)
        AND EXISTS (SELECT 1 FROM visible_audiences a WHERE a.id = e.target_audience_id + 0)
"""
_BOTH_WAYS = " UNION ALL ".join(
    _EDGES.format(near=near, far=far) for near, far in [("source_id", "target_id"), ("target_id", "source_id")]
)


@dataclass(slots=True)
class Links:
    """From one seed to chunks, each from 0 to 1."""

    direct: dict[int, float] = field(default_factory=dict)
    """The seed mentions the chunk's title, or an edge joins them."""
    shared: defaultdict[int, float] = field(default_factory=lambda: defaultdict(float))
    """They have rare names in common."""

    def point(self, chunk_id: int, strength: float) -> None:
        self.direct[chunk_id] = max(strength, self.direct.get(chunk_id, 0))


@dataclass(slots=True)
class Walk:
    seeds: list[int]
    """Rows of the pool, best first."""
    restart: Floats
    links: list[Links]
    superseded: set[str] = field(default_factory=set)

    @property
    def reached(self) -> list[int]:
        return sorted({chunk_id for links in self.links for chunk_id in (*links.direct, *links.shared)})

    def strengths(self, ids: list[int]) -> Floats:
        """The direct and the shared link from each seed to each of these chunks."""
        columns = {chunk_id: at for at, chunk_id in enumerate(ids)}
        table = np.zeros((2, len(self.links), len(ids)), np.float32)
        for seed, links in enumerate(self.links):
            for kind, strengths in enumerate((links.direct, links.shared)):
                for chunk_id in strengths.keys() & columns.keys():
                    table[kind, seed, columns[chunk_id]] = strengths[chunk_id]
        return table


def start(pool: Pool, scores: Floats) -> Walk:
    restart = np.exp((scores - scores.max()) / _TEMPERATURE)
    seeds = [at for at in np.argsort(-scores, kind="stable")[:SEEDS].tolist() if restart[at] >= _FAINTEST]
    return Walk(seeds, restart[seeds], [Links() for _ in seeds])


async def follow_names(tx: Transaction, scope: Scope, walk: Walk, pool: Pool, query: Query) -> None:
    of_seeds = []
    for at in walk.seeds:
        own = postings.unpack(pool.rows[at]["postings"])[["term", "kind"]].tolist()
        of_seeds.append([(key, kind) for key, kind in own if kind in _NAMES][:_MOST_NAMES])
    found = await entities.look_up(tx, scope, {key for names in of_seeds for key, _ in names})

    for at, links, names in zip(walk.seeds, walk.links, of_seeds, strict=True):
        for key, kind in names:
            if (entity := found.get(key)) is None:
                continue
            asked = key in query.phrases  # the question's own names have been counted already
            if kind != postings.TITLE and entity.titled:
                rare = min(1, 1.3 * lexical.rarity(entity.frequency - len(entity.titled), scope.chunk_count))
                sure = (0.3 if asked else 1) * (0.4 if kind == postings.NAME_PART else 1)
                for chunk_id in entity.titled:
                    links.point(chunk_id, rare * sure / len(entity.titled) ** 0.5)
            if not asked and kind != postings.NAME_PART and 1 < entity.frequency <= entities.COMMON:
                strength = 0.8 / (entity.frequency - 1) ** 0.5
                for chunk_id in entity.titled + entity.mentions:
                    links.shared[chunk_id] += strength * (1 - links.shared[chunk_id])
        links.direct.pop(pool.rows[at]["chunk_id"], None)
        links.shared.pop(pool.rows[at]["chunk_id"], None)


async def follow_edges(tx: Transaction, scope: Scope, walk: Walk, pool: Pool) -> None:
    """Edges lead on from the seeds; that one observation supersedes another counts for every candidate."""
    ids = list({row["id"] for row in pool.rows})
    for row in await tx.fetch(f"{_BOTH_WAYS} LIMIT 1000", ids, scope.ids, datetime.now(UTC)):
        near, kind, target, far_chunk = row[0], row[1], row[3], row[4]
        if far_chunk is None:
            continue  # hidden, or no longer active
        if kind == "supersedes":
            walk.superseded.add(target)
        for at, links in zip(walk.seeds, walk.links, strict=True):
            if pool.rows[at]["id"] == near and not (kind == "supersedes" and near != target):
                links.point(far_chunk, 1)


def targets(walk: Walk, pool: Pool, matched: lexical.Matches) -> list[int]:
    """The linked chunks worth reading: the postings already fetched tell which hold the terms that a seed lacks."""
    linked = sorted(set(walk.reached).difference(pool.chunk_ids))
    if len(linked) <= _TARGETS:
        return linked
    lacking = pool.term_weights * (pool.counts[walk.seeds] == 0)
    direct, shared = walk.strengths(linked)
    promise = (direct + 0.6 * shared) * (0.1 + lacking @ matched.weights_of(linked)[: lacking.shape[1]])
    return [linked[at] for at in np.argsort(-walk.restart @ promise, kind="stable")[:_TARGETS].tolist()]


def signals(walk: Walk, pool: Pool) -> Signals:
    # What each candidate would add to each seed's answer.
    gain = np.maximum(pool.matches - pool.matches[walk.seeds, None], 0) @ pool.weights
    direct, shared = walk.strengths(pool.chunk_ids)
    moves = direct * (0.7 + 3.5 * gain) + shared * (0.05 + 5 * gain)
    moves /= np.maximum(1, moves.sum(axis=1, keepdims=True) / 2)  # a hub spreads its share thinly
    complements = gain[0]
    complements[walk.seeds[0]] = complements.max()
    return {
        "pagerank": walk.restart @ moves / walk.restart.sum() ** 0.5,
        "complements": complements,
        "superseded": column([row["id"] in walk.superseded for row in pool.rows]),
    }
