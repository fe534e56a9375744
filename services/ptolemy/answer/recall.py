"""The agentic recall loop: the planner may search again, and what each search finds joins the evidence."""

from dataclasses import dataclass
from itertools import zip_longest

from ptolemy.answer import code
from ptolemy.answer.evidence import Claim, Evidence, gather, worth_reading
from ptolemy.answer.finding import Finder, Finding
from ptolemy.answer.planner import plan
from ptolemy.answer.quotes import MAX_CITATIONS, quote
from ptolemy.llm.model import ChatModel
from ptolemy.retrieval.terms import terms

MAX_STEPS = 5
"""The first search and the closing answer count too."""
SURE = 0.7
"""Against a search this confident, the planner may not give up."""


@dataclass(slots=True)
class Recall:
    findings: list[Finding]
    """The first is the question's own, and the single pass has no other."""
    abandoned: bool = False

    @property
    def first(self) -> Finding:
        return self.findings[0]

    def evidence(self) -> list[Evidence]:
        """Each search's hits in turn, so that the limits cut none of them off whole."""
        lists = [worth_reading(each.asked, each.evidence) for each in self.findings if each.enough]
        hits = {(item.hit.id, item.hit.passage): item for rank in zip_longest(*lists) for item in rank if item}
        notes, found = gather(list(hits.values())), self.first.retrieval
        own = code.answering(found)
        brought = [symbol for symbol in code.mentioned(found, notes[:2]) if symbol not in own][: code.MOST_MENTIONED]
        if not (own or brought):
            return notes
        at = 0 if found.code_first else 2
        return gather([*notes[:at], *own, *brought, *notes[at:]])

    def quotations(self) -> list[Claim]:
        """A later search is quoted only for a part of the question that is still open, whatever the planner sought."""
        claims = quote(self.first.asked, self.first.evidence)
        for later in self.findings[1:]:
            for claim in quote(later.asked, later.evidence)[:1] if later.enough else ():
                still_open = self.first.asked.weights.keys() - terms(" ".join(each.excerpt for each in claims))
                if still_open.intersection(terms(claim.excerpt)):
                    claims = [*claims[: MAX_CITATIONS - 1], claim]
        return code.with_symbols(self.first.retrieval, claims)

    async def extend(self, model: ChatModel, finder: Finder) -> None:
        """If the planner fails or is stopped, what was found so far stands."""
        while len(self.findings) < MAX_STEPS - 1:
            step = await plan(model, self.findings, self.evidence())
            if step.action == "give_up":
                self.abandoned = self.first.retrieval.overall_confidence < SURE
            wanted = set(terms(step.query)) if step.action == "retrieve" else None
            if not wanted or any(wanted == set(terms(each.query)) for each in self.findings):
                return
            self.findings.append(await finder.find(step.query))
