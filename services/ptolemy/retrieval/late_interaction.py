"""MaxSim: each word of the question is matched with the most similar word of a passage, by their vectors in context.

A passage stores one vector for each distinct word that is not a stop word, at one bit a dimension. That is half as many
vectors as it has tokens, and ranks as well.
"""

import math
from collections.abc import Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from ptolemy.retrieval.embedding import Embedding, Floats
from ptolemy.retrieval.terms import STOP_WORDS


def word_vectors(embedding: Embedding) -> tuple[list[str], Floats]:
    """The distinct words that carry meaning, and for each the sum of its tokens' vectors."""
    rows: dict[str, int] = {}
    kept = [at for at, word in enumerate(embedding.words) if word[:1].isalnum() and word not in STOP_WORDS]
    owners = [rows.setdefault(embedding.words[at], len(rows)) for at in kept]
    sums = np.zeros((len(rows), embedding.tokens.shape[1]), np.float32)
    for owner, at in zip(owners, kept, strict=True):  # a matrix product would leave BLAS's threads spinning
        sums[owner] += embedding.tokens[at]
    return list(rows), sums


def pack(embedding: Embedding) -> bytes:
    return np.packbits(word_vectors(embedding)[1] > 0, axis=1).tobytes()


def best_matches(question: NDArray[np.uint8], passages: Sequence[bytes]) -> Floats:
    """For each passage and each of the question's packed words, about the cosine of the best match."""
    width = question.shape[1]
    lane = f"u{math.gcd(width, 8)}"
    packed = [passage or bytes(width) for passage in passages]
    starts = [0, *accumulate(len(passage) // width for passage in packed[:-1])]
    words = np.frombuffer(b"".join(packed), lane).reshape(-1, question.view(lane).shape[1]).T.copy()
    differing = np.bitwise_count(question.view(lane)[:, :, None] ^ words).sum(axis=1, dtype=np.uint16)
    # The share of bits in which two vectors differ estimates the angle between them.
    angles = np.minimum.reduceat(differing, starts, axis=1).T * np.float32(math.pi / (8 * width))
    cosines: Floats = np.maximum(np.cos(angles), 0)
    return cosines
