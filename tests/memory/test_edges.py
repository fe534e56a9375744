import pytest

from tests.support.memory import every, found, link, member, save, save_all, search, url

QUESTION = "why did the invoice export fail"


async def edges(client, project, **params):
    return await every(client, "/api/graph/edges", "edges", project=project, limit=1, **params)


async def scores(client, project, question=QUESTION):
    return {hit["id"]: hit["score"] for hit in (await search(client, project, question))["results"]}


@pytest.fixture
async def pair(client, project):
    """The best hit, and a note that the question does not describe."""
    others = ["The invoice template has a new logo.", "The printer fails on Mondays.", "We export on request."]
    texts = ["The invoice export failed last night.", "A certificate on the gateway had expired.", *others]
    return (await save_all(client, project, texts))[:2]


async def test_edges_are_listed_as_of_a_time(client, project):
    a, b, c = await save_all(client, project, ["a", "b", "c"])
    old = await link(client, a, b, valid_from="2020-01-01", valid_until="2021-01-01")
    new = await link(client, c, a, "follows", valid_from="2021-01-01")
    assert await link(client, c, a, "follows") == new
    assert await edges(client, project) == await edges(client, project, observation_id=a["id"]) == [new, old]
    assert await edges(client, project, as_of="2020-12-31") == await edges(client, project, type="relates_to") == [old]
    assert await edges(client, project, as_of="2021-01-01") == [new]
    path = f"/api/graph/edges/{new['id']}"
    assert (await client.post(f"{path}/end", json={"valid_until": "2019-01-01"})).status_code == 400
    await client.post(f"{path}/end", json={"valid_until": "2022-01-01"})
    assert (await client.post(f"{path}/end")).json()["valid_until"] == "2022-01-01T00:00:00Z"
    assert await edges(client, project, as_of="2022-01-01") == []
    assert [(await client.delete(path)).status_code for _ in range(2)] == [204, 404]


async def test_an_edge_goes_and_returns_with_its_end(client, project, pair):
    edge = await link(client, *pair)
    await client.delete(url(pair[1]))
    assert await edges(client, project) == []
    await client.post(url(pair[1], "restore"))
    assert await edges(client, project) == [edge]


async def test_an_edge_needs_two_visible_ends_in_one_project(client, as_, project):
    ana = as_(member("ana", project, f"{project}-2"))
    note, abroad = await save(ana, project, "x"), await save(ana, f"{project}-2", "x")
    hidden = await save(client, project, "x", scope="personal")
    for target, status in [(note, 400), (abroad, 400), (hidden, 404)]:
        reply = await ana.post("/api/graph/edges", json={"source_id": note["id"], "target_id": target["id"]})
        assert reply.status_code == status


async def test_a_linked_note_is_pulled_up_only_while_the_edge_is_valid(client, project, pair):
    before, far = await scores(client, project), pair[1]["id"]
    await link(client, *pair, valid_from="2020-01-01", valid_until="2021-01-01")
    await link(client, *pair, "supersedes", valid_from="2999-01-01")
    assert await scores(client, project) == before
    edge = await link(client, *pair)
    assert (await found(client, project, QUESTION)).index(far) < list(before).index(far)
    await client.post(f"/api/graph/edges/{edge['id']}/end")
    assert await scores(client, project) == before


async def test_edges_still_count_after_both_ends_have_moved(client, project):
    old, new = await save_all(client, project, ["Billing listens on port 81.", "We moved billing to port 82 in May."])
    question = "which port does billing listen on"
    assert await found(client, project, question) == [old["id"], new["id"]]
    await link(client, new, old, "supersedes")
    assert await found(client, project, question) == [new["id"], old["id"]]
    for note in (old, new):
        await client.put(url(note), json={"classification": "confidential"})
    assert await found(client, project, question) == [new["id"], old["id"]]


async def test_sharing_a_note_does_not_let_its_old_edges_steer_others_searches(client, as_, project, pair):
    bo = as_(member("bo", project))
    before = await scores(bo, project)
    await client.put(url(pair[1]), json={"scope": "personal"})
    await link(client, *pair)
    await client.put(url(pair[1]), json={"scope": "project"})
    assert await scores(bo, project) == pytest.approx(before, abs=0.01)


async def test_edges_of_several_classifications_are_paged_as_one_list(client, project):
    levels = ["public", "restricted", "internal"] * 2
    hub, *notes = await save_all(
        client, project, ["hub", *({"content": f"n{n}", "classification": c} for n, c in enumerate(levels))]
    )
    made = [(await link(client, *((note, hub) if n else (hub, note))))["id"] for n, note in enumerate(notes)]
    for only in ({"project": project}, {"observation_id": hub["id"]}):
        assert [edge["id"] for edge in await every(client, "/api/graph/edges", "edges", limit=2, **only)] == made[::-1]
