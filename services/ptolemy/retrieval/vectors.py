"""The vector index port. The `embeddings` table is the truth; an index only proposes chunk ids."""

from collections.abc import Sequence
from typing import Protocol

from ptolemy.database import Transaction
from ptolemy.retrieval.embedding import Floats
from ptolemy.retrieval.scope import Audience


class VectorIndex(Protocol):
    async def add(
        self, tx: Transaction, audience: Audience, model: str, ids: Sequence[int], vectors: Sequence[Floats]
    ) -> None: ...

    async def nearest(
        self, tx: Transaction, audiences: Sequence[Audience], model: str, vector: Floats, limit: int
    ) -> list[tuple[int, float]]:
        """Chunk ids with their cosine similarity, best first."""
