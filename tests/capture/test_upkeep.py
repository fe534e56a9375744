"""Summaries, decay, and what goes when its source does."""

import pytest

from ptolemy.capture import upkeep
from ptolemy.capture.upkeep import Consolidation, Decay
from ptolemy.errors import Forbidden
from tests.support.memory import found, member, save, save_all

USES, PORT = ("billing", "uses"), ("billing", "listens_on")


@pytest.fixture
def post(client, project):
    async def post(action, **fields):
        reply = await client.post(f"/api/capture/{action}", json={"project": project, **fields})
        assert reply.status_code == 200, reply.text
        return reply.json()

    return post


async def test_a_summary_names_its_sources_and_is_made_once(say, post, client):
    fact = (await say("Billing uses Redis.", USES, session_id="s"))["facts"][0]["id"]
    turn = (await say("Ingrid reviews schemas. Is that so?", session_id="s"))["turn_id"]
    await say("Billing uses Kafka.", USES, session_id="another")
    (summary,) = (await post("consolidate", session_id="s"))["summaries"]
    assert summary["observation"]["content"] == "- Billing uses Redis.\n- Ingrid reviews schemas."
    edges = (await client.get("/api/graph/edges", params={"observation_id": summary["observation"]["id"]})).json()
    assert summary["sources"] == [fact, turn] == sorted(edge["target_id"] for edge in edges["edges"])
    assert (await post("consolidate", session_id="s"))["summaries"] == [summary]


async def test_a_summary_is_as_hidden_as_its_sources_and_stays_so(say, post, client, runtime, project):
    await say("Billing uses Redis.", USES, subject_id="ann")
    await say("Billing uses Falcon.", USES, subject_id="ann", classification="restricted")
    made = [each["observation"] for each in (await post("consolidate", subject_id="ann"))["summaries"]]
    assert [(each["classification"], "Falcon" in each["content"]) for each in made] == [
        ("internal", False),
        ("restricted", True),
    ]
    seen = await runtime.upkeep.consolidate(member("ann", project), Consolidation(project=project))
    assert [each.observation.id for each in seen.summaries] == [made[0]["id"]]
    moved = await client.put(f"/api/observations/{made[1]['id']}", json={"classification": "public"})
    assert moved.status_code == 409


@pytest.mark.parametrize("change", ["delete", "purge", "hide", "edit", "supersede", "delete turn", "purge turn"])
async def test_a_summary_goes_with_any_source(say, post, client, texts, change):
    await say("Billing uses Redis.", USES)
    reply = await say("Billing listens on 81.", PORT)
    (summary,) = (await post("consolidate"))["summaries"]
    path = f"/api/observations/{reply['turn_id'] if 'turn' in change else reply['facts'][0]['id']}"
    match change.split()[0]:
        case "delete":
            await client.delete(path)
        case "purge":
            await client.post(f"{path}/purge")
        case "hide":
            await client.put(path, json={"classification": "restricted"})
        case "edit":
            await client.put(path, json={"content": "Billing is gone."})
        case "supersede":
            await say("Billing listens on 82.", PORT)
    assert (await client.post(f"/api/observations/{summary['observation']['id']}/restore")).status_code == 404
    assert not [text for text in await texts(classification="internal") if "81" in text]


async def test_a_fact_lasts_until_its_last_turn_is_deleted_or_hidden(say, client, texts):
    first, second = [(await say("Billing uses Redis.", USES, session_id=name))["turn_id"] for name in "ab"]
    await client.delete(f"/api/observations/{first}")
    assert await texts() == ["Billing uses Redis."]
    await client.put(f"/api/observations/{second}", json={"classification": "restricted"})
    assert await texts(classification="internal") == []


async def test_decay_archives_only_what_was_captured_and_left_alone(say, post, client, project, texts):
    await save(
        client, project, "Saved on purpose.", type="passive", source="capture", created_at="2001-01-01T00:00:00Z"
    )
    fact = (await say("Billing uses Redis.", USES))["facts"][0]["id"]
    edited = (await say("Billing uses Kafka.", USES))["facts"][0]["id"]
    await client.put(f"/api/observations/{edited}", json={"content": "Billing uses Kafka 4."})
    assert (await post("decay"))["archived"] == (await post("decay", idle_for="never"))["archived"] == []
    assert (await post("decay", idle_for=1e-6, dry_run=True))["archived"] == [fact]
    assert (await post("decay", idle_for=1e-6))["archived"] == [fact]
    assert await texts() == ["Billing uses Kafka 4.", "Saved on purpose."]
    assert fact not in await found(client, project, "Redis")
    assert (await client.get(f"/api/observations/{fact}")).json()["status"] == "archived"
    await say("Billing uses Redis.", USES)
    assert fact in await found(client, project, "Redis")
    assert len((await post("decay", idle_for=1e-6, include_saved=True))["archived"]) == 3


async def test_decay_takes_an_admin(runtime, project):
    with pytest.raises(Forbidden):
        await runtime.upkeep.decay(member("ann", project), Decay(project=project))


@pytest.mark.parametrize("new_settings", ["postgres"], indirect=True)
async def test_row_level_security_hides_the_bookkeeping(say, database, project):
    await say("Billing uses Redis.", USES, subject_id="ann", scope="personal")
    for name, sees in (("ann", True), ("bob", False)):
        async with database.read(member(name, project)) as tx:
            for table in ("captures", "mentions", "derivations"):
                assert bool(await tx.fetch(f"SELECT 1 FROM {table}")) == sees


async def test_a_turn_that_is_hidden_leaves_no_fact_behind_and_is_still_found(say, texts, client, project):
    turn = (await say("billing listens on 81", ("billing", "listens_on")))["turn_id"]
    await client.put(f"/api/observations/{turn}", json={"classification": "restricted"})
    for status in ("active", "deleted", "archived", "superseded"):
        assert await texts(status, classification="internal") == []
    assert await found(client, project, "billing") == [turn]


async def test_decay_goes_on_from_round_to_round_and_through_every_classification(client, project, monkeypatch):
    monkeypatch.setattr(upkeep, "_AT_ONCE", 2)
    same = {"created_at": "2024-01-01T00:00:00Z"}
    drafts = [{"content": f"n{n}", "classification": "public" if n % 3 else "internal", **same} for n in range(7)]
    saved = await save_all(client, project, drafts)
    for dry_run in (True, False):
        asked = {"project": project, "idle_for": 0.000001, "include_saved": True, "dry_run": dry_run}
        reply = (await client.post("/api/capture/decay", json=asked)).json()
        assert sorted(reply["archived"]) == sorted(note["id"] for note in saved)
