"""/api/approvals and /api/policy/decisions"""

from typing import Annotated, Literal
from uuid import UUID

from fastapi import APIRouter, Header, Query

from ptolemy.http.caller import Caller
from ptolemy.policy.approvals import Approval
from ptolemy.policy.decisions import Decision
from ptolemy.policy.review import Review

Limit = Annotated[int, Query(ge=1, le=1000)]
Approver = Annotated[
    str | None, Header(alias="Ptolemy-Approver", description="The approver's own token, besides the bearer.")
]


def router(review: Review) -> APIRouter:
    routes = APIRouter(tags=["policy"])

    @routes.get("/api/approvals")
    async def approvals(
        caller: Caller, state: Literal["pending", "all"] = "pending", limit: Limit = 100
    ) -> list[Approval]:
        """Requests for approval, newest first, each with the exact intent that an approval is bound to."""
        return await review.approvals(caller, limit, pending=state == "pending")

    @routes.get("/api/approvals/{id}")
    async def approval(caller: Caller, id: UUID) -> Approval:
        return await review.approval(caller, id)

    @routes.post("/api/approvals/{id}/approve")
    async def approve(caller: Caller, id: UUID, token: Approver = None) -> Approval:
        return await review.answer(caller, token, id, "approved")

    @routes.post("/api/approvals/{id}/reject")
    async def reject(caller: Caller, id: UUID, token: Approver = None) -> Approval:
        """Turn a request down, or withdraw its approval."""
        return await review.answer(caller, token, id, "rejected")

    @routes.get("/api/policy/decisions")
    async def decisions(caller: Caller, limit: Limit = 100) -> list[Decision]:
        """What the guard and the approvers decided, newest first."""
        return await review.decisions(caller, limit)

    return routes
