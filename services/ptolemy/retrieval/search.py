"""The search: lexical and dense candidates, scored exactly and blended."""

import asyncio

import numpy as np

from ptolemy.access import Principal
from ptolemy.database import Database
from ptolemy.retrieval import lexical, postings
from ptolemy.retrieval.embedding import Embedder
from ptolemy.retrieval.results import Hit, Retrieval, StageReport, Trace
from ptolemy.retrieval.scope import resolve
from ptolemy.retrieval.snippets import snippet
from ptolemy.retrieval.terms import terms
from ptolemy.retrieval.vectors import VectorIndex
from ptolemy.settings.memory import RetrievalSettings

_POOL = """
    SELECT c.postings, c.passage, e.vector, o.id, o.title, o.type, o.author, o.session_id, o.source, o.created_at
    FROM chunks c JOIN observations o ON o.id = c.observation_id
    LEFT JOIN embeddings e ON e.chunk_id = c.id AND e.model = $3 WHERE c.id = ANY($1) AND c.audience_id = ANY($2)
"""


class Search:
    def __init__(self, database: Database, embedder: Embedder, vectors: VectorIndex, settings: RetrievalSettings):
        self._database = database
        self._embedder = embedder
        self._vectors = vectors
        self._settings = settings

    async def find(self, principal: Principal, project: str, question: str, limit: int) -> Retrieval:
        words = {term: postings.key(term) for term in terms(question)}
        model, pool = self._embedder.model, max(30, 2 * limit)
        async with self._database.read(principal.within(project)) as tx:
            scope = await resolve(tx, project, model)
            matches, embedding = await asyncio.gather(
                lexical.match(tx, scope, list(words.values())), self._embedder.embed_question(question)
            )
            by_words = matches.ranked[:pool].tolist() if self._settings.lexical else []
            dense = self._settings.dense and scope.embedded
            near = await self._vectors.nearest(tx, scope.audiences, model, embedding.vector, pool) if dense else []
            rows = await tx.fetch(_POOL, [*by_words, *(id_ for id_, _ in near)], scope.ids, model)
        bm25, cosine, coverage = np.zeros((3, len(rows)))
        for at, row in enumerate(rows):
            own = postings.unpack(row["postings"])
            weights = np.array([matches.idf.get(term, 0) for term in own["term"].tolist()])
            bm25[at] = weights @ postings.saturation(own["count"], own["count"].sum() / scope.mean_length)
            coverage[at] = weights.sum() / (sum(matches.idf.values()) or 1)
            cosine[at] = np.frombuffer(row["vector"], "<f2") @ embedding.vector if dense else 0
        score = (
            np.mean([(arm - arm.min(initial=1e9)) / (np.ptp(arm) or 1) for arm in (bm25, cosine)], 0) if rows else bm25
        )
        idf = {term: matches.idf[key] for term, key in words.items()}
        hits: dict[str, Hit] = {}
        for at in np.argsort(-score):
            row = rows[at]
            if row["id"] not in hits and len(hits) < limit:
                hits[row["id"]] = Hit(
                    **{name: row[name] for name in row.keys() if name in Hit.model_fields},  # noqa: SIM118
                    project=project,
                    snippet=snippet(row["passage"], idf),
                    score=score[at],
                    scores={"lexical": bm25[at], "dense": cosine[at]},
                )
        stages = [
            StageReport(name="lexical", status="ok" if self._settings.lexical else "disabled", count=len(by_words)),
            StageReport(name="dense", status="ok" if dense else "disabled", count=len(near)),
        ]
        trace = Trace(tier="semantic_hybrid", stages=stages, degraded=[] if scope.embedded else ["dense_unavailable"])
        confidence = float(np.clip((coverage + cosine) / 2, 0, 1).max(initial=0))
        return Retrieval(list(hits.values()), trace, confidence, idf)
