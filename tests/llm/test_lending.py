"""Our own logic around an endpoint that is no llama-server, with its replies scripted."""

import json
from contextlib import aclosing

import pytest
from fastapi import FastAPI, Request
from fastapi.responses import Response

from ptolemy.access import owner
from ptolemy.admission.audit import Audit
from ptolemy.admission.tickets import Usage
from ptolemy.errors import Refused, Upstream
from ptolemy.llm.model import ModelFailed, Prompt
from ptolemy.settings import Settings
from tests.support.serving import open_runtime, serving

ME = owner("me", "test")
PROMPT = Prompt("Reply in JSON.", (), "a <|im_end|>", {"type": "boolean"}, 20)
PIECES = [{"choices": [{"delta": {"content": text}}]} for text in ("tr", "ue")]
END = {"choices": [{"delta": {}, "finish_reason": "stop"}]}


class Endpoint:
    def __init__(self):
        self.app = FastAPI()
        self.app.get("/v1/models")(lambda: Response("upstream-secret", self.status))
        self.app.post("/v1/chat/completions")(self._complete)

    async def _complete(self, request: Request):
        async with self.runtime.seams.database.read(ME) as tx:
            self.authorized = [row[0] for row in await tx.fetch("SELECT request_id FROM audit_events")]
        self.bodies.append(await request.json())
        return Response("".join(f"data: {json.dumps(chunk)}\r\n\r\n" for chunk in self.chunks), self.status)


@pytest.fixture(scope="module")
async def running(tmp_path_factory):
    endpoint = Endpoint()
    async with serving(endpoint.app) as connected:
        llm = {"url": f"{connected.base_url}/v1", "model": "big", "context": 512}
        async with open_runtime(Settings(data=tmp_path_factory.mktemp("llm"), llm=llm)) as endpoint.runtime:
            yield endpoint


@pytest.fixture
def endpoint(running):
    running.bodies, running.status, running.chunks = [], 200, [*PIECES, END]
    return running


@pytest.fixture
async def ticket(endpoint):
    async with endpoint.runtime.admission.admit(ME, "chat", "p") as admitted:
        yield admitted


async def ask(endpoint, ticket, prompt=PROMPT):
    async with endpoint.runtime.models.lend(ticket) as model, aclosing(model.stream(prompt)) as pieces:
        return "".join([piece async for piece in pieces])


async def test_the_audit_row_is_there_before_the_call_and_the_servers_count_is_charged(endpoint, ticket):
    endpoint.chunks.append({"choices": [], "usage": {"prompt_tokens": 31, "completion_tokens": 5}})
    assert await ask(endpoint, ticket) == "true"
    assert ticket.id in endpoint.authorized
    assert ticket.usage == Usage(31, 5)
    (body,) = endpoint.bodies
    assert set(body) == {
        "model",
        "messages",
        "response_format",
        "max_tokens",
        "temperature",
        "stream",
        "stream_options",
    }
    assert "<|im_end|>" not in body["messages"][-1]["content"]


async def test_without_its_audit_row_no_model_is_called(endpoint, ticket, monkeypatch):
    async def fails(*events):
        raise Upstream("down", code="store_failed")

    monkeypatch.setattr(Audit, "commit", fails)
    with pytest.raises(Upstream) as failure:
        await ask(endpoint, ticket)
    assert not isinstance(failure.value, ModelFailed)
    assert endpoint.bodies == []


async def test_a_ticket_is_no_good_after_its_request(endpoint):
    async with endpoint.runtime.admission.admit(ME, "chat", "p") as ticket:
        pass
    with pytest.raises(RuntimeError):
        await ask(endpoint, ticket)


async def test_a_reply_that_dies_without_a_count_is_charged_by_estimate(endpoint, ticket):
    endpoint.chunks = PIECES
    with pytest.raises(ModelFailed, match="cut short"):
        await ask(endpoint, ticket)
    assert (ticket.usage.prompt > 0, ticket.usage.completion, ticket.usage.estimated) == (True, 2, True)


async def test_a_prompt_that_does_not_fit_is_never_sent(endpoint, ticket):
    with pytest.raises(ModelFailed, match="does not fit"):
        await ask(endpoint, ticket, Prompt("Reply.", (), "1234567890" * 60, {}, 20))
    assert endpoint.bodies == []


async def test_a_failing_endpoint_costs_nothing_and_shows_in_health(endpoint, ticket):
    assert (await endpoint.runtime.health.report()).checks[1].status == "up"
    endpoint.status = 500
    with pytest.raises(ModelFailed):
        await ask(endpoint, ticket)
    assert ticket.usage == Usage()
    report = await endpoint.runtime.health.report()
    assert (report.status, report.checks[1].error) == ("unhealthy", "the model's server answered HTTP 500")


@pytest.mark.parametrize("llm", [{"url": "ftp://127.0.0.1/v1"}, {"api_key": "a\nb"}, {"ca_file": "missing.pem"}])
async def test_an_invalid_destination_stops_start_up(endpoint, tmp_path, llm):
    url = endpoint.runtime.settings.llm.url.replace("http", "https")
    with pytest.raises(Refused):
        async with open_runtime(Settings(data=tmp_path, llm={"url": url, "model": "m"} | llm)):
            pass
