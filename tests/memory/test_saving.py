import asyncio
import uuid

import pytest

from ptolemy.errors import Forbidden
from tests.support.memory import found, listed, member, save, save_all


async def test_a_saved_observation_is_read_back_whole(client, project):
    fields = {
        "project": project,
        "content": "  Ünïcode, 'quotes', $1 and\r\na second line\n",
        "title": "A title",
        "type": "decision",
        "scope": "personal",
        "classification": "confidential",
        "topic_key": "db/choice",
        "session_id": "monday stand-up",
        "author": "ana",
        "tags": ["db", "ops"],
        "source": "notes/db.md",
        "confidence": 0.8,
        "created_at": "2024-03-01T10:00:00Z",
    }
    reply = await client.post("/api/observations", json=fields)
    assert reply.status_code == 201
    assert reply.json().items() >= fields.items()
    assert (await client.get(f"/api/observations/{uuid.UUID(reply.json()['id'])}")).json() == reply.json()


async def test_a_time_with_an_offset_is_kept_in_utc(client, project):
    saved = await save(client, project, "x", created_at="2024-03-01T01:00:00+02:00")
    assert saved["created_at"] == "2024-02-29T23:00:00Z"


async def test_saving_the_same_thing_twice_keeps_one(client, project):
    body = {"project": project, "content": "Miso is a cat"}
    first, second = [await client.post("/api/observations", json=body) for _ in range(2)]
    assert (first.status_code, second.status_code) == (201, 200)
    assert second.json()["reinforcements"] == 1
    assert await found(client, project, "Miso") == [first.json()["id"]] == [second.json()["id"]]


async def test_twins_that_arrive_together_keep_one(client, project):
    saved = await asyncio.gather(*(save(client, project, "Miso is a cat") for _ in range(8)))
    assert len({observation["id"] for observation in saved}) == len(await listed(client, project)) == 1


@pytest.mark.parametrize(
    "other",
    [
        {"author": "bo"},
        {"session_id": "s"},
        {"created_at": "2020-01-01T00:00:00Z"},
        {"scope": "personal"},
        {"classification": "restricted"},
        {"subject_id": "bo"},
        {"title": "Pets"},
        {"topic_key": "pets"},
    ],
    ids=lambda other: next(iter(other)),
)
async def test_the_same_words_in_other_circumstances_are_another_observation(client, project, other):
    assert (await save(client, project, "Yes"))["id"] != (await save(client, project, "Yes", **other))["id"]


async def test_a_batch_answers_in_order_and_folds_its_own_repeats(client, project):
    saved = await save_all(client, project, ["one", "two", "one", "three"])
    assert [observation["content"] for observation in saved] == ["one", "two", "one", "three"]
    assert saved[0]["id"] == saved[2]["id"]
    assert [observation["content"] for observation in await listed(client, project)] == ["three", "two", "one"]


async def test_a_batch_that_goes_back_and_forth_between_projects_answers_in_order(client, project):
    sent = [(f"{project}-{name}", content) for name, content in ("b1", "a1", "b2", "a1", "b1")]
    saved = await save_all(client, "", [{"project": name, "content": content} for name, content in sent])
    assert [(note["project"], note["content"]) for note in saved] == sent
    assert [note["reinforcements"] for note in saved] == [0, 0, 0, 1, 1]


async def test_a_transaction_is_narrowed_only_within_its_principals_projects(client, database, project):
    one, other, foreign = (f"{project}-{n}" for n in range(3))
    await save_all(client, "", [{"project": name, "content": "x"} for name in (one, other, foreign)])
    for transaction in (database.read, database.write):
        async with transaction(member("ana", one, other)) as tx:
            for name, seen in ((one, {one}), (other, {other}), (None, {one, other})):
                await tx.narrow(name)
                assert {row[0] for row in await tx.fetch("SELECT project FROM visible_audiences")} == seen
            with pytest.raises(Forbidden):
                await tx.narrow(foreign)


async def test_a_batch_with_one_bad_row_saves_nothing_and_names_the_row(client, project):
    rows = [{"project": project, "content": "fine"}, {"project": project, "content": " "}]
    reply = await client.post("/api/observations/batch", json={"observations": rows})
    assert reply.status_code == 400
    assert reply.json()["error"]["message"] == "observations.1.content: must not be blank"
    assert await listed(client, project) == []


async def test_a_failure_late_in_a_save_leaves_nothing_behind(client, runtime, project, monkeypatch):
    async def fail(*args):
        raise RuntimeError("a private word")

    with monkeypatch.context() as patch:
        patch.setattr(runtime.seams.vectors, "add", fail)
        reply = await client.post("/api/observations", json={"project": project, "content": "half written"})
    assert reply.status_code == 500
    assert "private" not in reply.text
    assert await listed(client, project) == await found(client, project, "half written") == []


async def test_a_topic_key_revises_in_place(client, project):
    first = await save(client, project, "The port is 81, on zebra", topic_key="port")
    second = await save(client, project, "The port is 82", topic_key="port")
    assert (second["id"], second["revision"], second["content"]) == (first["id"], 2, "The port is 82")
    hits = (await client.get("/api/search", params={"project": project, "q": "zebra port"})).json()["results"]
    assert [hit["snippet"] for hit in hits] == ["The port is 82"]


async def test_a_deleted_observation_is_gone_at_once_and_may_be_saved_anew(client, project):
    doomed, kept = await save_all(client, project, ["The vault code is walrus", "The vault is downstairs"])
    assert doomed["id"] in await found(client, project, "walrus")
    url = f"/api/observations/{doomed['id']}"
    assert (await client.delete(url)).status_code == 204
    assert [(await call(url)).status_code for call in (client.get, client.delete)] == [404, 404]
    assert await found(client, project, "vault code walrus") == [kept["id"]]
    again = await save(client, project, "The vault code is walrus")
    assert (await found(client, project, "walrus"))[0] == again["id"] != doomed["id"]


@pytest.mark.parametrize(
    "odd", ["<|endoftext|>", "<|im_end|>", "[SEP]", "\\u0000", "\\ud83d", "'; DROP TABLE chunks; --"]
)
async def test_odd_text_is_only_text(client, project, odd):
    body = f'{{"project": "{project}", "content": "pelican {odd} ends", "title": "{odd}", "tags": ["{odd}"]}}'
    reply = await client.post("/api/observations", content=body, headers={"Content-Type": "application/json"})
    assert reply.status_code == 201
    assert reply.json()["content"].endswith(" ends")
    assert await found(client, project, f"pelican {odd} \0") == [reply.json()["id"]]


async def test_pages_hold_each_observation_once(client, project):
    saved = await save_all(
        client, project, [{"content": f"n{n}", "created_at": "2024-01-01T00:00:00Z"} for n in range(7)]
    )
    seen, params = [], {"project": project, "limit": 3}
    while params.get("cursor", "") is not None:
        page = (await client.get("/api/observations", params=params)).json()
        seen += [observation["id"] for observation in page["observations"]]
        params["cursor"] = page["next_cursor"]
    assert sorted(seen) == sorted(observation["id"] for observation in saved)
