"""Settings under `capture`."""

from pydantic import Field

from ptolemy.settings.duration import Seconds
from ptolemy.settings.section import Section


class CaptureSettings(Section):
    deadline: Seconds = Field(60, description="How long the Brain has for one turn, not counting its wake.")
    decay_after: Seconds = Field(90 * 86400, description="How long what was captured lies idle before decay takes it.")
