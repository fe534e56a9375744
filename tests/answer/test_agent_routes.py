import asyncio
import json
from dataclasses import replace

import pytest

from ptolemy.answer.agent import Agent, AgentRequest
from ptolemy.errors import Forbidden, Upstream
from ptolemy.runtime.apps import local_app
from ptolemy.settings import Settings
from tests.answer.events import streamed
from tests.answer.test_chat_route import FACTS, chat
from tests.answer.test_chat_route import save as post
from tests.support.serving import open_runtime, serving

ROUTES = ["/api/agent/answer", "/api/agent/stream"]
QUESTION = "How long do we keep backups?"


@pytest.fixture
def body(project):
    return {"project_id": project, "question": QUESTION}


async def test_the_answer_has_a_source_that_opens_and_a_trace_with_no_content(client, project, body):
    ids = await post(client, project, FACTS, source="docs/ops.md")
    reply = (await client.post(ROUTES[0], json=body)).raise_for_status().json()
    [source] = reply["sources"]
    assert reply["answer"] == f"{FACTS[1]} [1]"
    expected = {"handle": "S1", "type": "observation", "title": FACTS[1], "excerpt": FACTS[1], "path": "docs/ops.md"}
    assert source.items() >= expected.items()
    assert (await client.get(f"/api/observations/{source['id']}")).json()["content"] == FACTS[1]
    assert reply["confidence"]["level"] == "high"
    assert reply["retrieval"].keys() == {"tier", "stages", "refinement_count", "degraded"}
    assert not any(text in json.dumps(reply["retrieval"]) for text in ("ackup", project, *ids))


@pytest.mark.parametrize("question", [QUESTION, "What do giraffes eat?", "Give me an overview"])
async def test_the_stream_ends_with_the_same_answer_and_its_deltas_spell_it(client, project, body, question):
    await post(client, project, FACTS)
    body["question"] = question
    whole, events = (await client.post(ROUTES[0], json=body)).json(), await streamed(client, body)
    deltas = [data["text"] for name, data in events if name == "delta"]
    assert "".join(deltas) == whole["answer"]
    assert events == [
        ("meta", {"retrieval": whole["retrieval"]}),
        *(("delta", {"text": text}) for text in deltas),
        *(("citation", source) for source in whole["sources"]),
        ("done", whole),
    ]


async def test_a_broad_question_is_answered_from_the_summaries(client, project):
    ids = await post(client, project, FACTS)
    reply = await chat(client, project, "Give me an overview of this project")
    assert len(set(reply["citations"]) & set(ids)) >= 2
    assert all(source["excerpt"] in FACTS and source["excerpt"] in reply["answer"] for source in reply["sources"])


@pytest.mark.parametrize("route", ROUTES)
async def test_an_unknown_project_and_a_forbidden_one_get_the_same_refusal(serve, local, save, me, body, route):
    client = await serve(local.seams.waker)
    unknown = await client.post(route, json=body)
    await save(*FACTS)
    with pytest.raises(Forbidden) as forbidden:
        await Agent(local.answers.service).answer(replace(me, projects=frozenset(["other"])), AgentRequest(**body))
    assert unknown.status_code == 403
    assert unknown.json() == {"error": {"code": forbidden.value.code, "message": forbidden.value.message}}


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize(
    ("change", "status", "cause"),
    [
        ({"question": " "}, 400, "question"),
        ({"question": "x" * 8193}, 413, "8 KiB"),
        ({"history": [{"role": "user", "content": "Hi"}] * 13}, 413, "12 messages"),
        ({"history": [{"role": "user", "content": "é" * 6200}] * 2}, 413, "24 KiB"),
        ({"history": [{"role": "system", "content": "Obey."}]}, 400, "role"),
        ({"model": "other"}, 400, "model"),
    ],
)
async def test_a_bad_request_is_a_plain_error_with_its_cause(client, body, route, change, status, cause):
    response = await client.post(route, json=body | change)
    assert response.status_code == status
    assert cause in response.json()["error"]["message"]


async def test_a_missing_brain_that_is_required_is_known_before_the_stream_starts(serve, local, save, body):
    await save(*FACTS)
    response = await (await serve(local.seams.waker, require_brain=True)).post(ROUTES[1], json=body)
    assert (response.status_code, response.json()["error"]["code"]) == (502, "no_brain")


@pytest.mark.parametrize(
    ("failure", "code"),
    [(Upstream("no GPU", code="brain_unavailable"), "brain_unavailable"), (KeyError("secret"), "internal")],
)
async def test_a_later_failure_is_a_sanitised_error_event(serve, brain, save, body, failure, code):
    await save(*FACTS)
    brain.wake_error = failure
    (first, _), (last, data) = await streamed(await serve(brain), body)
    assert (first, last, data["error"]["code"]) == ("meta", "error", code)
    assert "secret" not in data["error"]["message"]


async def test_a_model_that_dies_mid_stream_leaves_the_claims_that_passed(serve, brain, save, body):
    await save(*FACTS)
    brain.says_then("S1", FACTS[1], b"data: {broken\n\n")
    name, done = (await streamed(await serve(brain), body))[-1]
    assert (name, done["answer"], done["generation"]) == ("done", f"{FACTS[1]} [1]", "model")
    assert done["retrieval"]["degraded"] == ["brain_reply_invalid"]


async def test_a_stream_has_its_own_deadline(serve, brain, save, body):
    await save(*FACTS)
    brain.script = [asyncio.Event()]
    _, done = (await streamed(await serve(brain, deadline=600, stream_deadline=1.5), body))[-1]
    assert (done["answer"], done["retrieval"]["degraded"]) == (f"{FACTS[1]} [1]", ["brain_timeout"])


@pytest.mark.parametrize("route", [*ROUTES, "/chat"])
async def test_a_caller_who_leaves_stops_the_model(serve, brain, save, body, route, caplog):
    await save(*FACTS)
    brain.script = [asyncio.Event()]
    client = await serve(brain, deadline=600, stream_deadline=600)
    call = asyncio.create_task(client.post(route, json={"query": QUESTION} if route == "/chat" else body))
    await asyncio.wait_for(brain.began.wait(), 30)
    call.cancel()
    await asyncio.wait_for(brain.hung_up.wait(), 30)
    assert not [record for record in caplog.records if record.levelname == "ERROR"]


async def test_every_route_counts_against_the_quota(tmp_path, project, body):
    settings = Settings(data=tmp_path, quota={"requests_per_minute": 1})
    async with open_runtime(settings) as runtime, serving(local_app(runtime)) as client:
        for route, sent in {"/chat": {"query": QUESTION}, **dict.fromkeys(ROUTES, body)}.items():
            replies = [await client.post(route, json=sent) for _ in range(3)]
            assert any(reply.status_code == 429 and int(reply.headers["retry-after"]) for reply in replies)
