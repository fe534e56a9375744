"""One clause of a claim, matched word by word to one sentence of the evidence."""

from dataclasses import dataclass
from functools import cached_property

from ptolemy.answer.check.words import Word


@dataclass(frozen=True)
class Match:
    source: list[Word]
    places: list[tuple[Word, int]]
    """Each word of the clause, and where it stands in the source."""
    claim: list[Word]
    """The whole claim, of which the clause is a part."""
    english: bool
    """The claim or the sentence is plainly in English."""

    @cached_property
    def pairs(self) -> list[tuple[Word, Word]]:
        return [(word, self.source[at]) for word, at in self.places]

    @cached_property
    def used(self) -> set[int]:
        return {at for _, at in self.places}

    @cached_property
    def keys(self) -> set[str]:
        return {word.key for word in self.claim} | {found.key for _, found in self.pairs}

    def clause(self, number: int) -> list[int]:
        return [at for at, word in enumerate(self.source) if word.clause == number and word.kind != "pronoun"]

    def left_out(self) -> list[Word]:
        """The words of the clauses that it draws on, which the claim does not say."""
        clauses = {found.clause for _, found in self.pairs}
        return [word for word in self.source if word.clause in clauses and word.key and word.key not in self.keys]
