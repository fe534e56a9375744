"""Reciprocal rank fusion: the lexical and the dense ranking pick the pool between them."""

from collections import Counter
from collections.abc import Sequence

from ptolemy.database import Transaction

_DAMPING = 60
_PER_OBSERVATION = 2


def fuse(rankings: Sequence[Sequence[int]]) -> list[int]:
    votes: dict[int, float] = {}
    for ranking in rankings:
        for rank, chunk_id in enumerate(ranking, _DAMPING):
            votes[chunk_id] = votes.get(chunk_id, 0) + 1 / rank
    return sorted(votes, key=votes.__getitem__, reverse=True)


async def spread(tx: Transaction, ranked: list[int]) -> list[int]:
    """The ranking with only the best few chunks of each observation, for when a long one has crowded out the rest."""
    owners = {
        row[0]: row[1] for row in await tx.fetch("SELECT id, observation_id FROM chunks WHERE id = ANY($1)", ranked)
    }
    seen: Counter[str | None] = Counter()
    kept = []
    for chunk_id in ranked:
        seen[owner := owners.get(chunk_id)] += 1
        if seen[owner] <= _PER_OBSERVATION:
            kept.append(chunk_id)
    return kept
