"""Groups of observations on one subject, each with a summary."""

from dataclasses import dataclass

from ptolemy.database import Transaction
from ptolemy.retrieval.results import Summary
from ptolemy.retrieval.scope import Scope


@dataclass(frozen=True, slots=True)
class Community:
    chunk_id: int
    """The passage that stands for it."""
    summary: Summary


class Communities:
    def __init__(self, model: str) -> None:
        self._model = model

    async def of(self, tx: Transaction, scope: Scope) -> list[Community]:
        """Largest first."""
        return []
