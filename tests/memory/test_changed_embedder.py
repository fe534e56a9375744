"""A save must outlive whatever happens to the embedder."""

from dataclasses import replace

from ptolemy.runtime.apps import local_app
from ptolemy.runtime.assembly import assemble
from tests.support.memory import save, search
from tests.support.serving import serving


class Halved:
    """The real embedder under another name, at half its size."""

    def __init__(self, real):
        self._real = real
        self.model, self.dimensions = "halved", real.dimensions // 2

    def __getattr__(self, name):
        return getattr(self._real, name)

    def _cut(self, embedding):
        return replace(
            embedding, vector=embedding.vector[: self.dimensions], tokens=embedding.tokens[:, : self.dimensions]
        )

    async def embed_passages(self, texts):
        return [self._cut(embedding) for embedding in await self._real.embed_passages(texts)]

    async def embed_question(self, text):
        return self._cut(await self._real.embed_question(text))


async def test_after_a_change_to_another_size_saves_are_kept_and_found_by_their_words(client, runtime, project):
    old = await save(client, project, "The walrus sleeps")
    embedder = Halved(runtime.search._tools.embedder)
    async with assemble(runtime.settings, runtime.seams, embedder) as changed, serving(local_app(changed)) as after:
        new = await save(after, project, "The walrus wakes")
        reply = await search(after, project, "walrus")
    assert {hit["id"] for hit in reply["results"]} == {old["id"], new["id"]}
    assert "dense_unavailable" in reply["retrieval"]["degraded"]
