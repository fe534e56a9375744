"""The inverted index's entries. A chunk keeps its own, packed, for exact scoring and for removal by key."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

POSTING = np.dtype([("term", "<i8"), ("count", "<u2"), ("weight", "<u2")])
Postings = NDArray[np.void]
K1, B = 1.2, 0.75
FULL_WEIGHT = 255


@lru_cache(maxsize=1 << 15)
def key(term: str) -> int:
    return xxh3_64_intdigest(term.encode()) - (1 << 63)


def count(terms: Iterable[str]) -> Postings:
    return np.array([(key(term), times, 0) for term, times in Counter(terms).items()], POSTING)


def marks(cues: Iterable[str]) -> Postings:
    """Postings for a title, a name or a date. They add nothing to the chunk's length."""
    return np.array([(key(cue), 0, 0) for cue in cues], POSTING)


def saturation(counts: NDArray[Any], relative_length: float | NDArray[Any]) -> NDArray[Any]:
    """BM25's term frequency part, from 0 to 1."""
    saturated: NDArray[Any] = counts / (counts + K1 * (1 - B + B * relative_length))
    return saturated


def weighed(postings: Postings, mean_length: float) -> Postings:
    """Weights order each term's list, so that a search can read only its head."""
    result = postings.copy()
    counts = postings["count"]
    result["weight"] = FULL_WEIGHT * np.where(counts, saturation(counts, counts.sum() / mean_length), 0.5)
    return result


def unpack(packed: bytes) -> Postings:
    return np.frombuffer(packed, POSTING)
