"""/api/audit"""

from typing import Annotated

from fastapi import APIRouter, Query

from ptolemy.admission.audit import Audit, AuditPage, AuditQuery
from ptolemy.http.caller import Caller


def router(audit: Audit) -> APIRouter:
    routes = APIRouter(tags=["audit"])

    @routes.get("/api/audit")
    async def events(caller: Caller, query: Annotated[AuditQuery, Query()]) -> AuditPage:
        """Who asked for what and how it ended, newest first. An admin sees the events of its own projects."""
        return await audit.page(caller, query)

    return routes
