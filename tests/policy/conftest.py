import uuid
from contextlib import asynccontextmanager

import pytest

from ptolemy.runtime.apps import local_app
from ptolemy.settings import Settings
from tests.support.approvers import ANA, add_approver
from tests.support.serving import open_runtime, serving


@pytest.fixture
def answer(runtime, client):
    """Ana answers a request over HTTP."""
    add_approver(runtime.settings)

    async def send(id, verb="approve"):
        return await client.post(f"/api/approvals/{id}/{verb}", headers={"Ptolemy-Approver": ANA})

    return send


@pytest.fixture
def actor():
    return f"actor-{uuid.uuid4().hex}"


@pytest.fixture
def local(tmp_path):
    """Serves local mode without a token, as `ptolemy serve` does. Each call is a restart on the same data."""

    @asynccontextmanager
    async def serve(**brain):
        settings = Settings(data=tmp_path / "data", brain=brain)
        add_approver(settings)
        async with open_runtime(settings) as runtime, serving(local_app(runtime), token=None) as client:
            client.app = local_app(runtime)
            yield client

    return serve
