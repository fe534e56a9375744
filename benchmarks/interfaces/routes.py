"""The HTTP routes that the dashboard, the terminal UI and the MCP tools rest on."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from benchmarks.interfaces.project import PROJECT, RARE
from benchmarks.interfaces.sites import Site
from benchmarks.interfaces.timing import Job, Jobs


@contextmanager
def jobs(site: Site) -> Iterator[Jobs]:
    oldest, newest = site.oldest(), site.get("/api/observations", limit=1)["observations"][0]
    middle = datetime.fromisoformat(newest["created_at"]) - timedelta(days=365)
    sessions = site.get("/api/sessions", limit=100)
    session = sessions["sessions"][-1]["id"]
    filters: dict[str, dict[str, str]] = {
        **{f"rare {name}": {name: RARE[name]} for name in ("type", "author", "tag")},
        "common tag": {"tag": "billing"},
        "type, author and tag": {"type": "pattern", "author": "ada", "tag": "billing"},
        "session": {"session_id": session},
        "personal": {"scope": "personal"},
        "past week": {"since": (middle + timedelta(days=358)).isoformat()},
        "over a year old": {"until": middle.isoformat()},
    }
    only_in_lists = {"archived": {"status": "archived"}, "rare source": {"source": RARE["source"]}}
    only_in_lists["rare source prefix"] = {"source_prefix": RARE["source"][:-3]}

    def get(path: str, **query: str | int) -> Job:
        return lambda _: site.get(path, **query)

    def inside(path: str, **query: str | int) -> Job:
        return get(path, project=PROJECT, **query)

    def search(**query: str) -> Job:
        return lambda n: site.get("/api/search", q=site.questions[n], limit=20, **query)

    def post(path: str, **body: object) -> object:
        return site.http.post(path, json=body).raise_for_status().json()

    def save(n: int) -> object:
        note = {"content": f"Someone asked: {site.questions[n]}", "author": "ada", "tags": ["api"], "session_id": "new"}
        return post("/api/observations", project=PROJECT, **note)

    yield {
        "stats": inside("/api/stats"),
        "projects": get("/api/projects"),
        "sessions": inside("/api/sessions"),
        "sessions, a later page": inside("/api/sessions", cursor=sessions["next_cursor"] or ""),
        **{f"sessions, {status}": inside("/api/sessions", status=status) for status in ("active", "ended")},
        "a session": inside(f"/api/sessions/{session}"),
        "list": inside("/api/observations"),
        **{f"list, {name}": inside("/api/observations", **query) for name, query in (filters | only_in_lists).items()},
        "an observation": get(f"/api/observations/{oldest['id']}"),
        "revisions": get(f"/api/observations/{oldest['id']}/revisions"),
        "edges": inside("/api/graph/edges"),
        "edges of a hub": inside("/api/graph/edges", observation_id=oldest["id"]),
        "neighbours of a hub": get(f"/api/graph/neighbours/{oldest['id']}", depth=2),
        "graph of 300 nodes": inside("/api/graph/project-graph", depth=3, max_nodes=300),
        "search": search(),
        "search, one word": lambda n: site.get("/api/search", q=max(site.questions[n].split(), key=len), limit=20),
        "search, the whole project": inside("/api/search", q="What are the main themes of this project?"),
        **{f"search, {name}": search(**query) for name, query in filters.items()},
        "answer": lambda n: post("/api/agent/answer", project_id=PROJECT, question=site.questions[n]),
        "audit": inside("/api/audit"),
        "audit, rare outcome": inside("/api/audit", outcome="denied"),
        "save": save,
        "save, then search": lambda n: (save(-1 - n), search()(n)),
        "revise, then search": lambda n: (
            site.http.put(f"/api/observations/{newest['id']}", json={"content": site.questions[n]}).raise_for_status(),
            search()(n),
        ),
    }
