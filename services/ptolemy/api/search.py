"""/api/search"""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from ptolemy.http.caller import Caller
from ptolemy.memory.listing import Selection
from ptolemy.retrieval.filters import Filters
from ptolemy.retrieval.results import Hit, Summary, SymbolHit, Trace
from ptolemy.retrieval.search import Search
from ptolemy.text import Name, Question


class SearchQuery(Selection):
    q: Question
    project: Name | None = None
    subject_id: Name | None = None
    limit: int = Field(10, ge=1, le=100)


class SearchReply(BaseModel):
    results: list[Hit]
    symbols: list[SymbolHit] = Field(description="From the project's code index, best first.")
    summaries: list[Summary] = Field(description="For a question about the project as a whole.")
    confidence: float
    retrieval: Trace


def router(search: Search, default_project: str) -> APIRouter:
    routes = APIRouter(tags=["search"])

    @routes.get("/api/search")
    async def find(caller: Caller, query: Annotated[SearchQuery, Query()]) -> SearchReply:
        """The best observations of one project, best first."""
        principal = caller.acting_for(query.subject_id)
        filters = Filters(**query.model_dump(include=set(Selection.model_fields)))
        found = await search.find(principal, query.project or default_project, query.q, query.limit, filters=filters)
        return SearchReply(
            results=found.hits,
            symbols=found.symbols,
            summaries=found.summaries,
            confidence=found.overall_confidence,
            retrieval=found.trace,
        )

    return routes
