"""Whether a true claim bears on the question.

No sentence covers every word of a question, so a claim is measured against the best that the evidence could do.
"""

import re

from ptolemy.answer.check.words import read
from ptolemy.answer.evidence import Asked, Evidence
from ptolemy.answer.sentences import Sentence
from ptolemy.retrieval.results import SymbolHit
from ptolemy.retrieval.terms import terms

NEAR_BEST = 0.8

_PARTS = re.compile(r"[?;]|\band (?=(?:who|what|which|when|where|why|how)\b)", re.IGNORECASE)
_OPEN = re.compile(r"\b(?:who|whom|whose|what|which|when|where|why|how)\b", re.IGNORECASE)
_CHOICE = re.compile(r"\bor\b", re.IGNORECASE)


class Relevance:
    def __init__(self, question: str, idf: dict[str, float], evidence: list[Evidence]) -> None:
        self._evidence, self._first = evidence, evidence[0]
        self._asked = Asked(question, idf)
        texts = [part for part in _PARTS.split(question)[:8] if part]
        parts = [self._asked] if len(texts) == 1 else [Asked(part, idf) for part in texts]
        self._parts = [part for part in parts if part.weights]
        self._wants_news = bool(_OPEN.search(question)) and not _CHOICE.search(question)
        self._words = read(question)
        self._keys = {word.key for word in self._words}
        self._covered: set[str] = set()
        self._names: set[str] = set()
        self._cited: set[str] = set()
        self._concerned: set[str] = set()
        """The notes that mention a cited symbol."""

    def accepts(self, text: str, item: Evidence, support: list[Sentence]) -> bool:
        words, said = read(text), terms(text)
        if self._wants_news and all(word.key in self._keys for word in words):
            return False  # It only says the question again.
        about = set(said).union(*map(item.setting_terms, support))
        # A paraphrase keeps the credit for the question's words that it says in another way.
        meant = {word.key for word in words}
        for word in self._words:
            if word.key in meant:
                about.update(terms(word.text))
        for sentence in support:
            if len(said) >= 0.6 * len(terms(sentence.text)):
                about |= _about(item, sentence)
        covered = about & self._asked.weights.keys()
        names = {word.key for word in words if word.kind == "name"}
        if not (self._is_near_best(covered, item) or self._is_next_step(covered, names, item) or self._is_tied(item)):
            return False
        self._cited.add(item.hit.id)
        if isinstance(item.hit, SymbolHit):
            self._concerned.update(item.hit.mentioned_by)
        self._covered |= covered
        self._names |= names - self._keys
        return True

    def _is_near_best(self, covered: set[str], item: Evidence) -> bool:
        for part in self._parts:
            share = part.share(covered)
            if share and self._offers(part, 0) and not self._offers(part, share):
                return True
        # Evidence that was found by its meaning alone holds none of the question's words.
        return item is self._first and not any(self._offers(part, 0) for part in self._parts)

    def _offers(self, part: Asked, share: float) -> bool:
        """Whether some sentence covers clearly more of it. The best note usually settles that, so few are read."""
        return share < NEAR_BEST * part.share(part.weights) and any(
            share < NEAR_BEST * part.share(_about(item, sentence))
            for item in self._evidence
            for sentence in item.sentences
            if not sentence.asks
        )

    def _is_tied(self, item: Evidence) -> bool:
        """A decision and the function that it names belong together, though the question has words for only one."""
        hit = item.hit
        if hit.id in self._cited:
            return False
        if isinstance(hit, SymbolHit):
            return hit.answers or not self._cited.isdisjoint(hit.mentioned_by)
        return hit.id in self._concerned

    def _is_next_step(self, covered: set[str], names: set[str], item: Evidence) -> bool:
        """It covers more of the question, about a name that an earlier claim gave, or from the best source."""
        news = covered - self._covered
        return bool(self._covered and news and (names & self._names or item is self._first))


def _about(item: Evidence, sentence: Sentence) -> frozenset[str]:
    found = sentence.terms | item.setting_terms(sentence)
    if sentence.refers_back and (at := item.sentences.index(sentence)):
        found |= item.sentences[at - 1].terms
    return found
