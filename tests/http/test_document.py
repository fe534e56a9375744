"""Whatever is sent, the reply is one that the OpenAPI document describes, and never an internal error.

PTOLEMY_TEST_EXAMPLES sets how many requests are made up for each route. Half its square is how many get an odd value.
"""

import json
import os
import random
import re
from functools import cache
from unittest import SkipTest
from urllib.parse import quote

import hypothesis
import pytest
from schemathesis import GenerationMode

from tests.http.site import Site
from tests.isolation.routes import HELLO, ROUTES
from tests.isolation.tools import ROUTES_AND_TOOLS, as_route
from tests.support.real_brain import serving_brain

EXAMPLES = int(os.getenv("PTOLEMY_TEST_EXAMPLES", "3"))
TEXTS = ["", " ", "a\x00b", "\ud800", "%_\\'\"*(", "../x", "é" * 255, "𝔘" * 256, "x" * 3000, "9" * 30, "nan", "-1"]
TIMES = ["0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "0002-01-01", "P999999999D", "P900000D"]
OTHERS = [None, True, 0, -1, 2**31, 2**63, 10**400, 1e308, 1e11, 1e-320, float("nan"), float("inf"), [], {}]
NESTED = [[None], ["\x00", "\ud800"], {"\x00": "\x00"}, {"\ud800": "\ud800"}, json.loads("[" * 300 + "]" * 300)]
ODD = [*TEXTS, *TIMES, *OTHERS, *NESTED]
KNOWN = {"project_id": "project", "subject_id": "subject", "session_id": "session", "name": "worker"}
KNOWN |= {"observation_id": "note", "source_id": "note", "target_id": "other"}
KNOWN |= {"observations": "note", "neighbours": "note", "edges": "edge", "sessions": "session", "approvals": "approval"}
PARSE_ERROR = -32700
_drawn = {}


def drawn(operation):
    """Requests that fit the document, and half as many that just do not. Both stores get the same."""
    if operation.label not in _drawn:
        cases = _drawn[operation.label] = []
        for mode, count in ((GenerationMode.POSITIVE, EXAMPLES), (GenerationMode.NEGATIVE, EXAMPLES // 2)):

            @hypothesis.settings(max_examples=count, phases=["generate"])
            @hypothesis.given(operation.as_strategy(mode))
            def keep(case):
                cases.append(case)

            try:
                keep()
            except (hypothesis.errors.Unsatisfiable, SkipTest):
                assert mode == GenerationMode.NEGATIVE  # it takes nothing that could be wrong
    return _drawn[operation.label]


def grounded(value, known, rng, key=None):
    """Most made-up ids and names give way to some that exist, or nothing would get past the first look-up."""
    if isinstance(value, dict):
        return {key: grounded(item, known, rng, key) for key, item in value.items()}
    if isinstance(value, list):
        return [grounded(item, known, rng) for item in value]
    return known[key] if isinstance(value, str) and key in known and rng.random() < 0.85 else value


async def made_up_faults(site, wanted, **more):
    rng, faults, statuses = random.Random(0), {}, set()
    known = site.names | {field: site.names.get(name, "x") for field, name in KNOWN.items()}
    known |= {"namespace": "team", "repository": "shop", "symbol": "main"} | more
    operations = [each.ok() for each in site.schema.get_all_operations() if wanted(each.ok().path)]
    order = {label: place for place, label in enumerate(ROUTES)}
    for operation in sorted(operations, key=lambda each: order.get(each.label, 0)):
        here = known | {"id": known.get(operation.path.split("/{id}")[0].rpartition("/")[2], "unknown")}
        for case in drawn(operation):
            body = case.body if isinstance(case.body, dict | list | str | int | float) else None
            parts = {"path": case.path_parameters, "query": case.as_transport_kwargs("http://localhost")["params"]}
            parts = grounded(parts | {"body": body}, here, rng)
            reply = await site.send(case.method, operation.path.format(**parts["path"]), parts["query"], parts["body"])
            statuses.add((operation.label, reply.status_code))
            if fault := site.fault(case, reply):
                faults.setdefault((operation.label, fault[:60]), (fault, ascii(parts)[:600]))
    assert not faults, "\n".join(f"{label}: {found}" for (label, _), found in faults.items())
    return {label for label, status in statuses if status < 300}, {label for label, _ in statuses}


@pytest.mark.slow
async def test_made_up_requests_get_replies_that_the_document_describes(site):
    worked, tried = await made_up_faults(site, lambda path: True)
    assert len(worked) > len(tried) / 2


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places(value[key], (*path, key))


def with_value(whole, path, value):
    if not path:
        return value
    changed = whole.copy()
    changed[path[0]] = with_value(whole[path[0]] if len(path) > 1 else None, path[1:], value)
    return changed


def fields_of(site, operation):
    """The places that the document knows, whether or not the usual call fills them."""
    raw = operation.definition.raw
    yield from (("params", each["name"]) for each in raw.get("parameters", ()) if each["in"] == "query")
    ref = raw.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema", {}).get("$ref")
    model = site.document["components"]["schemas"][ref.rpartition("/")[2]] if ref else {}
    yield from (("body", name) for name in model.get("properties", ()))


def in_url(value):
    text = value if isinstance(value, str) else json.dumps(value)
    return quote(text, safe="", errors="surrogatepass")


async def odd_calls(site, names, fields, **more):
    """Each usual call, after its copies with an odd value in one place."""
    rng = random.Random(0)
    for name in names:
        routes = ROUTES_AND_TOOLS[name]
        for route in routes if isinstance(routes, list) else filter(None, [routes]):
            usual = {"url": route.path or name.split()[1], "params": route.query or {}, "body": route.body}
            usual = json.loads(re.sub(r"\$(\w+)", lambda found: site.names[found[1]], json.dumps(usual)))
            usual["body"] = usual["body"] and usual["body"] | more
            changes = [(place, value) for place in dict.fromkeys(fields(name, usual)) for value in ODD]
            changes = rng.sample(changes, min(len(changes), EXAMPLES**2 // 2))
            for change in [(("url",), usual["url"]), *changes]:
                call = with_value(usual, *change)
                query = "&".join(f"{key}={in_url(value)}" for key, value in call["params"].items())
                reply = await site.send(name.split()[0], f"{call['url']}?{query}", body=call["body"])
                yield name, ascii(change)[:120], reply


async def odd_faults(site, names, **more):
    find, faults = cache(site.schema.find_operation_by_label), []

    def fields(name, usual):
        return [*fields_of(site, find(name)), *places(usual["body"], ("body",))]

    async for name, change, reply in odd_calls(site, names, fields, **more):
        if fault := site.fault(
            find(name).Case(path_parameters=dict.fromkeys(re.findall(r"{(\w+)}", name), "x")), reply
        ):
            faults.append(f"{name} {change}: {fault}")
    return faults


@pytest.mark.slow
async def test_an_odd_value_in_a_call_that_works_gets_a_reply_that_the_document_describes(site):
    assert await odd_faults(site, ROUTES) == []


@pytest.mark.llama
async def test_a_real_brains_replies_are_those_that_the_document_describes(tmp_path, llama_server, model_file):
    args = ("--ctx-size", "512", "--embeddings", "--pooling", "mean")
    async with serving_brain(tmp_path, llama_server, model_file, *args) as served:
        site = Site(served.http, (await served.http.get("/openapi.json")).json(), {})
        path = "/v1/chat/completions"
        for stream in (False, True):
            asked = {"stream": stream, "stream_options": {"include_usage": True}, "logprobs": True, "max_tokens": 2}
            reply = await site.send("POST", path, body=HELLO | asked)
            assert (reply.status_code, site.fault(site.schema[path]["POST"].Case(), reply)) == (200, None)
            assert await odd_faults(site, [f"POST {path}"], **asked) == []
        assert await odd_faults(site, ["POST /v1/embeddings", "GET /v1/models", "GET /v1/models/{name}"]) == []
        assert await odd_faults(site, ["GET /brain/status", "GET /brain/list", "POST /brain/resume"]) == []


@pytest.mark.slow
async def test_an_odd_argument_of_a_tool_gets_a_result_or_its_cause(site):
    listing = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    listed = await site.send("POST", "/mcp", {"tools": "agent,admin,temporal"}, listing)
    tools = {f"POST {tool['name']}": tool["inputSchema"]["properties"] for tool in listed.json()["result"]["tools"]}
    faults = []

    def fields(name, usual):
        return [("body", "params", "arguments", argument) for argument in tools[name]]

    async for name, change, reply in odd_calls(site, [name for name in ROUTES_AND_TOOLS if name in tools], fields):
        if reply.json().get("error", {}).get("code") == PARSE_ERROR and ("ud800" in change or "[[[" in change):
            continue  # the SDK reads neither half a surrogate pair nor such depth
        if reply.status_code != 200 or "result" not in reply.json() or as_route(reply.json())[0] == 500:
            faults.append(f"{name} {change}: {reply.status_code} {reply.text[:200]}")
    assert not faults, "\n".join(faults)
