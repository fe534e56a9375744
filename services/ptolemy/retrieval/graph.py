"""Bounded Personalized PageRank, for the passage that a question needs but does not describe.

The walk restarts at the best few candidates. It moves along mentions of a title, shared rare names and explicit edges,
and prefers a passage that matches what its starting point left unanswered. It is cut off after one step: a second
one measured worse, since it rewards clusters of passages that all say the same.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime

import numpy as np

from ptolemy.database import Transaction
from ptolemy.retrieval import lexical, names
from ptolemy.retrieval.embedding import Floats
from ptolemy.retrieval.pool import Pool
from ptolemy.retrieval.query import Query
from ptolemy.retrieval.scope import Scope
from ptolemy.retrieval.signals import Signals, column

SEEDS = 4
_TARGETS = 5
"""New candidates from each seed."""
_COMMON = 20
"""A name in more chunks than this links nothing."""
_MOST_NAMES = 64
_TEMPERATURE = 2.0

_EDGES = """
    SELECT e.{near}, e.type, e.source_id, e.target_id, (SELECT min(c.id) FROM chunks c WHERE c.observation_id = e.{far}
        AND c.audience_id + 0 = ANY($2))
    FROM edges e WHERE e.{near} = ANY($1) AND e.valid_from <= $3 AND (e.valid_until IS NULL OR e.valid_until > $3)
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
    def size(self) -> int:
        return len({chunk_id for links in self.links for chunk_id in (*links.direct, *links.shared)})


def start(pool: Pool, scores: Floats) -> Walk:
    seeds = np.argsort(-scores, kind="stable")[:SEEDS]
    return Walk(seeds.tolist(), np.exp((scores[seeds] - scores.max()) / _TEMPERATURE), [Links() for _ in seeds])


async def follow_names(tx: Transaction, scope: Scope, walk: Walk, pool: Pool, query: Query) -> None:
    mentions = []
    for at in walk.seeds:
        row = pool.rows[at]
        own = names.titles(row["title"])
        found = sorted(names.names(f"{row['title'] or ''}\n{row['passage']}"))[:_MOST_NAMES]
        titles = {span: 0.4 for name in found for span in names.spans(name)} | dict.fromkeys(found, 1.0)
        shared = [name for name in found if name not in query.phrases]
        mentions.append((shared, {title: sure for title, sure in titles.items() if title not in own}))
    wanted = {f"name:{name}" for shared, _ in mentions for name in shared}
    wanted.update(f"title:{title}" for _, titles in mentions for title in titles)
    heads = await lexical.heads(tx, scope, wanted, _COMMON)

    for at, links, (shared, titles) in zip(walk.seeds, walk.links, mentions, strict=True):
        itself = pool.rows[at]["chunk_id"]
        for title, sure in titles.items():
            if head := heads.get(f"title:{title}"):
                # A name that is everywhere says little, and one from the question has been counted already.
                named = heads.get(f"name:{title}")
                rarity = min(1, 1.3 * lexical.rarity(named.frequency if named else 0, scope.chunk_count))
                strength = sure * rarity * (0.3 if title in query.phrases else 1) / head.frequency**0.5
                for chunk_id in head.ids.tolist():
                    links.point(chunk_id, strength)
        for name in shared:
            if (head := heads.get(f"name:{name}")) and 1 < head.frequency <= _COMMON:
                strength = 0.8 / (head.frequency - 1) ** 0.5
                for chunk_id in head.ids.tolist():
                    links.shared[chunk_id] += strength * (1 - links.shared[chunk_id])
        links.direct.pop(itself, None)
        links.shared.pop(itself, None)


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


def targets(walk: Walk, pool: Pool, query: Query, found: Mapping[str, lexical.Head]) -> list[int]:
    """The linked chunks worth reading: the postings already fetched tell which hold the terms that a seed lacks."""
    chosen = []
    for at, links in zip(walk.seeds, walk.links, strict=True):
        strength = {id_: 0.6 * value for id_, value in links.shared.items()}
        for id_, value in links.direct.items():
            strength[id_] = strength.get(id_, 0) + value
        if len(strength) > _TARGETS:
            lacking = zip(query.terms, (pool.term_weights * (pool.counts[at] == 0)).tolist(), strict=True)
            ids, scores = lexical.scores(found, {term: weight for term, weight in lacking if weight})
            linked = np.isin(ids, list(strength))
            adds = dict(zip(ids[linked].tolist(), scores[linked].tolist(), strict=True))
            strength = {id_: value * (0.1 + adds.get(id_, 0)) for id_, value in strength.items()}
        chosen += sorted(strength, key=lambda id_: (-strength[id_], id_))[:_TARGETS]
    return chosen


def signals(walk: Walk, pool: Pool) -> Signals:
    ids = pool.chunk_ids
    # What each candidate would add to each seed's answer.
    gain = np.maximum(pool.matches - pool.matches[walk.seeds, None], 0) @ pool.weights
    direct = np.array([[links.direct.get(id_, 0) for id_ in ids] for links in walk.links], np.float32)
    shared = np.array([[links.shared.get(id_, 0) for id_ in ids] for links in walk.links], np.float32)
    moves = direct * (0.7 + 3.5 * gain) + shared * (0.05 + 5 * gain)
    moves /= np.maximum(1, moves.sum(axis=1, keepdims=True) / 2)  # a hub spreads its share thinly
    complements = gain[0]
    complements[walk.seeds[0]] = complements.max()
    return {
        "pagerank": walk.restart @ moves / walk.restart.sum() ** 0.5,
        "complements": complements,
        "superseded": column([row["id"] in walk.superseded for row in pool.rows]),
    }
