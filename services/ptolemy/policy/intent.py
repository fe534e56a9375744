"""What is about to be done, stated so fully that approving it approves nothing else."""

import hashlib
import json
from collections.abc import Iterator

from pydantic import BaseModel, ConfigDict, Field, JsonValue


class Intent(BaseModel):
    """It is stored and shown to administrators, so it names secrets and never holds one."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    kind: str = Field(description="Such as `brain.launch`.")
    program: str = ""
    argv: tuple[str, ...] = ()
    targets: tuple[str, ...] = Field((), description="The files, branches or other things that it acts on.")
    details: dict[str, JsonValue] = Field({}, description="All else that an approval must be bound to.")

    @property
    def canonical(self) -> str:
        return json.dumps(self.model_dump(), sort_keys=True, separators=(",", ":"))

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.canonical.encode()).hexdigest()

    def texts(self) -> Iterator[str]:
        """Every field, with the command as one line."""
        yield " ".join((self.program, *self.argv))
        yield from self.targets
        yield from _strings(self.details)


def _strings(value: JsonValue) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
