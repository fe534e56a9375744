"""Settings under `answer`."""

from pydantic import Field

from ptolemy.settings.duration import Seconds
from ptolemy.settings.section import Section


class AnswerSettings(Section):
    k: int = Field(8, ge=1, le=16, description="How many observations are read, for a request that gives no `k`.")
    min_confidence: float = Field(0.2, ge=0, le=1, description="Give up when retrieval is less confident than this.")
    require_brain: bool = Field(False, description="With no Brain, fail with 502 instead of quoting the evidence.")
    max_claims: int = Field(4, ge=1, le=16, description="The most claims that the Brain may make in one answer.")
    agentic: bool = Field(False, description="Let the Brain plan further searches before it answers.")
    deadline: Seconds = Field(30, description="How long an answer may take, not counting the Brain's wake.")
    stream_deadline: Seconds = Field(60, description="The same for a streamed answer.")
