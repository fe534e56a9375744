"""Decides, claim by claim, what of a model's reply reaches the caller."""

from typing import Literal

from ptolemy.answer.check.relevance import Relevance
from ptolemy.answer.check.support import supporting
from ptolemy.answer.evidence import Claim, Evidence
from ptolemy.retrieval.terms import terms

Dropped = Literal["unknown_handle", "unsupported", "beside_question", "repeated"]


class Checker:
    """The check for one answer. It remembers the claims that it has passed."""

    def __init__(self, question: str, idf: dict[str, float], evidence: list[Evidence]) -> None:
        self._question = question
        self._evidence = {item.handle: item for item in evidence}
        self._relevance = Relevance(question, idf, evidence)
        self._said: set[tuple[str, frozenset[str]]] = set()
        self._passed: list[str] = []

    def judge(self, text: str, handle: str) -> Claim | Dropped:
        text = " ".join(text.split())
        item = self._evidence.get(handle)
        if item is None:
            return "unknown_handle"
        if (said := (handle, frozenset(terms(text)))) in self._said:
            return "repeated"
        support = supporting(text, item.sentences, item.hit.title or "", self._question)
        if not support:
            return "unsupported"
        self._said.add(said)
        if text in self._passed or not self._relevance.accepts(text, item, support):
            return "beside_question"
        self._passed.append(text)
        return Claim(text, item, " ".join(sentence.text for sentence in support))
