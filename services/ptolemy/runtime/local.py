"""Local mode: SQLite, a scan of its vectors, a child process as the Brain, and one owner."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from ptolemy.http.caller import loopback_owner, static_bearer
from ptolemy.runtime.assembly import Runtime, Seams, assemble
from ptolemy.runtime.embedder import load_embedder
from ptolemy.runtime.local_brain import local_brain
from ptolemy.settings import Settings
from ptolemy.store.blob_scan import BlobScan
from ptolemy.store.sqlite import open_sqlite


@asynccontextmanager
async def open_local(settings: Settings) -> AsyncIterator[Runtime]:
    subject = settings.owner or "local-owner"
    authenticate = static_bearer(settings.token, subject) if settings.token else loopback_owner(subject)
    async with (
        open_sqlite(settings.data.expanduser()) as database,
        local_brain(database, settings) as waker,
        assemble(
            settings, Seams(database, BlobScan(), waker, authenticate, host=waker), load_embedder(settings.embedder)
        ) as runtime,
    ):
        yield runtime
