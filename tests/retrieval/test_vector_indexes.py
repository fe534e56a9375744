"""Each vector index against an exact scan of the same vectors."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from ptolemy.access import owner
from ptolemy.retrieval.scope import resolve
from ptolemy.store.blob_scan import BlobScan
from ptolemy.store.pgvector import PgVector
from tests.retrieval.embedders import BagOfWords
from tests.support.memory import save_all

TEXTS = [f"colour{n % 7} shape{n % 11} size{n % 13} item{n}" for n in range(160)]


def new_index(runtime):
    return PgVector(graph_from=50) if runtime.settings.database.url else BlobScan()


@pytest.mark.slow
@pytest.mark.parametrize("count", [30, 120], ids=["small", "large enough for a graph"])
async def test_the_nearest_are_right_while_another_server_saves_and_deletes(
    runtime, database, restarted, embedder, project, count
):
    words, index = BagOfWords(embedder), new_index(runtime)
    other = SimpleNamespace(settings=runtime.settings, seams=replace(runtime.seams, vectors=new_index(runtime)))
    writer, held = await restarted(words, on=other), {}

    async def add(texts):
        held.update({note["content"]: note["id"] for note in await save_all(writer, project, texts)})

    async def delete(texts):
        for text in texts:
            (await writer.delete(f"/api/observations/{held.pop(text)}")).raise_for_status()

    async def check():
        vectors = dict(zip(held, await words.embed_passages(list(held)), strict=True))
        for question in (TEXTS[0], TEXTS[3], TEXTS[-1]):
            vector = (await words.embed_question(question)).vector
            exact = {text: float(each.vector @ vector) for text, each in vectors.items()}
            async with database.read(owner("owner", "none")) as tx:
                scope = await resolve(tx, project, words.model)
                near = await index.nearest(tx, scope.audiences, words.model, vector, 5)
                rows = await tx.fetch("SELECT id, passage FROM chunks WHERE id = ANY($1)", [id_ for id_, _ in near])
            text_of, best = {row[0]: row[1] for row in rows}, sorted(exact.values(), reverse=True)[:5]
            assert [similarity for _, similarity in near] == pytest.approx(best, abs=0.005)
            assert [exact[text_of[id_]] for id_, _ in near] == pytest.approx(best, abs=0.005)

    await save_all(writer, f"{project}-neighbour", TEXTS[:60])
    await add(TEXTS[:20])
    await check()
    await add(TEXTS[20:count])
    await check()
    await delete(TEXTS[:2])
    await check()
    await delete(TEXTS[2:4])
    await add(TEXTS[-2:])  # as many as before, but not the same
    await check()

    if runtime.settings.database.url:
        async with database.read(owner("owner", "none")) as tx:
            scope = await resolve(tx, project, words.model)
            in_graph = await tx.fetch("SELECT in_graph FROM vector_index WHERE audience_id = ANY($1)", scope.ids)
        assert {row[0] for row in in_graph} == {count > 50}
