"""The one reformulation: a word unknown to the project and the embedder is respelt as one that the project has."""

import re
from collections import Counter
from collections.abc import Container
from string import ascii_lowercase

from ptolemy.database import Transaction
from ptolemy.retrieval import lexical
from ptolemy.retrieval.embedding import Embedding
from ptolemy.retrieval.scope import Scope
from ptolemy.retrieval.terms import STOP_WORDS, stem

_WORD = re.compile(r"(?<![\w./:@-])[A-Za-z][a-z]{4,19}(?![\w/:@-]|\.\w)")
_MOST_WORDS = 2


async def respell(
    tx: Transaction, scope: Scope, text: str, known: Container[str], embedding: Embedding | None
) -> str | None:
    pieces = Counter(embedding.words if embedding else ())
    strange = [
        word
        for word in dict.fromkeys(_WORD.findall(text))
        if (lower := word.lower()) not in STOP_WORDS and stem(lower) not in known and pieces[lower] != 1
    ]
    variants = {word: {stem(other): other for other in _slips(word)} for word in strange[:_MOST_WORDS]}
    found = await lexical.heads(tx, scope, {term for others in variants.values() for term in others}, 0)
    better = {
        word: others[max(held, key=lambda term: found[term].frequency)]
        for word, others in variants.items()
        if (held := sorted(found.keys() & others))
    }
    return _WORD.sub(lambda match: better.get(match[0], match[0]), text) if better else None


def _slips(word: str) -> list[str]:
    """What the word was before one slip of the fingers. A name is only unswapped: Marta is not Maria."""
    lower = word.lower()
    cuts = [(lower[:at], lower[at:]) for at in range(1, len(lower) + 1)]
    swapped = [left + right[1] + right[0] + right[2:] for left, right in cuts if len(right) > 1]
    if word != lower:
        return swapped
    dropped = [left + letter + right for left, right in cuts for letter in ascii_lowercase]
    mistyped = [left + letter + right[1:] for left, right in cuts if right for letter in ("", *ascii_lowercase)]
    return [*(mistyped if len(word) > 5 else ()), *dropped, *swapped]
