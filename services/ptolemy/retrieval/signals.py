"""What a candidate's score is made of. Each signal lies between 0 and about 1, and the score is their weighted sum."""

import re
from collections.abc import Mapping

import numpy as np

from ptolemy.retrieval.embedding import Floats
from ptolemy.retrieval.lexical import Head, rarity
from ptolemy.retrieval.pool import Pool
from ptolemy.retrieval.query import Query
from ptolemy.retrieval.terms import terms

Signals = dict[str, Floats]

WEIGHTS: dict[str, tuple[str, float]] = {
    # signal: the stage that it is reported under, and its weight
    "bm25": ("lexical", 1.6),
    "identifier": ("lexical", 8.0),
    "named_title": ("lexical", 3.5),
    "title_words": ("lexical", 1.8),
    "cosine": ("dense", 7.0),
    "maxsim": ("rrf_maxsim", 8.2),
    "length": ("rrf_maxsim", -0.6),
    "author": ("cues", 2.5),
    "period": ("cues", 4.0),
    "tells_when": ("cues", 1.8),
    "importance": ("importance", 1.0),
    "reinforced": ("importance", 0.2),
    "turn_before": ("session", 3.7),
    "turns_around": ("session", 4.9),
    "whole_session": ("session", 4.3),
    "replies": ("session", 2.9),
    "substance": ("session", 1.6),
    "complements": ("graph_ppr", 4.3),
    "pagerank": ("graph_ppr", 6.3),
    "superseded": ("graph_ppr", -10.0),
    "represents": ("community_summary", 20.0),
}
"""Fitted as one listwise model over dialogue, multi-hop, scientific and code sets; see docs/retrieval.md."""

_TELLS_WHEN = re.compile(
    r"\b(?:yesterday|to(?:day|night|morrow)|ago|last|next|recently|since|\w+day|weekend|(?:week|month|year)s?|\d{4})\b",
    re.IGNORECASE,
)


def total(signals: Signals, size: int) -> Floats:
    return sum((WEIGHTS[name][1] * values for name, values in signals.items()), np.zeros(size, np.float32))


def column(values: list[float] | list[bool]) -> Floats:
    return np.array(values, np.float32)


def similarity(pool: Pool) -> Signals:
    return {
        "cosine": pool.trust * pool.cosines,
        "maxsim": pool.matches @ pool.weights,
        # A long passage has more words that may match by chance.
        "length": np.log(pool.lengths.clip(8, 256) / 8),
    }


def wording(pool: Pool, query: Query, titles: Mapping[int, float]) -> Signals:
    weight = dict(zip(query.terms, pool.term_weights.tolist(), strict=True))
    in_title = {title: sum(weight.get(t, 0) for t in set(terms(title))) for row in pool.rows if (title := row["title"])}
    exact = len(query.identifiers)  # they lead `query.terms`
    return {
        "bm25": pool.bm25 * (3 - 2 * pool.trust),
        "identifier": (pool.counts[:, :exact] > 0) @ pool.term_weights[:exact] / (pool.term_weights[:exact].sum() or 1),
        "named_title": column([titles.get(row["chunk_id"], 0) for row in pool.rows]),
        "title_words": column([in_title.get(row["title"], 0) for row in pool.rows]),
    }


def named_titles(query: Query, found: Mapping[str, Head], total: int) -> dict[int, float]:
    """The chunks whose title the question names, by how sure that is: a rare, capitalised, unambiguous one is 1."""
    named = [phrase for phrase in query.phrases if f"title:{phrase}" in found]
    strength: dict[int, float] = {}
    for phrase in named:
        if any(phrase != other and f" {phrase} " in f" {other} " for other in named):
            continue
        head = found[f"title:{phrase}"]
        words = [found[term] for term in phrase.split() if term in found]
        rare = min(1, 0.8 * sum(rarity(word.frequency, total) for word in words))
        sure = rare * (1 if phrase in query.names else 0.5) / head.frequency**0.5
        for chunk_id in head.ids.tolist():
            strength[chunk_id] = max(sure, strength.get(chunk_id, 0))
    return strength


def cues(pool: Pool, query: Query) -> Signals:
    """Who and when."""
    signals = {}
    authors = {row["author"] for row in pool.rows if row["author"]}
    if named := {author for author in authors if not set(terms(author.partition("@")[0])).isdisjoint(query.terms)}:
        signals["author"] = column([row["author"] in named for row in pool.rows])
    if query.periods:
        days = [row["created_at"].date() for row in pool.rows]
        signals["period"] = column([max(period.closeness(day) for period in query.periods) for day in days])
    if query.asks_when:
        signals["tells_when"] = column([bool(_TELLS_WHEN.search(row["passage"])) for row in pool.rows])
    return signals


def standing(pool: Pool) -> Signals:
    """Enough to order near ties, and no more."""
    return {
        "importance": column([row["importance"] - 0.5 for row in pool.rows]),
        "reinforced": np.log1p(column([min(row["reinforcements"], 10) for row in pool.rows])),
    }
