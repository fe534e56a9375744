"""An audit event. It has no field that could hold a question, an answer, evidence, an address or a secret."""

import uuid
from datetime import UTC, datetime
from typing import Any, Literal

from pydantic import BaseModel, Field

from ptolemy.access import Principal

Outcome = Literal["authorized", "completed", "failed", "cancelled", "denied", "throttled"]


def new_id() -> str:
    return str(uuid.uuid4())


class Event(BaseModel):
    id: str = Field(default_factory=new_id)
    at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    request_id: str = Field(default_factory=new_id, description="The same in all events of one request.")
    principal_id: str
    principal_type: str
    auth_method: str
    subject_id: str
    action: str
    project: str | None
    outcome: Outcome
    code: str | None = Field(None, description="The error's code, or how a completed request went.")
    model: str | None = Field(None, description="`brain/NAME` or `external/NAME`, if the request could use one.")
    prompt_tokens: int = 0
    completion_tokens: int = 0
    tokens_estimated: bool = Field(False, description="The server gave no count for some reply.")
    duration_ms: int = 0
    occurrences: int = Field(1, description="Like refusals in quick succession share one event.")

    @classmethod
    def of(cls, principal: Principal, action: str, project: str | None, outcome: Outcome, **more: Any) -> "Event":
        return cls(
            principal_id=principal.id,
            principal_type=principal.type,
            auth_method=principal.auth_method,
            subject_id=principal.subject,
            action=action,
            project=project,
            outcome=outcome,
            **more,
        )
