"""Picks how much of the pipeline a question needs. Its wording, its first results and the project all vote."""

import re

import numpy as np

from ptolemy.retrieval.embedding import Floats
from ptolemy.retrieval.pool import Pool
from ptolemy.retrieval.query import Query
from ptolemy.retrieval.results import Tier
from ptolemy.retrieval.terms import terms

_SURVEY = re.compile(
    r"\b(?:overview|overall|architecture|summar(?:y|i[sz]e)|big picture|high[- ]level|themes|topics|"
    r"(?:main|key|major) (?:parts|components|areas|subjects|decisions|ideas)|"
    r"what (?:is|'s) (?:this|the|our) (?:project|system|codebase|repo\w*) (?:about|for))\b",
    re.IGNORECASE,
)
_THE_WHOLE = frozenset(
    terms(
        "project system codebase repository repo memory notes team work everything whole entire main key major give show"
        " tell describe explain list please know known discussed talked covered saved far short brief quick look like"
    )
)
_ANSWERED = 0.93
"""A match this full leaves nothing for a second passage to add."""


def choose(query: Query, pool: Pool, scores: Floats) -> Tier:
    best = int(np.argmax(scores))
    has_terms = pool.counts[best] > 0
    # "An overview of billing" is about billing, and a note called "Architecture overview" answers for itself.
    if _SURVEY.search(query.text) and not set(terms(_SURVEY.sub(" ", query.text))) - _THE_WHOLE and not has_terms.all():
        return "architectural_global"
    if has_terms.all() and (query.identifiers or pool.matches[best] @ pool.weights > _ANSWERED):
        return "direct_factual"
    # Turns of a conversation are joined by their order, which the session stage reads, more than by their names.
    row = pool.rows[best]
    in_dialogue = row["place"] is not None and row["author"] and not row["title"]
    return "semantic_hybrid" if in_dialogue and not query.identifiers else "multi_hop_graph"
