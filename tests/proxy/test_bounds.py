"""What is refused before any Brain is asked, and how requests share a context."""

import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ptolemy.providers.llama_server import Lanes

ASKED = {"model": "default", "messages": [{"role": "user", "content": "Hi"}]}
IMAGE = [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": "file://cat.png"}}]}]
ELSEWHERE = {"properties": {"a": {"$ref": "other.json"}}}


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        *(({name: 1}, f"{name}: there is no such field") for name in ("id_slot", "n_predict", "n_probs", "lora")),
        *(({name: "x"}, f"{name}: there is no such field") for name in ("grammar", "chat_template", "json_schema")),
        ({"messages": IMAGE}, "only text parts"),
        ({"messages": [{"role": "user"}]}, "needs content"),
        ({"response_format": {"type": "json_schema", "json_schema": {"schema": ELSEWHERE}}}, "$ref must point inside"),
        ({"tools": [{"type": "function", "function": {"name": "a", "parameters": ELSEWHERE}}]}, "$ref must point"),
        ({"tool_choice": "required"}, "not in tools"),
        ({"logprobs": True, "top_logprobs": 5000}, "top_logprobs"),
        ({"n": 2}, "n: "),
        ({"max_tokens": -1}, "max_tokens"),
        ({"chat_template_kwargs": {"messages": []}}, "chat_template_kwargs"),
    ],
)
async def test_a_field_that_is_unknown_or_out_of_bounds_is_refused_by_name(client, fields, cause):
    reply = await client.post("/v1/chat/completions", json=ASKED | fields)
    assert reply.status_code == 400
    assert cause in reply.json()["error"]["message"]


async def test_token_ids_are_not_embedded(client):
    reply = await client.post("/v1/embeddings", json={"model": "default", "input": [[1, 2]]})
    assert "send text" in reply.json()["error"]["message"]


@pytest.mark.parametrize("path", ["/v1/completions", "/v1/slots", "/v1/chat/completions/../../../props", "/tokenize"])
async def test_no_other_path_is_proxied(client, path):
    assert (await client.post(path, json=ASKED)).status_code == 404


async def test_without_a_brain_the_list_is_empty_and_nothing_is_authorized(client):
    assert (await client.get("/v1/models")).json() == {"object": "list", "data": []}
    assert (await client.post("/v1/chat/completions", json=ASKED)).status_code == 404
    events = (await client.get("/api/audit", params={"action": "v1.chat"})).json()["events"]
    assert {(event["outcome"], event["code"]) for event in events} == {("failed", "model_not_found")}


@given(st.integers(256, 20_000), st.integers(1, 8), st.lists(st.integers(1, 20_000), min_size=1, max_size=12))
async def test_requests_of_any_size_all_run_and_never_overflow_the_context(context, slots, sizes):
    lanes, running = Lanes(context, slots), []

    async def run(size):
        room = lanes.room_for(size)
        assert room >= min(size, context)
        async with lanes.take(room):
            running.append(room)
            await asyncio.sleep(0)
            assert sum(running) <= context
            running.remove(room)

    await asyncio.gather(*map(run, sizes))
