"""Looks names up in the inverted index: which chunks bear one as their title, and which only mention it."""

from collections.abc import Collection
from dataclasses import dataclass, field

from ptolemy.database import Transaction
from ptolemy.retrieval.lexical import HEADS
from ptolemy.retrieval.postings import FULL_WEIGHT
from ptolemy.retrieval.scope import Scope

COMMON = 20
"""A name in more chunks than this links nothing, and only its titles are read."""
_LOOK_UP = HEADS.format(also=f"AND weight >= CASE WHEN t.chunk_count > {COMMON} THEN {FULL_WEIGHT} ELSE 0 END")


@dataclass(slots=True)
class Entity:
    frequency: int = 0
    titled: list[int] = field(default_factory=list)
    mentions: list[int] = field(default_factory=list)


async def look_up(tx: Transaction, scope: Scope, keys: Collection[int]) -> dict[int, Entity]:
    found: dict[int, Entity] = {}
    for row in await tx.fetch(_LOOK_UP, scope.ids, list(keys), COMMON) if keys else ():
        entity, first = found.setdefault(row[0], Entity()), row[1] << 32
        entity.frequency += row[2]
        for entry in map(int, (row[3] or "").split()):
            (entity.titled if entry & 255 == FULL_WEIGHT else entity.mentions).append(first + (entry >> 8))
    return found
