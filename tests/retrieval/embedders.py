"""Embedders that stand in for the real one: a cheap one for thousands of rows, and wrappers that break or resize it."""

import zlib
from functools import cache

import numpy as np

from ptolemy.errors import Upstream
from ptolemy.retrieval.embedding import Embedding


class Embedder:
    async def embed_passages(self, texts):
        return [await self.embed_question(text) for text in texts]


class BagOfWords(Embedder):
    """Under the real one's name and size, so that the database's vector index serves it."""

    def __init__(self, real):
        self.model, self.dimensions = real.model, real.dimensions

    async def embed_question(self, text):
        vector = sum(_direction(zlib.crc32(word.encode()) % 4096, self.dimensions) for word in text.lower().split())
        return Embedding(vector / np.linalg.norm(vector), np.empty((0, self.dimensions), np.float32), [])


@cache
def _direction(seed, dimensions):
    return np.random.default_rng(seed).standard_normal(dimensions, np.float32)


class Smaller(Embedder):
    def __init__(self, real):
        self._real, self.model, self.dimensions = real, "smaller", 128

    async def embed_question(self, text):
        full = await self._real.embed_question(text)
        vector = full.vector[: self.dimensions]
        return Embedding(vector / np.linalg.norm(vector), full.tokens[:, : self.dimensions], full.words)


class Unreachable(Embedder):
    def __init__(self, real):
        self.model, self.dimensions = real.model, real.dimensions

    async def embed_question(self, text):
        raise Upstream("the embedder is down")


class Recording(Embedder):
    def __init__(self, real):
        self._real, self.model, self.dimensions, self.texts = real, real.model, real.dimensions, []

    async def embed_question(self, text):
        self.texts.append(text)
        return await self._real.embed_question(text)
