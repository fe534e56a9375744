"""Groups of observations on one subject, each with a summary. No model writes them, so they work without a Brain.

They are computed from the caller's scope alone and cached under its audiences, so a summary is only ever shown to
someone who may see all its sources. An audience's totals change with every save or delete, which outdates the entry.
"""

import asyncio
from collections import OrderedDict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np

from ptolemy.database import Transaction
from ptolemy.retrieval import clustering, sampling
from ptolemy.retrieval.results import Summary
from ptolemy.retrieval.sampling import Edge, Passage
from ptolemy.retrieval.scope import Scope
from ptolemy.retrieval.summaries import Vocabulary, summarise

_SCOPES = 64
_MOST = 40


@dataclass(frozen=True, slots=True)
class Community:
    chunk_id: int
    """The passage that stands for it."""
    summary: Summary


@dataclass(slots=True)
class _Entry:
    scope: Scope
    reading: asyncio.Lock = field(default_factory=asyncio.Lock)
    observations: list[str] = field(default_factory=list)
    edges: int = 0
    """A hash of the edges that it was computed from. They begin and end without a change to any total."""
    result: "asyncio.Future[list[Community]] | None" = None


class Communities:
    def __init__(self, model: str) -> None:
        self._model = model
        self._entries: OrderedDict[tuple[int, ...], _Entry] = OrderedDict()
        self._thread = ThreadPoolExecutor(1, "communities")

    async def of(self, tx: Transaction, scope: Scope) -> list[Community]:
        """Largest first, except that one which resembles an earlier one gives way to a new subject."""
        if not scope.audiences:
            return []
        entry = self._entry(scope)
        async with entry.reading:
            if entry.result is None or entry.edges != hash(await sampling.edges(tx, scope, entry.observations)):
                passages = await sampling.passages(tx, scope, self._model)
                observations = sorted({passage.observation_id for passage in passages})
                edges = await sampling.edges(tx, scope, observations)
                entry.observations, entry.edges = observations, hash(edges)
                entry.result = asyncio.get_running_loop().run_in_executor(self._thread, _find, passages, edges)
            result = entry.result
        return await asyncio.shield(result)  # a caller who hangs up does not take it from the others

    def _entry(self, scope: Scope) -> _Entry:
        key = tuple(scope.ids)
        entry = self._entries.pop(key, None)
        self._entries[key] = entry = entry if entry and entry.scope == scope else _Entry(scope)
        if len(self._entries) > _SCOPES:
            self._entries.popitem(last=False)
        return entry


def _find(passages: list[Passage], edges: tuple[Edge, ...]) -> list[Community]:
    superseded = {edge.target for edge in edges if edge.type == "supersedes"}
    passages = [passage for passage in passages if passage.observation_id not in superseded]
    if not passages:
        return []
    vocabulary, vectors = Vocabulary(passages), clustering.vectors(passages)
    groups = clustering.groups(passages, vectors, edges)
    sizes = np.array([sum({passages[at].observation_id: passages[at].stands_for for at in g}.values()) for g in groups])
    centres = clustering.unit(np.array([vectors[group].sum(axis=0) for group in groups]))

    found, novelty = [], np.ones(len(groups))
    for _ in range(min(_MOST, len(groups))):
        best = int(np.argmax(np.sqrt(sizes) * novelty))
        novelty = np.minimum(novelty, 1 - (centres @ centres[best]).clip(0, 1))
        novelty[best] = -1
        group = groups[best]
        central = [passages[at] for at in group[np.argsort(-vectors[group] @ centres[best], kind="stable")]]
        summary = summarise(central, vocabulary.typical_of(group), round(sizes[best]))
        found.append(Community(central[0].chunk_id, summary))
    return found
