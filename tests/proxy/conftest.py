"""Ptolemy in local mode with the real llama-server, and the official client pointed at it."""

from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import openai
import pytest

from ptolemy.runtime.apps import local_app
from ptolemy.runtime.assembly import Runtime
from ptolemy.settings import Settings
from tests.support.serving import TOKEN, open_runtime, serving


@dataclass
class Served:
    runtime: Runtime
    http: httpx.AsyncClient
    openai: openai.AsyncOpenAI

    async def audit(self, **filters):
        return (await self.http.get("/api/audit", params=filters)).json()["events"]

    def say(self, text="The sea is", **fields):
        fields = {"model": "default", "max_tokens": 4, "temperature": 0} | fields
        return self.openai.chat.completions.create(**{"messages": [{"role": "user", "content": text}]} | fields)


@pytest.fixture(scope="session")
def serve(tmp_path_factory, llama_server, model_file):
    @asynccontextmanager
    async def start(*args, brain=None, **settings):
        brain = {"model": model_file, "binary": str(llama_server), "args": ["--threads", "1", *args]} | (brain or {})
        async with (
            open_runtime(Settings(data=tmp_path_factory.mktemp("v1"), token=TOKEN, brain=brain, **settings)) as runtime,
            serving(local_app(runtime)) as http,
            openai.AsyncOpenAI(base_url=f"{http.base_url}/v1", api_key=TOKEN, max_retries=0) as client,
        ):
            yield Served(runtime, http, client)

    return start


@pytest.fixture(scope="session")
async def served(serve):
    """Four slots share 512 tokens. The test model's own template has no tools, so it is given one that has."""
    template = Path(__file__).with_name("tools.jinja").read_text()
    async with serve("--ctx-size", "512", "--predict", "2", "--chat-template", template) as started:
        yield started


@pytest.fixture
async def direct(served):
    """The same llama-server, without Ptolemy in between."""
    async with served.runtime.seams.waker.lease("default") as endpoint:
        headers = {"Authorization": f"Bearer {endpoint.api_key}", "Connection": "close"}
        async with httpx.AsyncClient(base_url=endpoint.url, headers=headers, timeout=300, trust_env=False) as client:
            yield client
