"""What was found for one question, and how much of the question each sentence of it covers."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from ptolemy.answer.sentences import Sentence, sentences
from ptolemy.retrieval.languages import without_function_words
from ptolemy.retrieval.names import names
from ptolemy.retrieval.results import Hit, SymbolHit
from ptolemy.retrieval.terms import terms

MAX_ITEMS = 16
MAX_BYTES = 32 * 1024
WEAKEST_SCORE = 0.5


@dataclass(frozen=True)
class Evidence:
    handle: str
    """Names this item to the model, within one request. The model never sees an id."""
    hit: Hit | SymbolHit
    _sentences: list[Sentence] = field(default_factory=list, compare=False, repr=False)
    _settings: dict[str, frozenset[str]] = field(default_factory=dict, compare=False, repr=False)
    """Both are filled when first needed, and shared with the same item under another handle."""

    @property
    def sentences(self) -> list[Sentence]:
        if not self._sentences:
            self._sentences.extend(sentences(self.hit.passage, self.hit.author))
        return self._sentences

    def setting(self, sentence: Sentence) -> str:
        """What a sentence is about without having to say so: its title, its heading and its speaker."""
        return " ".join(filter(None, (self.hit.title, sentence.heading, sentence.speaker)))

    def setting_terms(self, sentence: Sentence) -> frozenset[str]:
        if (setting := self.setting(sentence)) not in self._settings:
            self._settings[setting] = frozenset(terms(setting))
        return self._settings[setting]


@dataclass(frozen=True, slots=True)
class Claim:
    """One statement of an answer: the model's words after the check, or a quotation."""

    text: str
    evidence: Evidence
    excerpt: str
    """The words of the evidence that it rests on."""


class Asked:
    """A question's terms, each weighted by how rare it is in the project."""

    def __init__(self, text: str, idf: dict[str, float]) -> None:
        usual = max(idf.values(), default=1.0)
        weights = {term: max(idf.get(term, usual), 0.1) for term in terms(without_function_words(text)) or terms(text)}
        total = sum(weights.values())
        self.weights = {term: weight / total for term, weight in sorted(weights.items())}
        self.text = text

    @cached_property
    def names(self) -> set[str]:
        return {term for name in names(self.text) for term in name.split()}

    def share(self, found: Container[str]) -> float:
        """From 0 to 1: how much of the question these terms cover."""
        return sum([weight for term, weight in self.weights.items() if term in found])


def worth_reading(asked: Asked, evidence: list[Evidence]) -> list[Evidence]:
    """What a model is shown. Far weaker hits cost it time and mislead it, but words can vouch for one:

    it holds all the question's terms that the better ones hold, or a term that they lack.
    """
    if all(item.hit.score >= WEAKEST_SCORE * evidence[0].hit.score for item in evidence):
        return evidence
    kept: list[Evidence] = []
    covered: set[str] = set()
    for item in evidence:
        found = asked.weights.keys() & item.hit.own_terms
        if (
            not kept
            or found - covered
            or (found and found == covered)
            or item.hit.score >= WEAKEST_SCORE * evidence[0].hit.score
        ):
            kept.append(item)
            covered |= found
    return kept


def gather(found: Sequence[Evidence | Hit | SymbolHit]) -> list[Evidence]:
    """The hits, best first, within the limits on evidence."""
    items: list[Evidence] = []
    size = 0
    for number, each in enumerate(found[:MAX_ITEMS], 1):
        item = replace(each, handle=f"S{number}") if isinstance(each, Evidence) else Evidence(f"S{number}", each)
        size += len(item.hit.passage.encode())
        if items and size > MAX_BYTES:
            break
        items.append(item)
    return items
