import httpx
import pytest

from ptolemy.http.app import make_app
from ptolemy.http.caller import loopback_owner
from ptolemy.http.gate import MAX_BODY
from tests.support.memory import listed
from tests.support.serving import serving

JSON = {"Content-Type": "application/json"}


@pytest.mark.parametrize("authorization", ["", "Bearer", "Bearer wrong", "Basic test-token", "Bearer tëst".encode()])
async def test_every_route_but_the_probes_needs_the_bearer(client, authorization):
    paths = (await client.get("/openapi.json")).json()["paths"]
    assert "/chat" in paths
    for path, methods in paths.items():
        for method in methods:
            reply = await client.request(method, path, content="{", headers={"Authorization": authorization})
            assert (reply.status_code == 401) == (path != "/health"), path


@pytest.mark.parametrize(
    ("body", "status", "says"),
    [
        (b'{"project": "p", ', 400, "not valid JSON"),
        (b'{"project": "caf\xe9"}', 400, "UTF-8"),
        (b"[" * 100_000, 400, "JSON"),
        (b"[]", 400, "JSON object"),
        (b'{"project": "p"}', 400, "content: Field required"),
        (b'{"project": "p", "content": "x", "classification": "secret"}', 400, "classification"),
        (b'{"project": "p", "content": "x", "tenant_id": "other"}', 400, "tenant_id: there is no such field"),
        (b'{"project": "p", "content": "x", "confidence": NaN}', 400, "confidence"),
        (b'{"project": "p", "content": "x", "title": "%s"}' % (b"t" * 513), 400, "512"),
        (b'{"project": "p", "content": "%s"}' % (b"x" * (2**20 + 1)), 413, "1,024 KiB"),
    ],
    ids=range(10),
)
async def test_a_bad_body_gets_its_cause(client, body, status, says):
    reply = await client.post("/api/observations", content=body, headers=JSON)
    assert reply.status_code == status
    assert says in reply.json()["error"]["message"]
    assert await listed(client, "p") == []


async def test_an_oversized_body_is_refused_whether_or_not_it_declares_its_length(client):
    async def chunks():
        for _ in range(17):
            yield b" " * 2**20

    for content in (b" " * (MAX_BODY + 1), chunks()):
        reply = await client.post("/api/observations/batch", content=content, headers=JSON)
        assert (reply.status_code, reply.json()["error"]["code"]) == (413, "too_large")


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/api/search?q=%20", 400),
        ("/api/search?q=x&project_id=p", 400),
        ("/api/search?q=x&limit=0", 400),
        ("/api/observations/7", 400),
        ("/nowhere", 404),
        ("/api/observations?cursor=%C3%A9", 400),
        ("/chat", 405),
    ],
)
async def test_a_bad_url_gets_the_same_shape_of_error(client, path, status):
    reply = await client.get(path)
    assert reply.status_code == status
    assert reply.json()["error"].keys() == {"code", "message"}


async def test_an_unknown_query_parameter_is_refused_with_those_that_the_document_gives(client):
    for path, operations in (await client.get("/openapi.json")).json()["paths"].items():
        for method, operation in operations.items() if path.startswith(("/api/", "/brain/")) else ():
            known = sorted(each["name"] for each in operation.get("parameters", ()) if each["in"] == "query")
            reply = await client.request(method, path, params={"projet": "x"})
            assert reply.status_code == 400 and "400" in operation["responses"], path
            says = f"there is no query parameter `projet`; this route takes {', '.join(known) or 'none'}"
            assert reply.json()["error"]["message"] == says


@pytest.mark.parametrize("path", ["/", "/assets/js/main.js", "/livez", "/mcp/health", "/v1/models"])
async def test_other_peoples_clients_may_add_a_query_parameter(client, path):
    assert (await client.get(path, params={"api-version": "1"})).status_code == 200


@pytest.mark.parametrize(
    ("headers", "allowed"),
    [
        ({}, True),
        ({"Host": "localhost:8090", "Origin": "http://localhost:8090"}, True),
        ({"Host": "[::1]:8090"}, True),
        ({"Host": "rebound.example:8090"}, False),
        ({"Origin": "https://site.example"}, False),
        ({"Origin": "null"}, False),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "no-cors"}, False),
    ],
)
async def test_without_a_token_only_the_owners_own_programs_get_in(headers, allowed):
    app = make_app([], loopback_owner("me"), lambda: True)
    async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://127.0.0.1") as client:
        assert (await client.get("/nowhere", headers=headers)).status_code == (404 if allowed else 403)


async def test_a_service_is_alive_before_it_is_ready():
    async with serving(make_app([], loopback_owner("me"), lambda: False)) as client:
        assert [(await client.get(path)).status_code for path in ("/livez", "/readyz", "/metrics")] == [200, 503, 200]
