"""The real API on both databases, with a model whose replies a test writes."""

import json
from dataclasses import replace

import pytest

from ptolemy.runtime.apps import local_app
from tests.support.scripted_models import ScriptedModels
from tests.support.serving import serving


@pytest.fixture(scope="session")
async def scripted(runtime):
    models = ScriptedModels()
    capture = replace(runtime.capture, models=models)
    async with serving(local_app(replace(runtime, capture=capture))) as connected:
        yield models, capture, connected


@pytest.fixture
def model(scripted):
    scripted[0].__init__()
    return scripted[0]


@pytest.fixture
def capture(scripted, model):
    return scripted[1]


@pytest.fixture
def say(scripted, model, project):
    """Captures a turn. A fact is `(subject, predicate)` for the whole turn, or `(content, subject, predicate)`."""

    async def say(text, *facts, **fields):
        if facts:
            names = ("content", "fact_subject", "fact_predicate")
            listed = [dict(zip(names, (text, *fact)[-3:], strict=True), perspective="factual") for fact in facts]
            model.replies[text] = [json.dumps({"facts": listed})]
        reply = await scripted[2].post("/api/capture", json={"project": project, "content": text, **fields})
        assert reply.status_code == 200, reply.text
        return reply.json()

    return say


@pytest.fixture
def texts(client, project):
    async def texts(status="active", **params):
        reply = await client.get("/api/observations", params={"project": project, "status": status, **params})
        return sorted(each["content"] for each in reply.json()["observations"])

    return texts
