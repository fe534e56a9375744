from contextlib import AsyncExitStack

import pytest

from ptolemy.runtime.apps import local_app
from ptolemy.runtime.assembly import assemble
from ptolemy.runtime.embedder import load_embedder
from ptolemy.settings.memory import RetrievalSettings
from tests.support.serving import serving


@pytest.fixture(scope="session")
def embedder(runtime):
    return load_embedder(runtime.settings.embedder)


@pytest.fixture
async def restarted(runtime, embedder):
    """Opens a client of another server on the same database, with another embedder or with stages switched off."""
    async with AsyncExitStack() as stack:

        async def restart(embedder=embedder, on=runtime, **switches):
            settings = on.settings.model_copy(update={"retrieval": RetrievalSettings(**switches)})
            other = await stack.enter_async_context(assemble(settings, on.seams, embedder))
            return await stack.enter_async_context(serving(local_app(other)))

        yield restart
