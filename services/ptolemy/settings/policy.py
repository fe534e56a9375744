"""Settings under `policy`."""

from pathlib import Path

from pydantic import Field

from ptolemy.settings.duration import Seconds
from ptolemy.settings.section import Section


class PolicySettings(Section):
    file: Path | None = Field(None, description="More rules. By default `policy.yaml` in the data folder, if any.")
    approvers: Path | None = Field(None, description="The folder of approvers' tokens; `approvers` in the data folder.")
    approval_ttl: Seconds = Field(3600, le=30 * 86400, description="How long an approval waits for its first use.")
