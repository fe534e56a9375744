"""Hindsight's server with its defaults, which include a cross-encoder, and no LLM."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import httpx

from benchmarks.peers import environments
from benchmarks.servers import LIMIT, Found, listening
from benchmarks.sets import Document
from scripts.postgres import PostgresServer, free_port


class Hindsight:
    name = "hindsight"

    def __init__(self, http: httpx.Client, pid: int) -> None:
        self._http, self.pid = http, pid

    def _post(self, project: str, path: str, body: object) -> tuple[httpx.Response, float]:
        started = time.perf_counter()
        reply = self._http.post(f"/v1/default/banks/{project}/{path}", json=body)
        return reply.raise_for_status(), time.perf_counter() - started

    def save(self, project: str, documents: Sequence[Document]) -> float:
        items = [
            {"content": environments.full_text(each), "document_id": each["id"], "timestamp": each.get("created_at")}
            for each in documents
        ]
        return self._post(project, "memories", {"items": items})[1]

    def search(self, project: str, question: str) -> Found:
        reply, seconds = self._post(project, "memories/recall", {"query": question})
        documents = dict.fromkeys(row["document_id"] for row in reply.json()["results"])
        return Found([{id_} for id_ in documents][:LIMIT], seconds)


@contextmanager
def running(postgres: PostgresServer, threads: int) -> Iterator[Hindsight]:
    port = free_port()
    settings = {
        "HOST": "127.0.0.1",
        "PORT": str(port),
        "LLM_PROVIDER": "none",
        "OTEL_TRACES_ENABLED": "false",
        "DATABASE_URL": postgres.new_database()["migration_url"],
        "EMBEDDINGS_LOCAL_MODEL": environments.model(environments.EMBEDDER),
        "RERANKER_LOCAL_MODEL": environments.model(environments.RERANKER),
    }
    env = environments.variables(threads) | {"LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    env |= {f"HINDSIGHT_API_{name}": value for name, value in settings.items()}
    command = [str(environments.install("hindsight") / "hindsight-api")]
    with (
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=600, trust_env=False) as http,
        listening(command, env, http, "/health") as process,
    ):
        yield Hindsight(http, process.pid)
