"""The inverted index's entries. A chunk keeps its own, packed, for exact scoring and for removal by key."""

from collections import Counter
from collections.abc import Container, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

POSTING = np.dtype([("term", "<i8"), ("count", "<u2"), ("weight", "u1"), ("kind", "u1")])
Postings = NDArray[np.void]

# What a term is to its chunk. Only words count towards a chunk's length.
WORD, TITLE_WORD, NAME, TITLE, DATE, NAME_PART = range(6)

K1, B = 1.2, 0.75
FULL_WEIGHT = 255
"""Also the weight of a title, so that the chunks called by a name head the list of those that mention it."""


def key(term: str) -> int:
    return xxh3_64_intdigest(term.encode()) - (1 << 63)


def name_term(name: str) -> str:
    return f"name:{name}"


def words(terms: Iterable[str], title: Container[str]) -> Postings:
    counted = Counter(terms).items()
    return np.array([(key(term), times, 0, TITLE_WORD if term in title else WORD) for term, times in counted], POSTING)


def marks(terms: Iterable[str], kind: int) -> Postings:
    weight = FULL_WEIGHT if kind == TITLE else FULL_WEIGHT // 2
    return np.array([(key(term), 0, weight, kind) for term in sorted(terms)], POSTING)


def saturation(counts: NDArray[Any], relative_length: float | NDArray[Any]) -> NDArray[Any]:
    """BM25's term frequency part, from 0 to 1."""
    saturated: NDArray[Any] = counts / (counts + K1 * (1 - B + B * relative_length))
    return saturated


def weighed(postings: Postings, mean_length: float) -> Postings:
    """Weights order each word's list, so that a search can read only its head."""
    result, counts = postings.copy(), postings["count"]
    result["weight"] += (FULL_WEIGHT * saturation(counts, counts.sum() / mean_length)).astype(np.uint8)
    return result


def inverted(postings: Postings) -> Postings:
    """A part of a name is only looked up from its chunk, in case it is a title. No search arrives by it."""
    return np.compress(postings["kind"] != NAME_PART, postings)


def joined(*parts: Postings) -> Postings:
    return unpack(b"".join(part.tobytes() for part in parts))


def unpack(packed: bytes) -> Postings:
    return np.frombuffer(packed, POSTING)
