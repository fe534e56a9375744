"""Settings under `answer`."""

from pydantic import Field

from ptolemy.settings.duration import Seconds
from ptolemy.settings.section import Section


class AnswerSettings(Section):
    k: int = Field(8, ge=1, le=16, description="How many observations are read, for a request that gives no `k`.")
    min_confidence: float = Field(0.27, ge=0, le=1, description="Give up when retrieval is less confident than this.")
    require_brain: bool = Field(False, description="With no Brain, fail with 502 instead of quoting the evidence.")
    max_claims: int = Field(4, ge=1, le=16, description="The most claims that the Brain may make in one answer.")
    deadline: Seconds = Field(30, description="How long the Brain has to answer, not counting its wake.")
