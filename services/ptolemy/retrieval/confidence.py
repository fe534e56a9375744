"""How likely it is that the first results hold the answer: a logistic model of similarity and coverage, not of rank."""

import math

import numpy as np

from ptolemy.retrieval.embedding import Floats
from ptolemy.retrieval.pool import Pool

_LOOK_AT = 3
_BIAS, _WEIGHTS = -6.6, np.array([5.1, 3.6, 3.6])
_PER_FAILURE = 0.8


def evidence(pool: Pool, scores: Floats) -> Floats:
    """The best result's similarity, its match word by word, and the match of the first few taken together."""
    top = np.argsort(-scores, kind="stable")[:_LOOK_AT]
    matches = pool.matches[top]
    fit = matches @ pool.weights
    # Where the embedder is absent or out of its depth, the terms that a result holds stand in for its similarity.
    cosine = pool.trust * pool.cosines[top] + (1 - pool.trust) * 0.8 * fit
    return np.array([cosine.max(), fit.max(), matches.max(axis=0) @ pool.weights])


def confidence(pool: Pool, scores: Floats, failures: int) -> float:
    return _PER_FAILURE**failures / (1 + math.exp(-_BIAS - _WEIGHTS @ evidence(pool, scores)))
