"""How search slows as one project grows, and whether a bulk import holds other requests up.

The small and the large project each have their own server and database, with the default number of threads, and
answer the same questions in turns. The small one holds the first thousand of the large one's texts.
"""

import itertools
import random
import re
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from benchmarks import sets
from benchmarks.figures import latencies, print_table, progress
from benchmarks.peers import turns
from benchmarks.servers import Ptolemy, batches, peak_mib
from scripts.postgres import PostgresServer

SMALL = 1000
PROJECT = "growth"
PROBE_GAP_S = 0.25


def texts(folder: Path, count: int) -> list[sets.Document]:
    """Distinct notes: a sentence of one prose set, then the first six words of another of its sentences."""
    pools = []
    for name in ("locomo", "musique", "hotpotqa", "scifact"):
        prose = (document["content"] for corpus in sets.read(folder, name) for document in corpus.documents)
        sentences = (sentence.split() for text in prose for sentence in re.split(r"(?<=[.!?])\s+", text))
        pools.append([words for words in sentences if 6 <= len(words) <= 24])
    chance = random.Random(0)
    made: dict[str, str] = {}
    while len(made) < count:
        first, second = chance.sample(chance.choice(pools), 2)
        text = " ".join(first + second[:6])
        made.setdefault(text.casefold(), text)
    return [{"id": str(number), "content": text} for number, text in enumerate(made.values())]


def import_under_watch(server: Ptolemy, documents: list[sets.Document], questions: list[str]) -> dict[str, Any]:
    """Save batch after batch while two other clients each send a request every quarter of a second."""
    done, endless = threading.Event(), itertools.cycle(questions)

    def watch(request: Callable[[], object]) -> dict[str, float]:
        seconds: list[float] = []
        while not seconds or not done.wait(PROBE_GAP_S):
            started = time.perf_counter()
            request()
            seconds.append(time.perf_counter() - started)
        return {"requests": len(seconds), **latencies(seconds)}

    with ThreadPoolExecutor() as pool:
        searches = pool.submit(watch, lambda: server.search(PROJECT, next(endless)))
        probes = pool.submit(watch, lambda: server.http.get("/livez").raise_for_status())
        try:
            spent = 0.0
            for number, batch in enumerate(batches(documents), 1):
                spent += server.save(PROJECT, batch)
                if number % 100 == 0:
                    progress(f"Imported {number * len(batch):,} in {spent:.0f} s")
        finally:
            done.set()
    during = {"search": searches.result(), "livez": probes.result()}
    return {"saves_per_s": round(len(documents) / spent, 1), "during_import": during}


def measure(postgres: PostgresServer, folder: Path, size: int) -> dict[str, Any]:
    documents, others = texts(folder, size), sets.questions_of(folder, "hotpotqa")
    with Ptolemy.on_postgres(postgres).running() as small, Ptolemy.on_postgres(postgres).running() as large:
        for batch in batches(documents[:SMALL]):
            small.save(PROJECT, batch)
        imported = import_under_watch(large, documents, others[20:] + sets.questions_of(folder, "scifact"))
        turns.search([small, large], [(PROJECT, text) for text in others[:20]])
        searches = {}
        for name in ("locomo", "musique"):
            questions = sets.questions_of(folder, name)
            asked = [(PROJECT, questions[position]) for position in sets.spread(len(questions), 100)]
            before, after = (latencies([each.seconds for each in got]) for got in turns.search([small, large], asked))
            searches[name] = {
                "small_p50_ms": before["p50_ms"],
                "large_p50_ms": after["p50_ms"],
                "large_p95_ms": after["p95_ms"],
                "ratio": round(after["p50_ms"] / before["p50_ms"], 2),
            }
        peak = peak_mib(large.pid)
    print_table(f"Questions, at {SMALL:,} and {size:,} observations", searches)
    print_table("During the import", imported["during_import"])
    print(f"The import saved {imported['saves_per_s']} a second. The server's memory peaked at {peak} MiB.")
    ratio = max(each["ratio"] for each in searches.values())
    return {"size": size, "ratio": ratio, "peak_mib": peak, "searches": searches, **imported}
