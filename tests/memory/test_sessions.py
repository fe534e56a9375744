from urllib.parse import quote

from tests.support.memory import every, get, member, save, save_all


async def test_a_session_is_started_read_in_order_and_ended(client, project):
    body = {"project": project, "id": "2024/03 stand-up?/end"}
    path = f"/api/sessions/{quote(body['id'], safe='')}"
    assert [(await client.post("/api/sessions", json=body)).status_code for _ in range(2)] == [201, 200]
    turns = [{"content": f"turn {n}", "session_id": body["id"], "created_at": "2024-03-01"} for n in range(5)]
    turns[2]["scope"] = "personal"
    saved = await save_all(client, project, turns)
    assert await every(client, path, "observations", project=project, limit=2) == saved

    ended, again = [(await client.post(f"{path}/end", params={"project": project})).json() for _ in range(2)]
    assert ended == again
    assert (ended["observation_count"], bool(ended["ended_at"])) == (5, True)
    assert await every(client, "/api/sessions", "sessions", project=project, status="ended") == [ended]
    assert await every(client, "/api/sessions", "sessions", project=project, status="active") == []


async def test_sessions_are_listed_once_each_and_the_latest_first(client, project):
    days = {"a": 1, "b": 3, "c": 3, "d": 2}
    for scope in ("project", "personal"):
        notes = [
            {"content": "x", "session_id": s, "created_at": f"2024-01-0{d}", "scope": scope} for s, d in days.items()
        ]
        await save_all(client, project, notes)
    sessions = await every(client, "/api/sessions", "sessions", project=project, limit=1)
    assert [(session["id"], session["observation_count"]) for session in sessions] == [(id_, 2) for id_ in "cbda"]


async def test_one_id_in_two_projects_is_two_sessions(as_, project):
    ana = as_(member("ana", project, f"{project}-2"))
    for name in (project, f"{project}-2"):
        await save(ana, name, "x", session_id="s")
    assert (await ana.post("/api/sessions/s/end")).status_code == 400
    assert (await ana.post("/api/sessions/s/end", params={"project": project})).status_code == 200
    assert (await get(ana, "/api/sessions/s", project=f"{project}-2"))["ended_at"] is None


async def test_a_personal_session_is_neither_seen_nor_ended_by_others(as_, project):
    ana, bo = as_(member("ana", project)), as_(member("bo", project))
    await ana.post("/api/sessions", json={"project": project, "id": "s", "scope": "personal"})
    assert (await bo.get("/api/sessions/s")).status_code == (await bo.post("/api/sessions/s/end")).status_code == 404
    assert (await bo.post("/api/sessions", json={"project": project, "id": "s"})).status_code == 201
