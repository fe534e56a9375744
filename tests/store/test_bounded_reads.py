"""A small change to a statement can lose its index, above all under row level security. Work is counted, not timed.

PostgreSQL counts the rows that it reads, and SQLite its steps in tens.
"""

from collections import defaultdict
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from itertools import pairwise

import pytest

from ptolemy.access import owner
from ptolemy.memory.audiences import writing_to
from ptolemy.retrieval.vectors import UPKEEP
from ptolemy.runtime.apps import local_app
from ptolemy.runtime.assembly import assemble
from ptolemy.runtime.embedder import load_embedder
from ptolemy.settings import Settings
from tests.retrieval.embedders import BagOfWords
from tests.support.memory import get, save_all, url
from tests.support.serving import TOKEN, open_runtime, serving

pytestmark = pytest.mark.slow

OWNER = owner("owner", "test")
LARGE, OTHER_PROJECTS, BOUND = 1500, 600, 500
READ_SO_FAR = """SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class
    WHERE relnamespace = 'public'::regnamespace"""


def counting(transaction, counts, on_postgres):
    @asynccontextmanager
    async def counted(principal, **options):
        async with transaction(principal, **options) as tx:
            if principal is UPKEEP:  # it runs by the clock, beside whichever request is being counted
                if not on_postgres:
                    tx._db.set_progress_handler(None, 0)
                yield tx
            elif on_postgres:
                before = (await tx.fetch(READ_SO_FAR))[0][0]
                yield tx
                counts.append((await tx.fetch(READ_SO_FAR))[0][0] - before)
            else:
                tx._db.set_progress_handler(lambda: counts.append(1), 10)
                yield tx

    return counted


async def fill(client, database, project, size):
    """Notes in sessions of two, joined in a chain of edges, and recorded as if they had been captured."""
    drafts = [
        {"content": f"Ana Silva fixed w{n}", "session_id": f"s{n // 2}", "source": f"d/{n}", "topic_key": f"k{n}"}
        | ({"type": "config", "author": "ana", "tags": ["rare"]} if n < 3 else {"author": "bo", "tags": ["common"]})
        for n in range(size)
    ]
    notes = await save_all(client, project, drafts)
    ids, now = [note["id"] for note in notes], datetime.now(UTC)
    async with writing_to(database, OWNER, project) as tx:
        ((audience,),) = await tx.fetch("SELECT id FROM visible_audiences")
        await tx.execute("UPDATE audiences SET has_edges = true WHERE id = $1", audience)
        chain = list(pairwise(ids))
        await tx.insert(
            "edges",
            "id, source_id, target_id, source_audience_id, target_audience_id, type, valid_from, created_at",
            [(one, one, other, audience, audience, "follows", now, now) for one, other in chain],
        )
        records = [(id_, audience, "fact", id_, now, 1, id_) for id_ in ids]
        await tx.insert("captures", "observation_id, audience_id, kind, digest, said_at, revision, gist", records)
        links = [(*ends, audience, False) for ends in chain[::2]]
        await tx.insert("derivations", "derived_id, source_id, audience_id, needs_all", links)
    return notes


async def requests(client, project, notes):
    """Each with 1 if it looks up an id without naming a project, for which all that an owner may see are listed."""
    inside, of = {"project": project}, f"project={project}"
    cursor = (await get(client, "/api/observations", limit=len(notes) // 3, **inside))["next_cursor"]
    filters = ["session_id=s1&type=manual", "source=d/5", "status=deleted", "type=config", "author=ana", "topic_key=k1"]
    for only in ("", *filters, "tag=rare", "tag=common&author=bo", "order=oldest", f"cursor={cursor}"):
        yield "GET", f"/api/observations?{of}&limit=5&{only}", None, 0
    cursor = (await get(client, "/api/sessions", limit=len(notes) // 4, **inside))["next_cursor"]
    for only in ("", "status=active", f"cursor={cursor}"):
        yield "GET", f"/api/sessions?{of}&limit=5&{only}", None, 0
    for path in ("stats?", "sessions/s1?", "graph/edges?limit=5&", f"graph/edges?observation_id={notes[3]['id']}&"):
        yield "GET", f"/api/{path}{of}", None, 0
    yield "GET", f"/api/graph/project-graph?{of}&max_nodes=4", None, 0
    one, ends = {"id": notes[3]["id"]}, {"source_id": notes[-2]["id"], "target_id": notes[-1]["id"]}
    tools = [("context", {"limit": 1}), ("get_rules", {}), ("graph", {"max_nodes": 2})]
    for name, arguments in [*tools, ("graph", one), ("score", one), ("graph_path", ends)]:
        call = {"name": f"cortex_{name}", "arguments": arguments}
        body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
        yield "POST", f"/mcp?{of}#{name}", body, int((name, arguments) not in tools)
    if project == "small":  # These read a whole project by their nature, and must read no other.
        yield "GET", f"/api/search?q=Who fixed a bug for Ana Silva&{of}", None, 0
        for only in ("tag=rare", "type=config&author=ana"):
            yield "GET", f"/api/search?q=fixed&{of}&{only}", None, 0
        yield "POST", "/api/capture/decay", inside, 0
    yield "POST", f"/api/sessions/s1/end?{of}", None, 0
    yield "POST", "/api/observations", inside | {"content": "first"}, 0
    yield "POST", "/api/observations", inside | {"content": "second", "topic_key": "k9", "session_id": "s4"}, 0
    yield "POST", "/api/capture", inside | {"content": "Billing uses Redis.", "session_id": "s0"}, 0
    yield "POST", "/api/capture/consolidate", inside | {"session_id": "s3"}, 0
    yield "PUT", url(notes[3]), {"content": "revised"}, 1
    yield "DELETE", url(notes[3]), None, 1
    yield "POST", url(notes[3], "restore"), None, 1
    yield "POST", url(notes[5], "purge"), None, 1


async def test_other_rows_and_other_projects_cost_a_request_nothing(new_settings, request, monkeypatch):
    settings = new_settings()
    monkeypatch.setattr("ptolemy.retrieval.dense._PROPOSED", 2)  # so that a filtered search reads the vectors itself
    async with (
        open_runtime(settings) as opened,
        assemble(settings, opened.seams, BagOfWords(load_embedder(settings.embedder))) as runtime,
        serving(local_app(runtime)) as client,
    ):
        store, address, counts, costly = runtime.seams.database, settings.database.url, [], {}
        await save_all(client, "", [{"project": f"p{n}", "content": "x"} for n in range(OTHER_PROJECTS)])
        notes = {name: await fill(client, store, name, size) for name, size in (("small", 10), ("large", LARGE))}
        for kind in ("read", "write"):
            monkeypatch.setattr(store, kind, counting(getattr(store, kind), counts, address))

        for analysed in (False, True) if address else (False,):
            if analysed:
                name = address.get_secret_value().rpartition("/")[2]
                request.getfixturevalue("postgres").sql("ANALYZE", database=name)
                notes = {name: its[:4] + its[5:] for name, its in notes.items()}  # another to purge
            for project, its in notes.items():
                async for method, path, body, by_id in requests(client, project, its):
                    counts.clear()
                    reply = await client.request(method, path, json=body)
                    assert reply.is_success and '"isError":true' not in reply.text, path
                    if not 0 < sum(counts) < BOUND + by_id * 5 * OTHER_PROJECTS:
                        costly[analysed, project, method, path] = sum(counts)
        assert not costly, "\n".join(map(str, costly.items()))


async def test_a_request_costs_the_same_for_each_project_however_many_it_spans(new_settings, monkeypatch):
    settings, counts, ids, each = new_settings(), [], [], defaultdict(list)
    monkeypatch.setattr("ptolemy.memory.paging._FEW_PROJECTS", 1)
    async with open_runtime(settings) as runtime, serving(local_app(runtime)) as client:
        store = runtime.seams.database
        for kind in ("read", "write"):
            monkeypatch.setattr(store, kind, counting(getattr(store, kind), counts, settings.database.url))
        for size in (4, 24):
            counts.clear()
            drafts = [{"project": f"p{size}-{n}", "content": "x"} for n in range(size)]
            ids += [note["id"] for note in await save_all(client, "", drafts)]
            each["batch"].append(sum(counts) / size)
            for path in ("/api/export", "/api/observations"):
                counts.clear()
                text = (await client.get(path)).text
                assert all(id_ in text for id_ in ids)
                each[path].append(sum(counts) / len(ids))
    assert all(0 < 2 * many < 3 * few for few, many in each.values()), each


async def test_the_only_projects_newest_edges_are_found_without_reading_the_rest(postgres, monkeypatch):
    """With so few audiences, a planner takes it for cheap to start from them."""
    urls, counts = postgres.new_database(), []
    async with open_runtime(Settings(token=TOKEN, database=urls)) as runtime, serving(local_app(runtime)) as client:
        store = runtime.seams.database
        await fill(client, store, "only", 200)
        await save_all(client, "only", [{"content": "x", "classification": each} for each in ("public", "restricted")])
        postgres.sql("ANALYZE", database=urls["url"].rpartition("/")[2])
        monkeypatch.setattr(store, "read", counting(store.read, counts, True))
        assert len((await get(client, "/api/graph/edges", project="only", limit=5))["edges"]) == 5
    assert 0 < sum(counts) < 200
