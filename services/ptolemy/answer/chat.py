"""The `/chat` form of an answer, which the route and the command line share."""

import textwrap
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from ptolemy.access import Principal
from ptolemy.answer.check.verdict import Dropped
from ptolemy.answer.service import Answer, AnswerService, Generation
from ptolemy.text import Name, Question

SNIPPET_CHARS = 120


class ChatRequest(BaseModel):
    # A misspelt `project_id` must not quietly ask another project.
    model_config = ConfigDict(extra="forbid")

    query: Question
    k: int | None = Field(None, ge=1, le=100, description="How many observations to retrieve; at most 16 are read.")
    subject_id: Name | None = Field(None, description="Whose personal notes may be read; by default the caller's.")
    project_id: Name | None = None
    trace: bool = False


class Source(BaseModel):
    handle: str
    type: Literal["observation"] = "observation"
    id: str
    title: str | None
    excerpt: str = Field(description="The words that the answer rests on.")
    source: str | None
    author: str | None
    created_at: datetime


class Retrieved(BaseModel):
    id: str
    score: float
    snippet: str


class Step(BaseModel):
    index: int
    action: Literal["retrieve", "answer", "give_up"]
    query: str | None = None
    reason: str | None = None
    retrieved: list[Retrieved] | None = None
    grounding_ok: bool | None = Field(None, description="False when the check dropped a claim as ungrounded.")
    dropped: dict[Dropped, int] | None = None


class ChatReply(BaseModel):
    answer: str = Field(description="`[n]` in it points to the nth citation.")
    citations: list[str]
    sources: list[Source]
    gave_up: bool
    generation: Generation
    degraded: list[str] = Field(description="What failed on the way, as codes.")
    mode: Literal["agentic", "legacy"] | None = None
    steps: list[Step] | None = None


@dataclass(frozen=True, slots=True)
class Answers:
    service: AnswerService
    default_project: str

    async def chat(self, principal: Principal, request: ChatRequest) -> ChatReply:
        project = request.project_id or self.default_project
        answer = await self.service.answer(principal.acting_for(request.subject_id), project, request.query, request.k)
        sources = _sources(answer)
        reply = ChatReply(
            answer=answer.text,
            citations=[source.id for source in sources],
            sources=sources,
            gave_up=answer.gave_up,
            generation=answer.generation,
            degraded=answer.degraded,
        )
        if request.trace:
            reply.mode, reply.steps = "legacy", _steps(request.query, answer)
        return reply


def _sources(answer: Answer) -> list[Source]:
    return [
        Source(
            handle=item.handle,
            id=item.hit.id,
            title=item.hit.title,
            excerpt=" ".join(dict.fromkeys(claim.excerpt for claim in answer.claims if claim.evidence is item)),
            source=item.hit.source,
            author=item.hit.author,
            created_at=item.hit.created_at,
        )
        for item in answer.cited
    ]


def _steps(query: str, answer: Answer) -> list[Step]:
    retrieved = [
        Retrieved(id=hit.id, score=hit.score, snippet="".join(textwrap.wrap(hit.snippet, SNIPPET_CHARS)[:1]))
        for hit in answer.retrieval.hits
    ]
    first = Step(index=0, action="retrieve", query=query, retrieved=retrieved)
    if answer.gave_up:
        reason = "what was found is too far from the question" if retrieved else "nothing was found"
        return [first, Step(index=1, action="give_up", reason=reason)]
    reason = "the Brain's claims passed the check" if answer.generation == "model" else "quoted from the evidence"
    grounded = not (answer.dropped["unknown_handle"] or answer.dropped["unsupported"])
    last = Step(index=1, action="answer", reason=reason, grounding_ok=grounded, dropped=dict(answer.dropped))
    return [first, last]
