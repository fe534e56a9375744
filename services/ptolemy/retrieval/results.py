"""What a search returns."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

Tier = Literal["direct_factual", "semantic_hybrid", "multi_hop_graph", "architectural_global"]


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
    scores: dict[str, float] = Field(description="What each stage gave it.")
    passage: str = Field(exclude=True)


class StageReport(BaseModel):
    name: str
    status: Literal["ok", "skipped", "disabled", "failed"]
    count: int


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
    """From 0 to 1: how likely the project holds something on the question. From similarity and coverage, not rank."""
    idf: dict[str, float]
    """The weight in this project of each of the question's terms, as `retrieval.terms.terms` gives them."""
