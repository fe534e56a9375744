"""BM25 from the postings table, reading a bounded number of rows for each term."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ptolemy.database import Transaction
from ptolemy.retrieval.postings import key
from ptolemy.retrieval.scope import Scope

Ids = NDArray[np.int64]

# One row for each term and audience. Each posting travels as its chunk's number within the audience, then its weight.
_HEADS = """
    SELECT t.term, t.audience_id, t.chunk_count, (
        SELECT string_agg(CAST((p.chunk_id & 4294967295) * 256 + p.weight AS text), ' ') FROM (
            SELECT chunk_id, weight FROM postings WHERE audience_id = t.audience_id AND term = t.term
            ORDER BY weight DESC, chunk_id DESC LIMIT $3
        ) p
    ) FROM terms t WHERE t.audience_id = ANY($1) AND t.term = ANY($2)
"""


@dataclass(frozen=True, slots=True)
class Head:
    """The start of a term's list of chunks."""

    frequency: int
    """The length of the whole list."""
    ids: Ids
    weights: Ids


async def heads(tx: Transaction, scope: Scope, terms: Iterable[str], depth: int) -> dict[str, Head]:
    """Only terms that the scope holds are in the result."""
    by_key = {key(term): term for term in terms}
    found: dict[str, Head] = {}
    for row in await tx.fetch(_HEADS, scope.ids, list(by_key), depth) if by_key else ():
        term, entries = by_key[row[0]], np.fromstring(row[3] or "", np.int64, sep=" ")
        head = Head(row[2], (row[1] << 32) + (entries >> 8), entries & 255)
        if other := found.get(term):
            head = Head(other.frequency + row[2], np.r_[other.ids, head.ids], np.r_[other.weights, head.weights])
        found[term] = head
    return found


def idf(frequency: int, total: int) -> float:
    return math.log(1 + (total - frequency + 0.5) / (frequency + 0.5))


def rarity(frequency: int, total: int) -> float:
    """IDF from 0 to 1, so that it means the same in a small project as in a large one."""
    return idf(frequency, total) / idf(0, total)


def scores(found: Mapping[str, Head], worth: Mapping[str, float]) -> tuple[Ids, NDArray[np.float64]]:
    """The chunks that hold any of the terms in `worth`, in order of id, with their BM25 scores."""
    lists = [(found[term], weight / 255) for term, weight in worth.items() if term in found]
    if not lists:
        return np.empty(0, np.int64), np.empty(0)
    ids, index = np.unique(np.concatenate([head.ids for head, _ in lists]), return_inverse=True)
    return ids, np.bincount(index, np.concatenate([head.weights * weight for head, weight in lists])).astype(float)
