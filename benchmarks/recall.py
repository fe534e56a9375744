"""Retrieval quality on five public sets, through HTTP, on SQLite and on PostgreSQL, with the default settings.

Each file is saved to a project of its own. `--ablate` then restarts the server on the same data with each stage off in
turn. The reliability table sets a reply's `confidence` against how often a gold document is among its first five. It
includes questions asked of an unrelated set, which always count as misses.
"""

import argparse
import statistics
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks import sets
from benchmarks.figures import finish, latencies, print_table, progress
from benchmarks.servers import Ptolemy, batches, chart_postgres
from ptolemy.settings.memory import RetrievalSettings


class Target(NamedTuple):
    metric: str
    bar: float
    aim: float
    unrelated: str
    """The set whose questions this one cannot answer."""


TARGETS = {
    "locomo": Target("recall@5", 75, 82, "hotpotqa"),
    "musique": Target("recall@5", 70, 78, "cosqa"),
    "hotpotqa": Target("recall@5", 93, 97, "scifact"),
    "scifact": Target("ndcg@10", 72, 76, "musique"),
    "cosqa": Target("recall@10", 78, 85, "locomo"),
}
UNRELATED_QUESTIONS = 50
BANDS = 5


class Outcome(NamedTuple):
    confidence: float
    hit: bool
    related: bool


@contextmanager
def store(name: str) -> Iterator[Ptolemy]:
    if name == "sqlite":
        with tempfile.TemporaryDirectory() as folder:
            yield Ptolemy.on_sqlite(folder)
    else:
        with chart_postgres() as postgres:
            yield Ptolemy.on_postgres(postgres)


def load(server: Ptolemy, corpora: Sequence[sets.Corpus]) -> float:
    """Returns documents a second."""
    seconds = sum(server.save(corpus.name, batch) for corpus in corpora for batch in batches(corpus.documents))
    return round(sum(len(corpus.documents) for corpus in corpora) / seconds, 1)


def score(server: Ptolemy, corpora: Sequence[sets.Corpus]) -> tuple[dict[str, float], list[Outcome]]:
    grades, seconds, outcomes = [], [], []
    for corpus in corpora:
        for question in corpus.questions:
            found = server.search(corpus.name, question.text)
            grades.append(sets.grade(found.ranking, question.gold))
            seconds.append(found.seconds)
            outcomes.append(Outcome(found.confidence, grades[-1]["recall@5"] > 0, related=True))
    return {"questions": len(grades), **sets.percentages(grades), **latencies(seconds)}, outcomes


def ask_unrelated(server: Ptolemy, folder: Path, name: str, project: str) -> list[Outcome]:
    questions = sets.questions_of(folder, TARGETS[name].unrelated)
    asked = [questions[position] for position in sets.spread(len(questions), UNRELATED_QUESTIONS)]
    return [Outcome(server.search(project, text).confidence, hit=False, related=False) for text in asked]


def reliability(outcomes: Sequence[Outcome]) -> tuple[dict[str, dict[str, float]], float]:
    """A row for each band of confidence, and the mean gap between confidence and hit rate."""
    rows, error = {}, 0.0
    for band in range(BANDS):
        if within := [each for each in outcomes if min(int(each.confidence * BANDS), BANDS - 1) == band]:
            confidence = statistics.fmean(each.confidence for each in within)
            hits = statistics.fmean(each.hit for each in within)
            error += abs(confidence - hits) * len(within) / len(outcomes)
            rows[f"{band / BANDS:.1f} to {(band + 1) / BANDS:.1f}"] = {
                "questions": len(within),
                "of them unrelated": sum(not each.related for each in within),
                "mean confidence": round(confidence, 2),
                "gold in first five": round(hits, 2),
            }
    return rows, round(error, 3)


def ablate(server: Ptolemy, loaded: dict[str, list[sets.Corpus]], whole: dict[str, Any]) -> dict[str, dict[str, float]]:
    def row(scores: dict[str, dict[str, float]]) -> dict[str, float]:
        return {f"{name} {TARGETS[name].metric}": each[TARGETS[name].metric] for name, each in scores.items()}

    rows = {"Every stage": row(whole)}
    for switch in RetrievalSettings.model_fields:
        progress(f"Searching without {switch}")
        with server.running(**{f"retrieval_{switch}": False}):
            rows[f"Without `{switch}`"] = row({name: score(server, corpora)[0] for name, corpora in loaded.items()})
    return rows


def measure(store_name: str, loaded: dict[str, list[sets.Corpus]], args: argparse.Namespace) -> dict[str, Any]:
    scores, outcomes = {}, []
    with store(store_name) as server:
        with server.running():
            for name, corpora in loaded.items():
                progress(f"Saving and searching {name} on {store_name}")
                rate = load(server, corpora)
                figures, related = score(server, corpora)
                scores[name] = figures | {"saves_per_s": rate}
                outcomes += related + ask_unrelated(server, args.sets, name, corpora[0].name)
        bars = {name: "{} {} (aim {})".format(*TARGETS[name]) for name in scores}
        print_table(store_name, {name: {"bar": bars[name], **each} for name, each in scores.items()})
        bands, error = reliability(outcomes)
        print_table(f"Confidence on {store_name}", bands)
        result = {"sets": scores, "reliability": bands, "calibration_error": error}
        if args.ablate:
            result["ablation"] = rows = ablate(server, loaded, scores)
            print_table(f"Stages on {store_name}", rows)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    sets.add_arguments(parser)
    sets.add_choices(parser, "--only", list(TARGETS))
    sets.add_choices(parser, "--store", ["sqlite", "postgres"])
    parser.add_argument("--ablate", action="store_true", help="also search with each stage off")
    args = parser.parse_args()
    loaded = {name: sets.read(args.sets, name, args.documents) for name in args.only}
    results = {name: measure(name, loaded, args) for name in args.store}
    missed = [
        f"{name} on {store_name}"
        for store_name, result in results.items()
        for name, figures in result["sets"].items()
        if figures[TARGETS[name].metric] < TARGETS[name].bar
    ]
    finish({**results, "cut_to_documents": args.documents}, missed)


if __name__ == "__main__":
    main()
