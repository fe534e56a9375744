"""A turn of a session is read with the turns around it: "Yes, on Friday" answers the question before it."""

import numpy as np

from ptolemy.retrieval.pool import Pool
from ptolemy.retrieval.signals import Signals, column

_USUAL_LENGTH = 3.0
"""The logarithm of the terms in a turn that says something."""


def signals(pool: Pool) -> Signals:
    """What the context adds to each turn's own match. All are zero outside a session."""
    row_at = {row["place"]: at for at, row in enumerate(pool.rows) if row["place"] is not None}
    if not row_at:
        return {}
    turns, places, nothing = list(row_at.values()), list(row_at), len(pool.rows)
    matches = np.vstack([pool.matches, np.zeros(len(pool.weights), np.float32)])
    own = matches[turns]
    around = np.array([[row_at.get(place + step, nothing) for place in places] for step in (-1, -2, 1, 2)])
    by_place = np.argsort(places)
    _, starts, sessions = np.unique(np.array(places)[by_place] >> 24, return_index=True, return_inverse=True)
    whole = np.empty(len(turns), np.float32)
    whole[by_place] = (np.maximum.reduceat(own[by_place], starts) @ pool.weights)[sessions]

    fit = pool.matches @ pool.weights + pool.cosines / 2
    stands_out = np.append(np.maximum(fit - np.sort(fit)[nothing // 2] + 0.1, 0), 0)
    asks = column([*("?" in row["passage"] for row in pool.rows), False])
    of_turns = {
        "turn_before": np.maximum(matches[around[0]] - own, 0) @ pool.weights,
        "turns_around": np.maximum(matches[around].max(axis=0) - own, 0) @ pool.weights,
        "whole_session": whole,
        "replies": (stands_out * asks)[around[0]],
        "substance": np.minimum(np.log1p(pool.lengths[turns]) - _USUAL_LENGTH, 0.7),
    }
    result = {name: np.zeros(nothing, np.float32) for name in of_turns}
    # An observation outside any session is a session of one, so that it competes on equal terms.
    result["whole_session"] = pool.matches @ pool.weights
    for name, values in of_turns.items():
        result[name][turns] = values
    return result
