"""SQLite to PostgreSQL to SQLite, after seeded histories of everything that the API can do to memory."""

import json
import random
import uuid
from contextlib import AsyncExitStack

import pytest

from ptolemy.settings import Settings
from tests.support.code import SHOP, index
from tests.support.memory import every, get
from tests.support.serving import TOKEN
from tests.transfer.sites import open_site, parsed

STATUSES = ("active", "archived", "superseded", "deleted")
WORDS = [
    "billing",
    "orders",
    "cache",
    "Miso",
    "backup",
    "東京",
    "naïve",
    "a\u2028b",
    "\x01",
    '"quoted"',
    "x\r\ny",
    "🐈",
]
TIMES = ["0002-06-01T00:00:00Z", "2024-02-29T12:00:00.000001+05:30", "9998-01-01T00:00:00Z"]


@pytest.fixture(scope="module")
async def sites(postgres, tmp_path_factory):
    databases = [{}, postgres.new_database(), {}]
    async with AsyncExitStack() as stack:
        settings = [Settings(data=tmp_path_factory.mktemp("data"), database=each, token=TOKEN) for each in databases]
        yield [await stack.enter_async_context(open_site(each)) for each in settings]


async def live(http, project, dice, steps):
    """A step that the API refuses is part of life too."""
    pick, known = dice.choice, []

    def maybe(**choices):
        return {name: pick(values) for name, values in choices.items() if dice.random() < 0.35}

    def place():
        return {"project": project} | maybe(
            subject_id=["ann", "owner"], scope=["personal"], classification=["restricted"]
        )

    def text():
        return " ".join(dice.choices(WORDS, k=3)) + " note"

    def said():
        return " ".join(f"{pick(['Billing', 'Search'])} listens on port {pick([80, 81])}." for _ in range(pick([1, 2])))

    for _ in range(steps):
        (id_, subject), (other, _) = (pick(known or [(uuid.uuid4(), "ann")]) for _ in range(2))
        one, session = f"observations/{id_}", maybe(session_id=["b", "A", "é/1"], created_at=TIMES, author=["Bo"])
        extras = maybe(topic_key=["k", "l"], title=[text()], tags=[["x"], ["y", "x"]], importance=[0.1, 1 / 3])
        changes = maybe(content=[text()], scope=["personal", "project"], classification=["public"], source=["a.md"])
        edge = {"source_id": str(id_), "target_id": str(other)} | maybe(type=["supersedes"], valid_until=TIMES)
        method, path, body = pick(
            [
                *3 * [("POST", "observations", place() | session | extras | {"content": pick([text(), "Again."])})],
                *3 * [("POST", "capture", place() | session | {"content": said() + pick(["", " Miso is a cat."])})],
                *2 * [("PUT", one, changes), ("POST", "graph/edges", edge)],
                pick(
                    [("DELETE", one, None), *(("POST", f"{one}/{to}", None) for to in ("archive", "restore", "purge"))]
                ),
                ("DELETE", one, None),
                ("POST", "capture/consolidate", {"project": project} | maybe(session_id=["b"])),
                pick([("POST", "sessions", place() | {"id": "idle"}), ("POST", "sessions/b/end", None)]),
            ]
        )
        params = {"subject_id": subject} if path.startswith((one, "graph/", "sessions/")) else {}
        params |= {"project": project} if path.startswith("sessions/") else {}
        reply = await http.request(method, f"/api/{path}", json=body, params=params)
        assert reply.status_code < 500 and "query parameter" not in reply.text, reply.text
        if reply.is_success and path in ("observations", "capture"):
            made = reply.json()
            ids = [made.get("id") or made["turn_id"], *(fact["id"] for fact in made.get("facts", []))]
            known += [(each, body.get("subject_id", "local-owner")) for each in ids if each]


async def replies(http, project, owner, namesake):
    """All that the API says of a project, with the owner and the one who has its other name called the same."""
    seen = {
        "projects": project in await get(http, "/api/projects"),
        "stats": await get(http, "/api/stats", project=project),
    }
    seen["sessions"] = await every(http, "/api/sessions", "sessions", project=project)
    seen["graph"] = await get(http, "/api/graph/project-graph", project=project)
    seen["edges"] = await every(http, "/api/graph/edges", "edges", project=project)
    for n, subject in enumerate([owner, namesake, "ann"]):
        whose = {"project": project, "subject_id": subject}
        only = {"scope": "personal"} if n else {}
        for status in STATUSES:
            seen[f"{n} {status}"] = found = await every(
                http, "/api/observations", "observations", status=status, **whose, **only
            )
            for each in found:
                if each["revision"] > 1 and status != "deleted":
                    path = f"/api/observations/{each['id']}/revisions"
                    seen[f"{n} {each['id']}"] = await every(http, path, "revisions", subject_id=subject)
        hits = (await get(http, "/api/search", q="billing port note", limit=100, **whose))["results"]
        seen[f"{n} search"] = sorted(hit["id"] for hit in hits)
    return json.loads(json.dumps(seen).replace(f'"{owner}"', '"me"').replace(f'"{namesake}"', '"namesake"'))


async def carry_on(site, project):
    """What becomes of things that are said again, or said otherwise, after the move."""
    again = await site.http.post("/api/observations", json={"project": project, "content": "Again."})
    outcomes = [again.status_code, again.json()["reinforcements"]]
    for text in ("Billing listens on port 80.", "Search listens on port 81.", "Billing listens on port 99."):
        captured = await site.post("capture", project=project, content=text)
        turn = await get(site.http, f"/api/observations/{captured['turn_id']}")
        outcomes += [turn["reinforcements"], [(fact["outcome"], len(fact["supersedes"])) for fact in captured["facts"]]]
    await site.post("capture/consolidate", project=project)
    counts = parsed(await site.export(project))[-1]["counts"]
    return outcomes, counts


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
async def test_a_history_comes_back_from_postgres_as_it_left(sites, seed):
    home, cluster, back = sites
    project = f"history-{seed}"
    await live(home.http, project, random.Random(seed), 80)
    first = await home.export(project)
    counts = parsed(first)[-1]["counts"]
    assert counts.keys() >= {"session", "observation", "revision", "edge", "capture", "mention", "derivation"}

    for source, target in ((home, cluster), (cluster, back)):
        data = await source.export(project)
        outcome = await target.take(data)
        assert (outcome.added, outcome.unchanged, outcome.conflicts) == (counts, {}, [])
        outcome = await target.take(data)
        assert (outcome.added, outcome.unchanged, outcome.conflicts) == ({}, counts, [])

    assert await back.export(project) == first
    expected = await replies(home.http, project, "local-owner", "owner")
    assert await replies(cluster.http, project, "owner", "local-owner") == expected
    assert await replies(back.http, project, "local-owner", "owner") == expected
    assert await carry_on(cluster, project) == await carry_on(home, project)


@pytest.mark.slow
async def test_the_code_index_moves_and_one_that_differs_stays(sites, project):
    home, cluster, back = sites
    await index(home.runtime, project)
    await index(
        home.runtime, project, {"main.go": "package main\n\nfunc Émit() {}\n"}, "vault", classification="restricted"
    )
    first = await home.export(project)
    for source, target in ((home, cluster), (cluster, back)):
        data = await source.export(project)
        outcome = await target.take(data)
        assert (outcome.added["code_file"], outcome.added["code_repository"], outcome.conflicts) == (5, 2, [])
        outcome = await target.take(data)
        assert (outcome.added, outcome.conflicts) == ({}, [])
    assert await back.export(project) == first
    asked = {"project": project, "q": "What calls backoff()?"}
    found = await get(cluster.http, "/api/search", **asked)
    assert found["symbols"] and found == await get(home.http, "/api/search", **asked)
    assert (await index(back.runtime, project)).unchanged == len(SHOP)

    await index(back.runtime, project, SHOP | {"shop/retry.py": "def pause(): pass\n"})
    changed = await back.export(project)
    assert len((await back.take(first)).conflicts) == 2  # the file and its repository
    assert await back.export(project) == changed
