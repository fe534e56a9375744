"""What a reindex needs in either mode: the store, its vector index and the embedder. It has no caller and no Brain."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from ptolemy.reindex.service import Reindexer
from ptolemy.runtime.embedder import vetted_embedder
from ptolemy.settings import Settings
from ptolemy.store.blob_scan import BlobScan
from ptolemy.store.sqlite import open_sqlite


@asynccontextmanager
async def open_reindexer(settings: Settings, *, local: bool) -> AsyncIterator[Reindexer]:
    embedder = await vetted_embedder(settings.embedder)
    if local:
        async with open_sqlite(settings.data) as folder:
            yield Reindexer(folder, embedder, BlobScan(), settings.reindex)
        return

    from ptolemy.runtime.vectors import open_vectors
    from ptolemy.store.postgres import open_postgres

    async with open_postgres(settings) as database, open_vectors(settings, database) as vectors:
        yield Reindexer(database, embedder, vectors, settings.reindex)
