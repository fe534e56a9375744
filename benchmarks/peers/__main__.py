"""Ptolemy beside Mem0 and Hindsight, and its own growth to 100,000 observations.

All three use one PostgreSQL server with durable commits, all-MiniLM-L6-v2, the same number of threads and no LLM.
Ptolemy runs the model's 8-bit ONNX file, its default, and the peers run it in torch. Ptolemy (`ptolemy service api`)
and Hindsight are timed over HTTP; Mem0 is timed inside its own process. They take turns at the same work, after a
warm-up on other questions, and no timed question is asked twice.

Saving: Ptolemy and Mem0 get the same documents, alternately 100 to a call and 100 one at a time. Mem0's batch is one
`add(messages, infer=False)`. `ingest_speedup` is Ptolemy's rate in batches over the faster of Mem0's two rates;
`single_ingest_speedup` compares one at a time with one at a time. Each headline is the worse of LoCoMo and MuSiQue.

Hindsight takes seconds for a search, so by default it, and Ptolemy beside it, answer an evenly spaced sample of
LoCoMo's questions over all of its documents.
"""

import argparse
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from benchmarks import sets
from benchmarks.figures import finish, print_table, progress
from benchmarks.peers import environments, growth, hindsight, mem0, turns
from benchmarks.servers import Ptolemy, chart_postgres
from scripts.postgres import PostgresServer

FULL_SIZE = 100_000
AT_LEAST = {"search_speedup": 2.0, "ingest_speedup": 3.0, "recall_over_hindsight": 0.1}
AT_MOST = {"growth_100k": 3.0, "peak_mib": 600.0, "slowest_during_import_ms": 1000.0}
"""A request counts as stalled after a second, which is when Kubernetes gives up on a probe by default."""

Start = Callable[[PostgresServer, int], AbstractContextManager[turns.System]]


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    sets.add_arguments(parser)
    sets.add_choices(parser, "--only", ["mem0", "hindsight", "growth"])
    parser.add_argument("--threads", type=int, default=1, help="for each system's models in the comparisons")
    parser.add_argument("--size", type=int, default=FULL_SIZE, help="observations in the large project")
    parser.add_argument("--hindsight-questions", type=int, default=30, metavar="N", help="the size of its sample")
    parser.add_argument("--hindsight-all", action="store_true", help="every question of both sets; an hour or more")
    args = parser.parse_args()
    if args.size < growth.SMALL:
        parser.error(f"--size must be at least {growth.SMALL}")
    return args


def beside(
    start: Start, postgres: PostgresServer, args: argparse.Namespace, name: str, *, slow: bool = False
) -> dict[str, dict[str, float]]:
    """One set, with a new process and database on each side."""
    corpora = sets.read(args.sets, name, args.documents)
    asked = [(corpus.name, question) for corpus in corpora for question in corpus.questions]
    total = len(asked)
    if slow and not args.hindsight_all:
        asked = [asked[position] for position in sets.spread(total, args.hindsight_questions)]
    warm_up = sets.questions_of(args.sets, "hotpotqa")[: 2 if slow else 30]
    with (
        start(postgres, args.threads) as peer,
        Ptolemy.on_postgres(postgres).running(embedder_threads=args.threads) as ours,
    ):
        progress(f"Comparing with {peer.name} on {name}")
        figures = turns.compare([ours, peer], corpora, asked, warm_up, singly_too=not slow)
    documents = sum(len(corpus.documents) for corpus in corpora)
    print_table(f"{name}: {documents:,} documents, {len(asked)} of {total} questions", figures)
    return figures


def against_mem0(postgres: PostgresServer, args: argparse.Namespace) -> dict[str, Any]:
    results = {name: beside(mem0.running, postgres, args, name) for name in ("locomo", "musique")}
    pairs = [(each["ptolemy"], each["mem0"]) for each in results.values()]
    batch, single = "batch_saves_per_s", "single_saves_per_s"
    speedups = {
        "search_speedup": min(theirs["p50_ms"] / ours["p50_ms"] for ours, theirs in pairs),
        "ingest_speedup": min(ours[batch] / max(theirs[batch], theirs[single]) for ours, theirs in pairs),
        "single_ingest_speedup": min(ours[single] / theirs[single] for ours, theirs in pairs),
    }
    print("ingest_speedup: our batches over Mem0's faster rate. single_ingest_speedup: one at a time on both.")
    return {name: round(value, 2) for name, value in speedups.items()} | {"mem0": results}


def against_hindsight(postgres: PostgresServer, args: argparse.Namespace) -> dict[str, Any]:
    names = ["locomo", "musique"] if args.hindsight_all else ["locomo"]
    results = {name: beside(hindsight.running, postgres, args, name, slow=True) for name in names}
    lead = min(each["ptolemy"]["recall@5"] - each["hindsight"]["recall@5"] for each in results.values())
    return {"recall_over_hindsight": round(lead, 1), "hindsight": results}


def at_size(postgres: PostgresServer, args: argparse.Namespace) -> dict[str, Any]:
    progress(f"Importing {args.size:,} observations")
    grown = growth.measure(postgres, args.sets, args.size)
    return {
        "growth_100k": grown["ratio"] if args.size == FULL_SIZE else None,
        "peak_mib": grown["peak_mib"],
        "slowest_during_import_ms": max(each["max_ms"] for each in grown["during_import"].values()),
        "growth": grown,
    }


def main() -> None:
    args = arguments()
    parts = {"mem0": against_mem0, "hindsight": against_hindsight, "growth": at_size}
    figures: dict[str, Any] = dict.fromkeys(["search_speedup", "ingest_speedup", "growth_100k"])
    with chart_postgres() as postgres:
        for name in args.only:
            figures |= parts[name](postgres, args)
        shown = {name: postgres.sql(f"SHOW {name}") for name in ("server_version", "shared_buffers", "fsync")}
    measured = {name: value for name, value in figures.items() if value is not None}
    missed = [name for name, bar in AT_LEAST.items() if measured.get(name, bar) < bar]
    missed += [name for name, bar in AT_MOST.items() if measured.get(name, bar) > bar]
    setup = {"threads": args.threads, "cut_to_documents": args.documents, "postgres": shown, "pins": environments.PINS}
    finish(figures | setup | {"bars": AT_LEAST | AT_MOST}, missed)


if __name__ == "__main__":
    main()
