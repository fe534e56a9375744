"""An agent's day, in which the official client calls every tool. It stands alone, so that a pod can run it."""

import asyncio
import json
import sys
from contextlib import asynccontextmanager

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

EVERYTHING = "agent,admin,temporal"
SOURCES = {
    "shop/__init__.py": "",
    "shop/prices.py": 'from shop import cart\n\n\ndef add_tax(net):\n    """Adds the tax."""\n    return net * 1.2\n',
    "shop/cart.py": "from shop.prices import add_tax\n\n\ndef total(items):\n    return add_tax(sum(items))\n",
    "tests/test_cart.py": "from shop.cart import total\n\n\ndef test_total():\n    assert total([1]) == 1.2\n",
}
AS_FILES = {"repository": "shop", "files": SOURCES}


@asynccontextmanager
async def over_http(url, token, mode="auto"):
    """Each request has a connection of its own, so a Service spreads them over its pods."""
    headers, limits = {"Authorization": f"Bearer {token}"}, httpx2.Limits(max_keepalive_connections=0)
    async with (
        httpx2.AsyncClient(headers=headers, limits=limits, timeout=120, trust_env=False) as http,
        Client(streamable_http_client(url, http_client=http), mode=mode) as client,
    ):
        yield client


class Agent:
    def __init__(self, client):
        self.client, self.succeeded = client, set()

    async def __call__(self, name, /, **arguments):
        result = await self.client.call_tool(name, arguments)
        [content] = result.content
        assert not result.is_error, f"{name}: {content.text}"
        self.succeeded.add(name)
        return json.loads(content.text) if content.text.startswith("{") else content.text

    async def error(self, name, /, **arguments):
        result = await self.client.call_tool(name, arguments)
        assert result.is_error, f"{name}: {result.content}"
        return result.content[0].text


def ids(items):
    return [item["id"] for item in items]


async def every_tool(client, project, tree=AS_FILES):
    """`project` is the client's default, and is empty. `tree` is how cortex_ingest_code is to get `SOURCES`."""
    agent = Agent(client)
    old, new = await _remember(agent, project)
    await _relate(agent, old, new)
    await _brief(agent, new)
    await _answer(agent, new)
    name = tree.get("path", "shop")
    await _read_code(agent, tree, name)
    await _curate(agent, project, old, name)
    assert "call cortex_save" in await agent.error("mem_save", content="Old habits.")
    offered = {tool.name for tool in (await client.list_tools()).tools}
    assert agent.succeeded == offered, f"never called: {offered - agent.succeeded}"
    return offered


async def _remember(agent, project):
    old = await agent("cortex_save", project=project, content="Invoices were once printed on paper.", type="decision")
    new = await agent("cortex_save", content="The billing service listens on port 8080.", title="Billing port")
    assert (new["project"], new["outcome"]) == (project, "created")
    change = {"id": new["id"], "content": "The billing service listens on port 8443."}
    assert (await agent("cortex_update", **change, if_revision=1))["revision"] == 2
    assert (await agent.error("cortex_update", **change, if_revision=1)).startswith("stale_revision: ")
    [earlier] = (await agent("cortex_revision_history", id=new["id"]))["revisions"]
    assert "8080" in earlier["content"]
    read = await agent("cortex_get_observation", id=new["id"])
    assert (read["content"], read["title"]) == (change["content"], "Billing port")
    found = await agent("cortex_search", project=project, query="Which port does billing use?", limit=1)
    assert ids(found["results"]) == [new["id"]]
    return old["id"], new["id"]


async def _relate(agent, old, new):
    third = (await agent("cortex_save", content="The firewall opens what payments need."))["id"]
    past = {"valid_from": "2020-01-01T00:00:00Z", "valid_until": "2021-01-01T00:00:00Z"}
    await agent("cortex_relate", source_id=third, target_id=old, type="references", **past)
    await agent("cortex_relate", source_id=new, target_id=old, type="supersedes")
    await agent("cortex_relate", source_id=third, target_id=new)
    assert ids((await agent("cortex_graph", id=old, depth=1))["nodes"]) == [old, new]
    assert len((await agent("cortex_graph"))["edges"]) == 2
    assert ids((await agent("cortex_graph_as_of", id=old, as_of="2020-06-01T00:00:00Z"))["nodes"]) == [old, third]
    assert ids((await agent("cortex_graph_path", source_id=old, target_id=third))["nodes"]) == [old, new, third]
    superseded = await agent("cortex_score", id=old)
    assert (superseded["score"], superseded["superseded_by"]) == (0, [new])


async def _brief(agent, new):
    rule = await agent("cortex_save_rule", title="Style", content="Indent with tabs.")
    await agent("cortex_save_rule", title="style", content="Indent with four spaces.")
    [kept] = (await agent("cortex_get_rules"))["rules"]
    assert (kept["id"], kept["content"]) == (rule["id"], "Indent with four spaces.")
    summary = await agent("cortex_session_summary", session_id="monday", content="Tidied the deployment scripts.")
    await agent("cortex_handoff", content="The retry is half written.", next_steps=["Add a test"])
    context = await agent("cortex_context")
    assert context["handoff"]["content"] == "The retry is half written.\n\nNext steps:\n- Add a test"
    assert (ids(context["summaries"]), len(context["recent"])) == ([summary["id"]], 3)
    briefing = await agent("cortex_get_agent_context", query="Change the port of the billing service", limit=1)
    assert (ids(briefing["rules"]), ids(briefing["relevant"])) == ([rule["id"]], [new])


async def _answer(agent, new):
    question = {"query": "Which port does the billing service listen on?"}
    assert (await agent("ptolemy_memory_recall", **question))["results"][0]["id"] == new
    answer = await agent("ptolemy_memory_recall", **question, generate=True)
    assert ("8443" in answer["answer"], answer["citations"], "steps" in answer) == (True, [new], False)
    traced = await agent("ptolemy_memory_recall", **question, trace=True)
    assert (traced["answer"], traced["steps"][-1]["action"]) == (answer["answer"], "answer")
    assert "turn_id" in await agent("ptolemy_memory_capture", content="The mail relay uses Postfix.", session_id="chat")
    [summary] = (await agent("ptolemy_memory_consolidate", session_id="chat"))["summaries"]
    assert "Postfix" in summary["content"]


async def _read_code(agent, tree, name):
    for expected in ("added", "unchanged"):
        [indexed] = (await agent("cortex_ingest_code", **tree))["repositories"]
        assert (indexed["repository"], indexed[expected]) == (name, len(SOURCES))
    symbols = await agent("cortex_get_code_symbols", name="add_tax")
    assert "shop/prices.py:4-6" in symbols and "Adds the tax." in symbols
    assert "shop/cart.py:4 total" in await agent("cortex_get_blast_radius", symbol="add_tax")
    assert "test_total" in await agent("cortex_code_tests", symbol="add_tax")
    assert "1 import cycle" in await agent("cortex_detect_cycles")
    assert "python" in await agent("cortex_analyze_architecture")
    assert "add_tax" in await agent("cortex_code_map")


async def _curate(agent, project, old, name):
    status = await agent("cortex_get_status")
    assert (status["project"], status["sessions"], status["active_sessions"]) == (project, 2, 1)
    assert [repository["name"] for repository in status["repositories"]] == [name]
    await agent("cortex_delete", id=old)
    assert (await agent.error("cortex_get_observation", id=old)).startswith("not_found: ")
    assert (await agent("cortex_restore", id=old))["status"] == "active"
    await agent("cortex_purge", id=old)
    assert (await agent.error("cortex_restore", id=old)).startswith("not_found: ")


async def _in_a_pod(token, project, hosts):
    """The scenario through the first of a Service's names, and a search through each in the older protocol."""
    choice = f"/mcp?tools={EVERYTHING}&project={project}"
    async with over_http(hosts[0] + choice, token) as client:
        called = await every_tool(client, project)
    for host in hosts:
        async with over_http(host + choice, token, "legacy") as client:
            assert (await Agent(client)("cortex_search", query="billing"))["results"]
    print(json.dumps(sorted(called)))


if __name__ == "__main__":
    asyncio.run(_in_a_pod(**json.load(sys.stdin)))
