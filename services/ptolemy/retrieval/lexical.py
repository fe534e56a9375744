"""BM25 from the postings table, reading a bounded number of rows for each term."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ptolemy.database import Transaction
from ptolemy.retrieval.scope import Scope

_ROWS_PER_TERM = 200

# One row for each term and audience. Each posting travels as its chunk's number within the audience, then its weight.
_HEADS = f"""
    SELECT t.term, t.audience_id, t.chunk_count, (
        SELECT string_agg(CAST((p.chunk_id & 4294967295) * 256 + p.weight AS text), ' ') FROM (
            SELECT chunk_id, weight FROM postings WHERE audience_id = t.audience_id AND term = t.term
            ORDER BY weight DESC, chunk_id DESC LIMIT {_ROWS_PER_TERM}
        ) p
    ) FROM terms t WHERE t.audience_id = ANY($1) AND t.term = ANY($2)
"""


@dataclass(frozen=True, slots=True)
class Matches:
    idf: dict[int, float]
    ranked: NDArray[np.int64]
    """Chunk ids, best first."""


def idf(frequency: int, total: int) -> float:
    return math.log(1 + (total - frequency + 0.5) / (frequency + 0.5))


async def match(tx: Transaction, scope: Scope, keys: list[int]) -> Matches:
    rows = await tx.fetch(_HEADS, scope.ids, keys)
    frequency: Counter[int] = Counter()
    for row in rows:
        frequency[row[0]] += row[2]
    weights = {key: idf(frequency[key], scope.chunk_count) for key in keys}
    if not rows:
        return Matches(weights, np.empty(0, np.int64))
    heads = [np.fromstring(row[3], np.int64, sep=" ") for row in rows]
    ids = np.concatenate([(row[1] << 32) + (head >> 8) for row, head in zip(rows, heads, strict=True)])
    parts = np.concatenate([weights[row[0]] * (head & 255) for row, head in zip(rows, heads, strict=True)])
    chunks, index = np.unique(ids, return_inverse=True)
    return Matches(weights, chunks[np.argsort(-np.bincount(index, parts), kind="stable")])
