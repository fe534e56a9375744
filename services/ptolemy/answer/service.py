"""The one answer service: retrieve, then give up, or have the Brain make claims and check them, or quote.

It knows no transport. It yields each claim as that passes the check, and ends with the whole answer.
"""

import asyncio
import logging
from collections import Counter
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass, field
from typing import Literal

from ptolemy.access import Principal
from ptolemy.answer.check.verdict import Checker, Dropped
from ptolemy.answer.drafts import Draft, drafts
from ptolemy.answer.evidence import Asked, Claim, Evidence, gather, worth_reading
from ptolemy.answer.model import ChatModels
from ptolemy.answer.prompt import fitted
from ptolemy.answer.quotes import quote
from ptolemy.answer.sufficiency import is_enough
from ptolemy.brain.waker import Endpoint, Waker
from ptolemy.errors import Upstream
from ptolemy.retrieval.results import Retrieval
from ptolemy.retrieval.search import Search
from ptolemy.settings.answer import AnswerSettings

log = logging.getLogger(__name__)

Generation = Literal["model", "extractive"]
GAVE_UP = "I don't know: this project's memory holds too little on that."


@dataclass(slots=True)
class Answer:
    retrieval: Retrieval
    claims: list[Claim] = field(default_factory=list)
    generation: Generation = "extractive"
    dropped: Counter[Dropped] = field(default_factory=Counter)
    """How many of the model's claims failed the check, by reason."""
    degraded: list[str] = field(default_factory=list)

    @property
    def gave_up(self) -> bool:
        return not self.claims

    @property
    def cited(self) -> list[Evidence]:
        """In the order of first citation, which is how the text numbers them."""
        return list({claim.evidence.handle: claim.evidence for claim in self.claims}.values())

    @property
    def text(self) -> str:
        numbers = {item.handle: number for number, item in enumerate(self.cited, 1)}
        parts = (
            claim.text + ("\n" if claim.text.endswith("```") else " ") + f"[{numbers[claim.evidence.handle]}]"
            for claim in self.claims
        )
        return (" " if self.generation == "model" else "\n\n").join(parts) or GAVE_UP


@dataclass(frozen=True, slots=True)
class AnswerService:
    search: Search
    waker: Waker
    models: ChatModels
    brain: str
    settings: AnswerSettings

    async def answer(self, principal: Principal, project: str, question: str, k: int | None = None) -> Answer:
        events = [event async for event in self.stream(principal, project, question, k)]
        return next(event for event in events if isinstance(event, Answer))

    async def stream(
        self, principal: Principal, project: str, question: str, k: int | None = None
    ) -> AsyncGenerator[Retrieval | Claim | Answer]:
        """The retrieval, each claim, then the answer. No claim is ever taken back. Closing it stops the Brain."""
        retrieval = await self.search.find(principal, project, question, k or self.settings.k)
        yield retrieval
        answer = Answer(retrieval, degraded=list(retrieval.trace.degraded))
        if is_enough(question, retrieval, self.settings.min_confidence, f"{project} {principal.subject}"):
            asked, evidence = Asked(question, retrieval.idf), gather(retrieval)
            if await self._has_brain():
                async with (
                    self.waker.lease(self.brain) as endpoint,
                    aclosing(self._checked(endpoint, question, worth_reading(asked, evidence), answer)) as claims,
                ):
                    async for claim in claims:
                        answer.generation = "model"
                        answer.claims.append(claim)
                        yield claim
            if not answer.claims:
                answer.claims = quote(asked, evidence)
                for claim in answer.claims:
                    yield claim
        yield answer

    async def _has_brain(self) -> bool:
        found = await self.waker.state(self.brain) is not None
        if self.settings.require_brain and not found:
            raise Upstream(
                f'there is no Brain named "{self.brain}"; create it, or unset answer.require_brain', code="no_brain"
            )
        return found

    async def _checked(
        self, endpoint: Endpoint, question: str, evidence: list[Evidence], answer: Answer
    ) -> AsyncGenerator[Claim]:
        """The Brain's claims that pass. If it fails, those that passed still stand, and the answer says so."""
        checker = Checker(question, answer.retrieval.idf, evidence)
        deadline = asyncio.get_running_loop().time() + self.settings.deadline
        try:
            async with aclosing(self._drafts(endpoint, question, evidence)) as written:
                while True:
                    # The timeout must not span a `yield`, where it would cancel the reader's own work.
                    async with asyncio.timeout_at(deadline):
                        draft = await anext(written, None)
                    if draft is None:
                        break
                    verdict = checker.judge(draft.text, draft.cite)
                    if isinstance(verdict, Claim):
                        yield verdict
                    elif verdict == "repeated":
                        break  # A model that repeats itself has said all that it has to say.
                    else:
                        answer.dropped[verdict] += 1
        except TimeoutError:
            log.warning("the Brain did not finish within %g s", self.settings.deadline)
            answer.degraded.append("brain_timeout")
        except Upstream as failure:
            log.warning("%s", failure.message)
            answer.degraded.append(failure.code)

    async def _drafts(self, endpoint: Endpoint, question: str, evidence: list[Evidence]) -> AsyncGenerator[Draft]:
        model = await self.models.at(endpoint)
        prompt = await fitted(model, question, evidence, self.settings.max_claims)
        async with aclosing(model.stream(prompt)) as pieces, aclosing(drafts(pieces)) as written:
            async for draft in written:
                yield draft
