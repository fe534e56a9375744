"""A question, read once for every stage."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime

from ptolemy.retrieval import names
from ptolemy.retrieval.languages import without_function_words
from ptolemy.retrieval.periods import Period, periods
from ptolemy.retrieval.postings import key, name_term
from ptolemy.retrieval.terms import terms

_MOST_TERMS = 128
"""Of a pasted page or log, only the first distinct terms are looked up, identifiers first."""
_ASKS_WHEN = re.compile(
    r"\W*(?:when|since when|how long|(?:on |in |at )?(?:what|which) (?:date|day|month|year))\b", re.I
)


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    terms: list[str]
    """Distinct, in order."""
    phrases: dict[int, str]
    """Each run of terms, by the key that it would have as a name."""
    names: set[str]
    identifiers: list[str]
    periods: list[Period]
    asks_when: bool


def read(text: str) -> Query:
    in_order = terms(text)
    telling = terms(without_function_words(text)) or in_order
    identifiers = names.identifiers(text)[:16]
    if len(text.split()) == 1 and in_order and not text.isalpha():
        identifiers = telling[:1]
    return Query(
        text=text,
        terms=list(dict.fromkeys([*identifiers, *telling]))[:_MOST_TERMS],
        phrases={key(name_term(run)): run for run in names.spans(" ".join(in_order[: _MOST_TERMS // 2])) if run},
        names={span for name in names.names(text) for span in names.spans(name)},
        identifiers=identifiers,
        periods=periods(text, datetime.now(UTC).date()),
        asks_when=bool(_ASKS_WHEN.match(text)),
    )
