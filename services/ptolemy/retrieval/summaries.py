"""Describes a community in its own words: the terms that set it apart, and a sentence from its central observations."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ptolemy.retrieval import postings
from ptolemy.retrieval.clustering import Group, entries
from ptolemy.retrieval.results import Summary
from ptolemy.retrieval.sampling import Passage
from ptolemy.retrieval.snippets import snippet
from ptolemy.retrieval.terms import terms

_LABEL_WORDS = 4
_QUOTES = 3
_READ = 8
"""The index holds only hashes of terms, so a label's words are looked up in this many central passages."""
_FULL_SENTENCE = 60
_WORD = re.compile(r"[^\s!-/:-@\[-^`{-~‘’“”«»…—–、。，！？]+")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n(?=\s*\n|[ \t]*[-*#|])")


class Vocabulary:
    def __init__(self, passages: Sequence[Passage]) -> None:
        owners, own = entries(passages)
        words = own["count"] > 0
        self._owners, self._size = owners[words], len(passages)
        self._keys, self._index, self._frequency = np.unique(
            own["term"][words], return_inverse=True, return_counts=True
        )

    def typical_of(self, group: Group) -> dict[int, float]:
        """The keys of its terms, weighed by how many of its passages have them and how few others do."""
        held, inside = np.unique(self._index[np.isin(self._owners, group)], return_counts=True)
        frequency = self._frequency[held]
        weights = inside * (inside / frequency) ** 0.5 * np.log((self._size + 10) / frequency)
        return dict(zip(self._keys[held].tolist(), weights.tolist(), strict=True))


def summarise(central: Sequence[Passage], typical: Mapping[int, float], size: int) -> Summary:
    """`central` is the community's passages, the most central first."""
    spellings: dict[str, Counter[str]] = {}
    for passage in central[:_READ]:
        for term, word in _words(f"{passage.title or ''}\n{passage.text}"):
            spellings.setdefault(term, Counter())[word] += 1
    weights = {term: typical.get(postings.key(term), 0) for term in spellings}
    best = sorted(weights, key=lambda term: -weights[term])[: 3 * _LABEL_WORDS]

    quotes: dict[str, str] = {}
    for passage in central[:_READ]:
        if passage.observation_id not in quotes and len(quotes) < _QUOTES:
            quote = _quote(passage.text, {term: weights[term] for term in best})
            if quote not in quotes.values():
                quotes[passage.observation_id] = quote
    text = "\n".join(quotes.values())
    label = ", ".join(spellings[term].most_common(1)[0][0] for term in best[:_LABEL_WORDS])
    title = central[0].title if size == 1 else None
    return Summary(label=title or label or text[:40], text=text, size=size, sources=list(quotes))


def _words(text: str) -> Iterator[tuple[str, str]]:
    """Each term that could be part of a label, with how it was written."""
    for word in _WORD.findall(text):
        found = terms(word)
        if found and len(found[0]) == 1 and not word.isascii():  # an unspaced script
            yield from ((pair, pair) for pair in found if len(pair) == 2)
        elif found and 2 < len(word) <= 40 and word[0].isalpha():
            yield found[0], word


def _quote(text: str, weights: dict[str, float]) -> str:
    def worth(sentence: str) -> float:
        held = set(terms(sentence))
        return sum(weight for term, weight in weights.items() if term in held) * min(1, len(sentence) / _FULL_SENTENCE)

    sentence = max(filter(str.strip, _SENTENCE_END.split(text)), key=worth)
    return snippet(sentence if len(sentence) >= _FULL_SENTENCE else text, weights)  # "Thanks!" needs its context
