"""Random histories against a model small enough to be plainly right."""

import random
from collections import Counter
from dataclasses import dataclass, field, replace

import pytest

from ptolemy.access import Role
from ptolemy.retrieval import postings
from tests.support.memory import every, listed, member, url

TEXTS = ["Miso is a cat", "Miso likes Tuna", "the port is 81", "???", "The walrus sleeps on the ice. " * 70]
CHOICES = {
    "content": TEXTS,
    "topic_key": [None, None, "k"],
    "scope": ["project", "project", "personal"],
    "classification": ["internal", "internal", "restricted"],
}
STATUS_AFTER = {"delete": "deleted", "archive": "archived", "restore": "active"}


@dataclass
class Note:
    content: str
    topic_key: str | None
    scope: str
    classification: str
    status: str = "active"
    history: list = field(default_factory=list)

    @property
    def identity(self):
        return self.scope, self.classification, self.topic_key or self.content

    def revised(self, **changes):
        new = replace(self, **changes)
        return new if new == self else replace(new, history=[self.content, *self.history])


def twin(model, note, but=None):
    same = (id_ for id_, other in model.items() if other.status == "active" and other.identity == note.identity)
    return next((id_ for id_ in same if id_ != but), None)


async def step(client, project, model, rng):
    fields = {name: rng.choice(values) for name, values in CHOICES.items()}
    action = rng.choice(["save"] * 3 + ["revise"] * 3 + ["delete", "archive", "restore", "restore", "purge"])
    if action == "save" or not model:
        reply = await client.post("/api/observations", json={"project": project, "session_id": "s", **fields})
        known, id_ = twin(model, Note(**fields)), reply.json()["id"]
        assert (reply.status_code, id_) == ((200, known) if known else (201, id_))
        model[id_] = model[id_].revised(**fields) if known else Note(**fields)
        return
    id_ = rng.choice(list(model))
    old, note = model[id_], {"id": id_}
    if action == "purge":
        assert (await client.post(url(note, action))).status_code == 204
        del model[id_]
        return
    if action == "revise":
        changes = dict(rng.sample(list(fields.items()), 2))
        new, reply = old.revised(**changes), await client.put(url(note), json=changes)
    else:
        new = replace(old, status=STATUS_AFTER[action])
        reply = await (client.delete(url(note)) if action == "delete" else client.post(url(note, action)))
    if old.status == "deleted" and action != "restore":
        assert reply.status_code == 404
    elif new.status == "active" and twin(model, new, but=id_):
        assert reply.status_code == 409
    else:
        assert reply.is_success, reply.text
        model[id_] = new


async def assert_index_is_exact(tx):
    async def rows(columns, table):
        sql = f"SELECT {columns} FROM {table} WHERE audience_id IN (SELECT id FROM visible_audiences)"
        return [tuple(row) for row in await tx.fetch(sql)]

    chunks = await rows("id, audience_id, observation_id, postings, passage", "chunks")
    notes = await rows("id, audience_id, status, content", "observations")
    active = {(id_, audience): content for id_, audience, status, content in notes if status == "active"}
    assert {(note, audience) for _, audience, note, *_ in chunks} == active.keys()
    assert all(passage in active[note, audience] for _, audience, note, _, passage in chunks)
    own = [
        (audience, *entry, id_)
        for id_, audience, _, packed, _ in chunks
        for entry in postings.inverted(postings.unpack(packed))[["term", "count", "weight"]].tolist()
    ]
    expected = Counter((audience, term, weight, id_) for audience, term, _, weight, id_ in own)
    assert Counter(await rows("audience_id, term, weight, chunk_id", "postings")) == expected
    terms = {(audience, term): count for audience, term, count in await rows("audience_id, term, chunk_count", "terms")}
    assert terms == Counter((audience, term) for audience, term, *_ in own)
    assert sorted(await rows("chunk_id, audience_id", "embeddings")) == sorted(chunk[:2] for chunk in chunks)
    coverage = dict(await rows("audience_id, chunk_count", "coverage"))
    for id_, chunk_count, term_count in await tx.fetch("SELECT id, chunk_count, term_count FROM visible_audiences"):
        assert chunk_count == coverage.get(id_, 0) == sum(chunk[1] == id_ for chunk in chunks)
        assert term_count == sum(postings.unpack(chunk[3])["count"].sum() for chunk in chunks if chunk[1] == id_)


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (1, 2))])
async def test_any_history_leaves_memory_and_its_index_exact(as_, database, project, seed):
    principal = member("ana", project, role=Role.admin, clearance="restricted")
    client, model, rng = as_(principal), {}, random.Random(seed)
    for _ in range(6):
        for _ in range(10):
            await step(client, project, model, rng)
        async with database.read(principal) as tx:
            await assert_index_is_exact(tx)
    stored = [note for status in STATUS_AFTER.values() for note in await listed(client, project, status=status)]
    assert {note["id"] for note in stored} == model.keys()
    for note in stored:
        expected = model[note["id"]]
        assert Note(*(note[name] for name in [*CHOICES, "status"]), expected.history) == expected
        if note["status"] != "deleted":
            assert [
                old["content"] for old in await every(client, url(note, "revisions"), "revisions")
            ] == expected.history
