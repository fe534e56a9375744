from pathlib import Path

import httpx
import pytest

from tests.support.real_brain import serving_brain


@pytest.fixture(scope="session")
def serve(tmp_path_factory, llama_server, model_file):
    def start(*args, **settings):
        return serving_brain(tmp_path_factory.mktemp("v1"), llama_server, model_file, *args, **settings)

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
