"""The searches behind one answer. The caller and the project are fixed here, so that no text can change them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ptolemy.access import Principal
from ptolemy.answer import code
from ptolemy.answer.evidence import Asked, Evidence, gather
from ptolemy.answer.follow_up import Message, Reading, readings
from ptolemy.answer.kinds import Kind, kind_asked
from ptolemy.answer.strangers import has_names, is_about_strangers
from ptolemy.answer.subjects import has_subject, on_subject
from ptolemy.answer.sufficiency import SETTLED_CONFIDENCE, is_enough
from ptolemy.retrieval.results import Retrieval
from ptolemy.retrieval.search import Search


@dataclass(frozen=True)
class Finding:
    query: str
    retrieval: Retrieval
    enough: bool
    named: str = ""
    """Names that stand for a word of the question."""

    @cached_property
    def asked(self) -> Asked:
        return Asked(f"{self.retrieval.question} {self.named}", self.retrieval.idf)

    @cached_property
    def evidence(self) -> list[Evidence]:
        return gather(self.retrieval.hits)

    def held(self, among: int) -> set[str]:
        """The terms of the first hits."""
        of_notes = {term for hit in self.retrieval.hits[:among] for term in hit.all_terms}
        return of_notes.union(*(symbol.own_terms for symbol in code.answering(self.retrieval)[:among]))


@dataclass(frozen=True, slots=True)
class Finder:
    search: Search
    principal: Principal
    project: str
    k: int
    min_confidence: float

    async def find(self, query: str, on_enough: Callable[[], None] = lambda: None) -> Finding:
        """`on_enough` is called if giving up is ruled out while the search still runs."""
        settled = False

        def so_far(confidence: float) -> None:
            nonlocal settled
            settled = confidence >= max(SETTLED_CONFIDENCE, self.min_confidence) and not has_subject(query)
            if settled and not has_names(query):
                on_enough()

        retrieval = await self.search.find(self.principal, self.project, query, self.k, so_far)
        is_strange = is_about_strangers(retrieval, known=f"{self.project} {self.principal.subject}")
        retrieval = replace(retrieval, hits=on_subject(retrieval))
        enough = (settled and bool(retrieval.hits)) or is_enough(retrieval, self.min_confidence)
        found = Finding(query, retrieval, enough and not is_strange)
        if not found.enough and (kind := kind_asked(retrieval.question)):
            found = await self._by_kind(found, kind)
        if not (found.enough or is_strange) and (symbols := code.answering(retrieval)):
            about = {id_ for symbol in symbols for id_ in symbol.mentioned_by}
            return Finding(query, replace(retrieval, hits=[hit for hit in retrieval.hits if hit.id in about]), True)
        return found

    async def _by_kind(self, found: Finding, kind: Kind) -> Finding:
        members = await self.search.find(self.principal, self.project, kind.query, self.k)
        names = [kind.named_in(f"{hit.title or ''} {hit.passage}") for hit in members.hits]
        if not (hits := [hit for hit, named in zip(members.hits, names, strict=True) if named]):
            return found
        retrieval = replace(found.retrieval, hits=hits)
        return Finding(found.query, retrieval, enough=True, named=" ".join(name for named in names for name in named))

    async def find_after(
        self, history: Sequence[Message], question: str, on_enough: Callable[[], None] = lambda: None
    ) -> Finding:
        """The conversation must not get an old subject's note quoted in reply to something new."""
        ways = readings(question, history)
        if not ways:
            return await self.find(question, on_enough)
        if ways[0].kind == "pronoun":
            return await self.find(ways[0].text, on_enough)
        alone = await self.find(question, on_enough)
        if alone.enough and not alone.retrieval.summaries:
            on_enough()  # only a reading that is enough too can take its place
        found = [(way, await self.find(way.text)) for way in ways]
        fitting = [each for way, each in found if each.enough and _fits(way, each, alone)]
        return max(fitting, key=lambda each: each.retrieval.overall_confidence, default=alone)


def _fits(way: Reading, completed: Finding, alone: Finding) -> bool:
    if way.kind == "ellipsis":
        return bool(way.own & completed.held(3))
    held = completed.held(1)
    shared = way.own & held
    return way.lent <= held and 2 * len(shared) > len(way.own) and len(shared) >= len(way.own & alone.held(1))
