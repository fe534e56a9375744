"""Whether what was found is enough to try an answer. It is decided before the Brain is woken."""

import re

from ptolemy.retrieval.results import Retrieval
from ptolemy.retrieval.terms import terms

STRANGER_CONFIDENCE = 0.55
"""What it takes to answer about a name that nothing found mentions."""

_NAME = re.compile(r"(?<=[\w,] )[A-Z][a-z]\w+")
_DATES = re.compile(r"January|February|March|April|May|June|July|August|September|October|November|December|\w{3,6}day")


def is_enough(retrieval: Retrieval, min_confidence: float, known: str = "") -> bool:
    """`known` holds the names that need no mention: the project's and the asker's."""
    if not retrieval.hits or retrieval.confidence < min_confidence:
        return False
    return retrieval.confidence >= STRANGER_CONFIDENCE or not _is_about_strangers(retrieval.question, retrieval, known)


def _is_about_strangers(question: str, retrieval: Retrieval, known: str) -> bool:
    """Notes on the ports of other services are very like a question on Kafka's port, and do not answer it."""
    names = {term for name in _NAME.findall(question) if not _DATES.fullmatch(name) for term in terms(name)}
    texts = (f"{known} {hit.title or ''} {hit.author or ''} {hit.passage}" for hit in retrieval.hits)
    starts = tuple(names)  # Postgres is PostgreSQL, and Mel is Melanie
    return bool(names) and not any(term.startswith(starts) for text in texts for term in terms(text))
