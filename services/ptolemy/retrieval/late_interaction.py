"""MaxSim: each word of the question is matched with the most similar word of a passage, by their vectors in context.

A passage stores one vector for each distinct word that is not a stop word, at one bit a dimension. That is half as many
vectors as it has tokens, and ranks as well.
"""

import math
from collections.abc import Sequence

import numpy as np

from ptolemy.retrieval.embedding import Embedding, Floats
from ptolemy.retrieval.terms import STOP_WORDS


def word_vectors(embedding: Embedding) -> tuple[list[str], Floats]:
    """The distinct words that carry meaning, and for each the sum of its tokens' vectors."""
    rows: dict[str, int] = {}
    kept = [at for at, word in enumerate(embedding.words) if word[:1].isalnum() and word not in STOP_WORDS]
    owners = [rows.setdefault(embedding.words[at], len(rows)) for at in kept]
    belongs = np.zeros((len(rows), len(embedding.words)), np.float32)
    belongs[owners, kept] = 1
    return list(rows), belongs @ embedding.tokens


def pack(embedding: Embedding) -> bytes:
    return np.packbits(word_vectors(embedding)[1] > 0, axis=1).tobytes()


def best_matches(question: Floats, passages: Sequence[bytes]) -> Floats:
    """For each passage and each of the question's word vectors, about the cosine of the best match."""
    dimensions = question.shape[1]
    width = -(-dimensions // 8)
    packed = [passage or bytes(width) for passage in passages]
    starts = np.cumsum([0, *(len(passage) // width for passage in packed[:-1])])
    bits = np.unpackbits(np.frombuffer(b"".join(packed), np.uint8).reshape(-1, width), axis=1, count=dimensions)
    # A unit vector's product with its own signs is about this, so dividing by it makes a perfect match 1.
    unit = question / (np.linalg.norm(question, axis=1, keepdims=True) * math.sqrt(2 * dimensions / math.pi))
    best: Floats = 2 * np.maximum.reduceat(bits.astype(np.float32) @ unit.T, starts) - unit.sum(axis=1)
    return best.clip(0, 1)
