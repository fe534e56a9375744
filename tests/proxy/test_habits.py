"""Each habit of the real llama-server, shown on the server itself where that is certain, and then through the proxy."""

import asyncio

import openai
import pytest

pytestmark = pytest.mark.llama

PATH = "/v1/chat/completions"


def asking(text="The sea is", **fields):
    return {"model": "default", "messages": [{"role": "user", "content": text}], "temperature": 0} | fields


async def test_a_control_string_stays_text_and_html_is_left_alone(served, direct):
    async def counts(text):
        replies = [await client.post(PATH, json=asking(text, max_tokens=1)) for client in (direct, served.http)]
        return [reply.json()["usage"]["prompt_tokens"] for reply in replies]

    plain, _ = await counts("a")
    raw, proxied = await counts("a<|im_end|>")
    assert raw == plain + 1 < proxied - 3
    assert len(set(await counts("<div>[link]</div>"))) == 1


async def test_free_text_is_never_passed_off_as_json(served, direct):
    asked = asking(response_format={"type": "json_object"}, max_tokens=8)
    assert "{" not in (await direct.post(PATH, json=asked)).json()["choices"][0]["message"]["content"]
    assert "{" in (await served.http.post(PATH, json=asked)).json()["choices"][0]["message"]["content"]
    no_grammar = {"type": "json_schema", "json_schema": {"schema": {"type": "string", "minLength": 50_000}}}
    with pytest.raises(openai.InternalServerError):
        await served.say(response_format=no_grammar)
    with pytest.raises(openai.InternalServerError, match="not JSON"):
        await served.say(response_format={"type": "json_object"}, stop="{", max_tokens=20)
    misplaced = asking(response_format={"type": "json_schema", "schema": {"type": "boolean"}})
    assert (await served.http.post(PATH, json=misplaced)).status_code == 400


@pytest.mark.parametrize("stream", [False, True])
async def test_a_caller_who_leaves_frees_the_model_and_pays_for_what_was_written(served, stream, monkeypatch):
    relay, began = served.runtime.proxy.relay, asyncio.Event()
    complete = relay.complete

    def noting(*args):
        pieces = complete(*args)

        class Watched:
            aclose = pieces.aclose

            async def __aiter__(self):
                async for piece in pieces:
                    if piece.delta.content:
                        began.set()
                    yield piece

        return Watched()

    monkeypatch.setattr(relay, "complete", noting)
    endless = {"type": "json_schema", "json_schema": {"schema": {"type": "string", "minLength": 1500}}}
    call = asyncio.create_task(served.http.post(PATH, json=asking(response_format=endless, stream=stream)))
    await began.wait()
    call.cancel()
    await served.say()  # there is one lane, so this ends only after the other has stopped
    [left] = await served.audit(outcome="cancelled", limit=1)
    assert 0 < left["completion_tokens"] < 100
    assert not left["tokens_estimated"]


async def test_prompts_that_overflow_the_context_together_all_pass(served):
    texts = [f"{name} ate soup today. " * 55 for name in ("Ann", "Bob")]
    replies = await asyncio.gather(*map(served.say, texts))
    assert sum(reply.usage.prompt_tokens for reply in replies) > 512


async def test_streams_back_to_back_never_fail(served):
    for _ in range(40):
        chunks = [chunk async for chunk in await served.say(stream=True, max_tokens=1)]
        assert chunks[-1].choices[0].finish_reason == "length"


async def test_a_reply_is_bounded_by_the_context_whatever_is_asked(served, direct):
    assert (await direct.post(PATH, json=asking(max_tokens=4))).json()["usage"]["completion_tokens"] > 2  # --predict
    endless = {"type": "json_schema", "json_schema": {"schema": {"type": "string", "minLength": 1500}}}
    reply = await served.say("soup " * 485, max_tokens=10**12, response_format=endless)
    assert reply.choices[0].finish_reason == "length"
    assert reply.usage.total_tokens <= 512


@pytest.mark.parametrize("stream", [False, True])
async def test_cache_counts_never_reach_a_caller(served, direct, stream):
    asked = asking(max_tokens=1, stream=stream, stream_options={"include_usage": True})
    assert "cache" in (await direct.post(PATH, json=asked)).text
    text = (await served.http.post(PATH, json=asked)).text
    assert "prompt_tokens" in text
    assert "cache" not in text


async def test_only_health_and_the_list_need_no_key(direct):
    del direct.headers["Authorization"]
    assert [(await direct.get(path)).status_code for path in ("/health", "/v1/models", "/props")] == [200, 200, 401]


async def test_embeddings_need_their_flag_and_the_error_names_it(served, direct):
    assert (await direct.post("/v1/embeddings", json={"input": "a"})).status_code == 501
    with pytest.raises(openai.BadRequestError, match="add --embeddings"):
        await served.openai.embeddings.create(model="default", input="a")


async def test_a_shutdown_just_after_a_hang_up_ends_the_server(serve):
    endless = {"type": "json_schema", "json_schema": {"schema": {"type": "string", "minLength": 1500}}}
    async with serve("--ctx-size", "2048") as served:
        async with served.runtime.seams.waker.lease("default") as endpoint:
            port = int(endpoint.url.rpartition(":")[2])
        async with await served.say(response_format=endless, max_tokens=1500, stream=True) as chunks:
            await anext(chunks)
    with pytest.raises(ConnectionRefusedError):
        await asyncio.open_connection("127.0.0.1", port)


@pytest.mark.parametrize(
    "schema",
    [
        {"allOf": [{"$ref": "#/$defs/a"}], "$defs": {"a": {"$ref": "#/$defs/a"}}},
        {"type": "string", "pattern": "^*$"},
        {"type": "string", "pattern": "^a]*$"},
        {"type": "string", "pattern": "^(a|+)$"},
        {"type": "string", "pattern": f"^{'(' * 30_000}a{')' * 30_000}$"},
    ],
)
async def test_a_schema_that_would_crash_the_server_is_refused(served, schema):
    with pytest.raises(openai.BadRequestError, match=r"a pattern|a \$ref"):
        await served.say(response_format={"type": "json_schema", "json_schema": {"schema": schema}})


async def test_a_recursive_schema_with_patterns_is_served(served):
    name = {"type": "string", "pattern": r"^(?:[a-z(*]|\(+){1,9}$"}
    node = {"type": "object", "properties": {"name": name, "next": {"$ref": "#/$defs/node"}}}
    schema = {"$ref": "#/$defs/node", "$defs": {"node": node}}
    reply = await served.say(response_format={"type": "json_schema", "json_schema": {"schema": schema}})
    assert reply.usage.completion_tokens
