"""The routes as the official client uses them."""

import asyncio
import json
import math
from typing import Literal

import openai
import pytest
from pydantic import BaseModel

pytestmark = pytest.mark.llama

CITY = {"type": "object", "properties": {"city": {"enum": ["Paris"]}}, "required": ["city"]}
TOOLS = [{"type": "function", "function": {"name": name, "parameters": CITY}} for name in ("weather", "clock")]
CLOCK = {"type": "function", "function": {"name": "clock"}}


async def test_a_reply_is_the_same_streamed_or_not_and_its_real_counts_are_audited(served, direct):
    reply = await served.say()
    chunks = [chunk async for chunk in await served.say(stream=True, stream_options={"include_usage": True})]
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks[:-1]) == reply.choices[0].message.content
    assert (chunks[0].choices[0].delta.role, chunks[-2].choices[0].finish_reason) == ("assistant", "length")
    body = {"messages": [{"role": "user", "content": "The sea is"}], "max_tokens": 4, "temperature": 0}
    own = (await direct.post("/v1/chat/completions", json=body)).json()
    assert reply.choices[0].message.content == own["choices"][0]["message"]["content"]
    assert reply.usage == chunks[-1].usage
    ended, began = await served.audit(request_id=reply.id.removeprefix("chatcmpl-"))
    assert (began["outcome"], ended["outcome"], ended["model"]) == ("authorized", "completed", "brain/default")
    assert (ended["prompt_tokens"], ended["completion_tokens"]) == (own["usage"]["prompt_tokens"], 4)
    assert (ended["action"], ended["tokens_estimated"]) == ("v1.chat", False)


async def test_a_stream_is_plain_data_lines_that_end_with_done(served):
    body = {"model": "default", "messages": [{"role": "user", "content": "Hi"}], "max_tokens": 2, "stream": True}
    *chunks, done = (await served.http.post("/v1/chat/completions", json=body | {"seed": None})).text.split("\n\n")[:-1]
    assert done == "data: [DONE]"
    assert all(json.loads(chunk.removeprefix("data: "))["choices"] for chunk in chunks)


async def test_a_reply_is_parsed_into_the_callers_own_class(served):
    class Place(BaseModel):
        city: Literal["Paris"]

    class Trip(BaseModel):
        to: Place

    messages = [{"role": "user", "content": [{"type": "text", "text": "Where to? Reply in JSON."}]}]
    reply = await served.openai.chat.completions.parse(
        model="default", messages=messages, response_format=Trip, temperature=0
    )
    assert reply.choices[0].message.parsed == Trip(to=Place(city="Paris"))


async def test_a_named_tool_is_called_and_its_result_goes_back(served):
    # The test model was never taught to call a tool, so it is shown how.
    question = {"role": "user", "content": "What time is it in Paris?"}
    shown = {"id": "a", "type": "function", "function": {"name": "clock", "arguments": '{"city": "Paris"}'}}
    messages = [*[question, {"role": "assistant", "tool_calls": [shown]}] * 3, question]
    asked = {"messages": messages, "tools": TOOLS, "tool_choice": CLOCK, "max_tokens": 80}
    [choice] = (await served.say(**asked)).choices
    [call] = choice.message.tool_calls
    assert (choice.finish_reason, call.function.name) == ("tool_calls", "clock")
    assert json.loads(call.function.arguments) == {"city": "Paris"}
    async with served.openai.chat.completions.stream(model="default", temperature=0, **asked) as stream:
        [streamed] = (await stream.get_final_completion()).choices[0].message.tool_calls
    assert (streamed.function.name, streamed.function.arguments) == ("clock", call.function.arguments)
    messages += [choice.message, {"role": "tool", "tool_call_id": call.id, "content": "noon"}]
    assert (await served.say(messages=messages, tools=TOOLS, tool_choice="none")).choices[0].message.content


async def test_log_probabilities_come_in_the_number_asked_for(served):
    tokens = (await served.say(logprobs=True, top_logprobs=2)).choices[0].logprobs.content
    assert [len(token.top_logprobs) for token in tokens] == [2] * 4


async def test_errors_become_the_clients_own(served):
    with pytest.raises(openai.NotFoundError, match="there are: default") as unknown:
        await served.say(model="gpt-4o", stream=True)
    assert unknown.value.code == "model_not_found"
    with pytest.raises(openai.BadRequestError, match="512 tokens") as long:
        await served.say("soup " * 600)
    assert long.value.code == "context_length_exceeded"
    with pytest.raises(openai.BadRequestError, match="check the schemas"):
        await served.say(response_format={"type": "json_schema", "json_schema": {"schema": {"type": "nope"}}})
    with pytest.raises(openai.AuthenticationError):
        await served.openai.with_options(api_key="wrong").models.list()


async def test_embeddings_are_charged_and_a_model_without_tools_says_so(serve):
    args = ("--ctx-size", "256", "--embeddings", "--pooling", "mean", "--batch-size", "32", "--ubatch-size", "32")
    async with serve(*args, quota={"tokens_per_minute": 10}) as served:
        embed = served.openai.embeddings.create
        with pytest.raises(openai.BadRequestError, match="template has no tools"):
            await served.say(tools=TOOLS)
        with pytest.raises(openai.BadRequestError, match="ubatch-size"):
            await embed(model="default", input="soup " * 60)
        one = await embed(model="default", input="a cat", encoding_format="float")
        both = await embed(model="default", input=["a cat", "the tax law of another country " * 3])
        assert math.dist(one.data[0].embedding, both.data[0].embedding) < 0.05
        assert math.dist(one.data[0].embedding, both.data[1].embedding) > 0.1
        assert (await served.audit(outcome="completed"))[0]["prompt_tokens"] == both.usage.prompt_tokens > 10
        with pytest.raises(openai.RateLimitError) as spent:
            await served.say()
        assert int(spent.value.response.headers["retry-after"]) >= 1


async def test_listing_wakes_nothing_and_a_slow_wake_says_when_to_retry(serve):
    async with serve("--ctx-size", "256", brain={"idle_ttl": 0.1, "wake_timeout": 0.001}) as served:
        async with asyncio.timeout(120):
            while (await served.openai.models.retrieve("default")).phase != "Hibernated":  # noqa: ASYNC110
                await asyncio.sleep(0.05)
        assert [model.id async for model in served.openai.models.list()] == ["default"]
        await asyncio.sleep(0.6)
        assert (await served.openai.models.retrieve("default")).phase == "Hibernated"
        with pytest.raises(openai.InternalServerError) as slow:
            await served.say(stream=True)
        assert (slow.value.status_code, slow.value.code) == (503, "brain_waking")
        assert slow.value.response.headers["retry-after"] == "5"


async def test_a_request_wakes_a_hibernated_brain(serve):
    async with serve("--ctx-size", "256", brain={"idle_ttl": 0.1}) as served:
        async with asyncio.timeout(120):
            while (await served.openai.models.retrieve("default")).phase != "Hibernated":  # noqa: ASYNC110
                await asyncio.sleep(0.05)
        assert (await served.say()).usage.completion_tokens == 4
