"""What a search returns."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Literal, get_args

from pydantic import BaseModel, Field

from ptolemy.retrieval.terms import terms

Tier = Literal["direct_factual", "semantic_hybrid", "multi_hop_graph", "architectural_global"]
Stage = Literal["lexical", "dense", "rrf_maxsim", "cues", "session", "graph_ppr", "community_summary", "crag"]
STAGES: tuple[Stage, ...] = get_args(Stage)


class Hit(BaseModel):
    """One observation, with the passage of it that matched best."""

    id: str
    score: float
    title: str | None
    snippet: str
    project: str
    type: str
    author: str | None
    session_id: str | None
    source: str | None
    created_at: datetime
    scores: dict[str, float] = Field(description="What each stage added to the score.")
    passage: str = Field(exclude=True)

    @cached_property
    def own_terms(self) -> frozenset[str]:
        """Of its title and its passage."""
        return frozenset(terms(f"{self.title or ''} {self.passage}"))

    @cached_property
    def all_terms(self) -> frozenset[str]:
        """Its own, and its author's name."""
        return self.own_terms.union(terms(self.author or ""))


class Summary(BaseModel):
    """A community of related observations, described in their own words."""

    label: str
    text: str
    size: int
    sources: list[str] = Field(description="The observations that the text quotes.")


class StageReport(BaseModel):
    name: Stage
    status: Literal["ok", "skipped", "disabled", "failed"]
    count: int = 0


class Trace(BaseModel):
    """How the search ran. It never holds the question or any stored text."""

    tier: Tier
    stages: list[StageReport]
    refinement_count: int = 0
    degraded: list[str] = []


@dataclass(frozen=True, slots=True)
class Retrieval:
    hits: list[Hit]
    trace: Trace
    confidence: float
    """From 0 to 1: how likely the first hits hold the answer. From similarity and coverage, not rank."""
    question: str
    """As it was searched, which is respelt after a refinement."""
    idf: dict[str, float]
    """The weight in this project of each of the question's terms, as `retrieval.terms.terms` gives them."""
    summaries: list[Summary] = field(default_factory=list)
