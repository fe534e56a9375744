"""Ptolemy's own time in `/chat`: against a search, and with many callers at once."""

import shlex
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx

from benchmarks.answers.asking import chat
from benchmarks.answers.standin import spent_file
from benchmarks.servers import Ptolemy, listening
from benchmarks.startup import ENV
from ptolemy.resources.brain import Phase
from ptolemy.settings import Settings
from scripts.postgres import PostgresServer, free_port

CALLERS = 32
MODEL_SECONDS = 1.0
ROUNDS = 3


@contextmanager
def chatting(server: Ptolemy, postgres: PostgresServer | None) -> Iterator[Ptolemy]:
    """Runs the server, and yields the one that has `/chat`. On PostgreSQL that is a second process, as in the chart."""
    with server.running():
        if postgres is None:
            yield server
        else:
            with server.service("rag").running() as rag:
                yield rag


@contextmanager
def with_standin(server: Ptolemy, postgres: PostgresServer | None) -> Iterator[tuple[Ptolemy, Path]]:
    """As `chatting`, with the scripted model as the Brain. Also yields the file that holds the seconds of a reply."""
    with tempfile.TemporaryDirectory() as folder:
        model, program = Path(folder, "standin.gguf"), Path(folder, "llama-server")
        model.write_text("0")
        command = [sys.executable, str(Path(__file__).with_name("standin.py"))]
        if postgres is None:
            program.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
            program.chmod(0o700)
            with server.running(brain_model=model, brain_binary=program):
                yield server, model
            return
        port = free_port()
        url = f"http://127.0.0.1:{port}"
        with (
            httpx.Client(base_url=url, trust_env=False) as http,
            listening([*command, "--port", str(port), "--model", str(model)], ENV, http, "/health"),
        ):
            _announce(postgres, url)
            with chatting(server, postgres) as rag:
                yield rag, model


def _announce(postgres: PostgresServer, url: str) -> None:
    """Writes the row that the operator writes for a Brain that is ready."""
    given = Settings()
    postgres.sql(
        f"""INSERT INTO brains
                (tenant_id, workspace_id, name, phase, endpoint, reason, message, detail, revision, failures)
            VALUES ('{given.tenant_id}', '{given.workspace_id}', '{given.brain.name}', '{Phase.READY.value}', '{url}',
                '', '', '', 'standin', 0)""",
        database=postgres.sql("SELECT datname FROM pg_database WHERE datname LIKE 'test%'"),
    )


def answerable(server: Ptolemy, asked: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    """Giving up is cheap, so those questions are not timed. This also warms the server."""
    replies = [chat(server, *each) for each in asked]
    if degraded := {code for reply in replies for code in reply["degraded"]}:
        raise SystemExit(f"answers were degraded, so their times mean nothing: {', '.join(sorted(degraded))}")
    return [each for each, reply in zip(asked, replies, strict=True) if not reply["gave_up"]]


def _seconds(server: Ptolemy, each: tuple[str, str]) -> float:
    started = time.perf_counter()
    chat(server, *each)
    return time.perf_counter() - started


def _spent(model: Path | None) -> float:
    return sum(map(float, spent_file(model).read_text().split())) if model else 0


def against_search(
    server: Ptolemy, rag: Ptolemy, asked: Sequence[tuple[str, str]], model: Path | None = None
) -> dict[str, float]:
    """Calls alternate, and a question's two calls are half the list apart, so that neither warms the other.

    The scripted model's time, by its own clock, is taken off each call. Reaching it and the audit commit stay in.
    """
    half = len(asked) // 2
    for each in asked:
        server.search(*each)  # to be as warm as `answerable` left the other
    chats, in_model, searches = [], [], []
    for one, other in zip(asked, [*asked[half:], *asked[:half]], strict=True):
        before = _spent(model)
        seconds = _seconds(rag, one)
        in_model.append(_spent(model) - before)
        chats.append(seconds - in_model[-1])
        searches.append(server.search(*other).seconds)
    chat_ms, search_ms = 1000 * statistics.median(chats), 1000 * statistics.median(searches)
    return {
        "search_p50_ms": round(search_ms, 1),
        "chat_p50_ms": round(chat_ms, 1),
        "model_p50_ms": round(1000 * statistics.median(in_model), 2),
        "ratio": round(chat_ms / search_ms, 2),
    }


def at_once(server: Ptolemy, model: Path, asked: Sequence[tuple[str, str]]) -> dict[str, float]:
    """Seconds until the last caller has its answer. Serialised, the ratio would be the number of callers."""
    model.write_text(str(MODEL_SECONDS))
    callers = [asked[n % len(asked)] for n in range(CALLERS)]
    one = statistics.median(_seconds(server, each) for each in callers[:ROUNDS])
    rounds = []
    with ThreadPoolExecutor(CALLERS) as pool:
        for _ in range(ROUNDS):
            started = time.perf_counter()
            replies = list(pool.map(lambda each: chat(server, *each), callers))
            rounds.append(time.perf_counter() - started)
            if any(reply["degraded"] for reply in replies):
                raise SystemExit("concurrent answers were degraded")
    many = statistics.median(rounds)
    return {"one_s": round(one, 2), f"{CALLERS}_s": round(many, 2), "ratio": round(many / one, 2)}
