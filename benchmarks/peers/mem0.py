"""Mem0 with its defaults, on pgvector, with a local embedder and no LLM."""

import json
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from benchmarks.peers import environments
from benchmarks.servers import LIMIT, Found
from benchmarks.sets import Document
from scripts.postgres import PostgresServer, free_port


class Mem0:
    name = "mem0"

    def __init__(self, worker: subprocess.Popen[str], log: Path) -> None:
        self._worker, self._log, self.pid = worker, log, worker.pid
        self._behind: dict[str, str] = {}

    def _call(self, method: str, **arguments: object) -> tuple[list[str], float]:
        assert self._worker.stdin and self._worker.stdout
        print(json.dumps([method, arguments]), file=self._worker.stdin, flush=True)
        if not (reply := self._worker.stdout.readline()):
            raise SystemExit(f"Mem0 stopped. Its log ends:\n{self._log.read_text()[-3000:]}")
        ids, seconds = json.loads(reply)
        return ids, seconds

    def save(self, project: str, documents: Sequence[Document]) -> float:
        messages = [{"role": "user", "content": environments.full_text(document)} for document in documents]
        ids, seconds = self._call("add", messages=messages, user_id=project, infer=False)
        self._behind.update(zip(ids, (document["id"] for document in documents), strict=True))
        return seconds

    def search(self, project: str, question: str) -> Found:
        ids, seconds = self._call("search", query=question, filters={"user_id": project}, top_k=LIMIT)
        return Found([{self._behind[id_]} for id_ in ids], seconds)


@contextmanager
def running(postgres: PostgresServer, threads: int) -> Iterator[Mem0]:
    store = {"connection_string": postgres.new_database()["migration_url"], "embedding_model_dims": 384}
    unused = {"api_key": "unused", "openai_base_url": f"http://127.0.0.1:{free_port()}"}
    config = {
        "vector_store": {"provider": "pgvector", "config": store},
        "embedder": {"provider": "huggingface", "config": {"model": environments.model(environments.EMBEDDER)}},
        "llm": {"provider": "openai", "config": unused},
    }
    # Without -P, Python would import this file in place of Mem0.
    command = [environments.install("mem0") / "python", "-P", Path(__file__).with_name("mem0_worker.py")]
    with tempfile.TemporaryDirectory() as folder, (Path(folder) / "log").open("w") as log:
        env = environments.variables(threads) | {"MEM0_TELEMETRY": "False", "MEM0_DIR": folder}
        pipe = subprocess.PIPE
        with subprocess.Popen(
            [*map(str, command), json.dumps(config)], env=env, stdin=pipe, stdout=pipe, stderr=log, text=True
        ) as worker:
            try:
                yield Mem0(worker, Path(log.name))
            finally:
                worker.terminate()
