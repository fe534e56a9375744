"""Reinforcement and supersession, through the API."""

import asyncio
import json

import pytest

from tests.support.memory import found, save

PORT = ("billing", "listens_on")


async def chat(client, project, query="Which port does billing listen on?"):
    return (await client.post("/chat", json={"project_id": project, "query": query})).json()["answer"]


async def test_a_changed_taste_is_current_and_the_old_one_is_its_history(say, texts, client, project):
    (old,) = (await say("I like rain", ("rain", "prefers")))["facts"]
    reply = await say("I hate rain", ("rain", "prefers"))
    (new,) = reply["facts"]
    assert (reply["stored"], reply["superseded"], new["supersedes"]) == (1, 1, [old["id"]])
    assert (await texts(), await found(client, project, "rain")) == (["I hate rain"], [new["id"]])
    kept = (await client.get(f"/api/observations/{old['id']}")).json()
    assert (kept["content"], kept["status"]) == ("I like rain", "superseded")
    (edge,) = (await client.get("/api/graph/edges", params={"observation_id": new["id"]})).json()["edges"]
    assert (edge["source_id"], edge["type"], edge["target_id"]) == (new["id"], "supersedes", old["id"])


async def test_a_value_that_comes_back_is_current_again(say, texts, client, project):
    for port in (81, 82, 81):
        await say(f"billing listens on {port}", PORT)
        assert await texts() == [f"billing listens on {port}"]
    assert await chat(client, project) == "billing listens on 81 [1]"


@pytest.mark.parametrize(
    ("first", "second", "labels"),
    [
        ("billing uses Redis", "billing uses Kafka", ("billing", "uses")),
        ("billing uses Redis", "billing uses Kafka", ("billing", "listens_on")),
        ("billing runs migrations", "billing runs backups", ("billing", "runs_on")),
        ("I like rain", "I like cats", ("user", "prefers")),
        ("I prefer tabs", "I prefer Vim", ("I", "prefers")),
        ("Ann likes rain", "Bob hates rain", ("rain", "prefers")),
        ("billing listens on 81", "search listens on 82", PORT),
        ("billing listens on 81", "billing does not listen on 80", PORT),
        ("billing listens on 81", "billing might listen on 82", PORT),
        ("billing listens on 81", "billing listened on 80", PORT),
        ("billing listens on 81 in staging", "billing listens on 82 in production", PORT),
        ("billing listens on 81 and uses Redis", "billing listens on 82", PORT),
        ("The billing timeout is 30", "The billing quota is 5", ("billing", "configured_as")),
    ],
)
async def test_facts_that_can_both_be_true_both_stay(say, texts, first, second, labels):
    assert [(await say(text, labels))["stored"] for text in (first, second)] == [1, 1]
    assert await texts() == sorted([first, second])


@pytest.mark.parametrize(
    ("first", "second", "labels"),
    [
        ("The billing service listens on port 81.", "Billing now listens on 82.", PORT),
        ("billing listens on 81", "billing no longer listens on 81", PORT),
        ("I like rain", "I don't like rain", ("user", "prefers")),
        ("billing listens on 81", "FYI, billing listens on 82", ("billing", "uses")),
        ("I prefer Vim", "I prefer Emacs", ("editor", "prefers")),
        ("The billing timeout is 30", "The billing timeout is 45", ("billing", "configured_as")),
    ],
)
async def test_a_new_value_replaces_the_old(say, texts, first, second, labels):
    await say(first, labels)
    await say(second, labels)
    assert await texts() == [second]


@pytest.mark.parametrize("field", ["subject_id", "author"])
async def test_two_people_keep_their_own_editors(say, texts, field):
    await say("I prefer Vim", ("editor", "prefers"), **{field: "ann"})
    await say("I prefer Emacs", ("editor", "prefers"), **{field: "bob"})
    assert await texts() == ["I prefer Emacs", "I prefer Vim"]


@pytest.mark.parametrize("hidden", [{"scope": "personal"}, {"classification": "restricted"}])
async def test_a_hidden_fact_does_not_retire_a_shared_one(say, texts, hidden):
    await say("billing listens on 81", PORT)
    assert (await say("billing listens on 82", PORT, **hidden))["superseded"] == 0
    assert await texts(scope="project", classification="internal") == ["billing listens on 81"]


async def test_what_a_person_saved_is_never_superseded(say, texts, client, project):
    await save(client, project, "billing listens on 81")
    await say("billing listens on 81", PORT)
    await say("billing listens on 82", PORT)
    assert await texts(type="manual") == ["billing listens on 81"]


async def test_a_repeated_fact_is_reinforced(say, client):
    (fact,) = (await say("Billing uses Redis.", ("billing", "uses")))["facts"]
    reply = await say("billing still uses Redis", ("billing", "uses"), session_id="later")
    assert (reply["stored"], reply["reinforced"], reply["facts"][0]["id"]) == (0, 1, fact["id"])
    assert (await client.get(f"/api/observations/{fact['id']}")).json()["reinforcements"] == 1


async def test_an_older_turn_that_arrives_late_goes_straight_into_history(say, texts):
    await say("billing listens on 82", PORT, created_at="2024-06-01T00:00:00Z")
    for _ in range(2):
        (late,) = (await say("billing listens on 81", PORT, created_at="2024-01-01T00:00:00Z"))["facts"]
        assert (late["current"], await texts()) == (False, ["billing listens on 82"])
    assert await texts("superseded", type="config") == ["billing listens on 81"]


async def test_no_kept_turn_brings_a_superseded_fact_back(say, model, client, project):
    model.present = False
    await say("Billing listens on 81. Lunch is at noon.")
    model.present = True
    text = "Honestly, billing listens on 81. Ingrid reviews schema changes."
    turn = (await say(text, ("billing listens on 81", *PORT)))["turn_id"]
    await say("billing listens on 82", PORT)
    assert await chat(client, project) == "billing listens on 82 [1]"
    assert "Ingrid" in await chat(client, project, "Who reviews schema changes?")
    assert "noon" in await chat(client, project, "When is lunch?")
    assert (await client.get(f"/api/observations/{turn}/revisions")).json()["revisions"][0]["content"] == text


async def test_feeding_an_answer_back_multiplies_nothing(say, texts, client, project):
    await say("Billing listens on 81.", PORT)
    await save(client, project, "Backups are kept for 35 days.")
    before = await texts(), await texts("archived")
    for round_ in range(10):
        for query in ("Which port does billing listen on?", "How long are backups kept?"):
            reply = await say(await chat(client, project, query), PORT, session_id=f"s{round_}")
            assert reply["skipped"] == "recalled"
    assert (await texts(), await texts("archived")) == before


async def test_an_old_answer_does_not_revive_its_fact_but_its_news_is_kept(say, texts):
    await say("Billing listens on 81.", PORT)
    await say("Billing listens on 82.", PORT)
    await say("Billing listens on 81. The cache holds 4 GB.", ("Billing listens on 81.", *PORT), role="assistant")
    assert await texts() == ["Billing listens on 82.", "The cache holds 4 GB."]


async def test_concurrent_captures_leave_one_current_value_and_one_copy(say, texts):
    ports = [say(f"billing listens on {port}", PORT) for port in range(80, 86)]
    copies = [say("billing uses Redis", ("billing", "uses"), session_id=f"s{n % 2}") for n in range(6)]
    replies = await asyncio.gather(*ports, *copies)
    assert sum(reply["stored"] for reply in replies) == 7
    assert [text[:15] for text in await texts()] == ["billing listens", "billing uses Re"]


async def test_the_later_turn_wins_though_its_extraction_ends_first(say, model, texts):
    began, go = asyncio.Event(), asyncio.Event()

    async def stall():
        began.set()
        await go.wait()

    fact = {"content": "billing listens on 81", "perspective": "factual"}
    fact |= {"fact_subject": "billing", "fact_predicate": "listens_on"}
    model.replies["listens on 81"] = [stall, json.dumps({"facts": [fact]})]
    slow = asyncio.create_task(say("billing listens on 81"))
    await began.wait()
    await say("billing listens on 82", PORT)
    go.set()
    await slow
    assert await texts() == ["billing listens on 82"]
