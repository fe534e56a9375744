"""Whether what was found is enough to try an answer. It is decided before the Brain is woken."""

from ptolemy.retrieval.languages import without_function_words
from ptolemy.retrieval.results import Retrieval
from ptolemy.retrieval.terms import terms

FOREIGN_CONFIDENCE = 0.55
"""What it takes to answer from hits that share only the question's language."""
SETTLED_CONFIDENCE = 0.7
"""A first ranking this confident is enough, however the later stages reorder it."""

_ROOT = 5
"""The letters that the forms of a word have in common, in a language that the stemmer does not know."""


def is_enough(retrieval: Retrieval, min_confidence: float) -> bool:
    if not retrieval.hits:
        return False
    if retrieval.confidence < min_confidence:
        return min_confidence < FOREIGN_CONFIDENCE and _is_a_keyword_found(retrieval)
    return retrieval.confidence >= FOREIGN_CONFIDENCE or not _shares_only_a_language(retrieval)


def _is_a_keyword_found(retrieval: Retrieval) -> bool:
    """One word asks for no more than a note that has it, however little the embedder makes of that word."""
    asked, best = set(terms(retrieval.question)), retrieval.hits[0]
    return len(retrieval.question.split()) == len(asked) == 1 and asked.issubset(terms(best.passage))


def _shares_only_a_language(retrieval: Retrieval) -> bool:
    """To an English embedder any two Spanish sentences are alike, so a word must vouch for the hit."""
    asked = terms(without_function_words(retrieval.question))
    if asked == terms(retrieval.question):
        return False
    held = {term[:_ROOT] for hit in retrieval.hits for term in hit.own_terms}
    return held.isdisjoint(term[:_ROOT] for term in asked)
