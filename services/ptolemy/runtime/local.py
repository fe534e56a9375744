"""Local mode: SQLite, a scan of its vectors, a child process as the Brain, and an owner."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from ptolemy.errors import Refused
from ptolemy.http.caller import bearers, loopback_owner
from ptolemy.runtime.assembly import Runtime, Seams, assemble
from ptolemy.runtime.embedder import vetted_embedder
from ptolemy.runtime.local_brain import local_brain
from ptolemy.settings import Settings
from ptolemy.store.blob_scan import BlobScan
from ptolemy.store.sqlite import open_sqlite


@asynccontextmanager
async def open_local(settings: Settings) -> AsyncIterator[Runtime]:
    subject = settings.owner or "local-owner"
    authenticate = bearers(settings, subject) if settings.token else loopback_owner(subject)
    refuse_qdrant(settings)
    embedder = await vetted_embedder(settings.embedder)
    async with (
        open_sqlite(settings.data) as database,
        local_brain(database, settings) as waker,
        assemble(settings, Seams(database, BlobScan(), waker, authenticate, host=waker), embedder) as runtime,
    ):
        yield runtime


def refuse_qdrant(settings: Settings) -> None:
    if settings.qdrant.url is not None:
        raise Refused("qdrant.url needs PostgreSQL; a data folder keeps its own vectors, so leave it unset")
