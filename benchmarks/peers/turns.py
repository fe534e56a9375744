"""Gives several systems the same work in turns, so that other load on the machine falls on them alike."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Protocol

from benchmarks.figures import latencies
from benchmarks.servers import BATCH, Found, batches, peak_mib
from benchmarks.sets import Corpus, Document, Question, grade, percentages

BLOCK = 10
"""How many questions one system answers before the next has its turn."""


class System(Protocol):
    name: str
    pid: int

    def save(self, project: str, documents: Sequence[Document]) -> float: ...
    def search(self, project: str, question: str) -> Found: ...


def search(systems: Sequence[System], asked: Sequence[tuple[str, str]]) -> list[list[Found]]:
    """Each system's replies to the (project, question) pairs. Who goes first alternates."""
    found: list[list[Found]] = [[] for _ in systems]
    order = list(zip(systems, found, strict=True))
    for start in range(0, len(asked), BLOCK):
        for system, replies in order:
            replies += [system.search(*pair) for pair in asked[start : start + BLOCK]]
        order.reverse()
    return found


def save(systems: Sequence[System], corpora: Sequence[Corpus], *, singly_too: bool) -> list[dict[str, float]]:
    """Each system's saves a second. With `singly_too`, every second batch is saved one document to a call."""
    counts: Counter[str] = Counter()
    seconds: list[dict[str, float]] = [defaultdict(float) for _ in systems]
    for corpus in corpora:
        for number, batch in enumerate(batches(corpus.documents, min(BATCH, len(corpus.documents) // 2))):
            mode, calls = ("single", batches(batch, 1)) if singly_too and number % 2 else ("batch", [batch])
            counts[mode] += len(batch)
            for system, spent in zip(systems, seconds, strict=True):
                spent[mode] += sum(system.save(corpus.name, call) for call in calls)
    return [{f"{mode}_saves_per_s": round(counts[mode] / spent[mode], 1) for mode in counts} for spent in seconds]


def compare(
    systems: Sequence[System],
    corpora: Sequence[Corpus],
    asked: Sequence[tuple[str, Question]],
    warm_up: Sequence[str],
    *,
    singly_too: bool,
) -> dict[str, dict[str, float]]:
    for system in systems:
        system.save("warm-up", [{"id": str(number), "content": text} for number, text in enumerate(warm_up)])
    rates = save(systems, corpora, singly_too=singly_too)
    search(systems, [(corpora[number % len(corpora)].name, text) for number, text in enumerate(warm_up)])
    replies = search(systems, [(project, question.text) for project, question in asked])
    figures = {}
    for system, rate, found in zip(systems, rates, replies, strict=True):
        grades = [grade(each.ranking, question.gold) for each, (_, question) in zip(found, asked, strict=True)]
        times = latencies([each.seconds for each in found])
        peak = peak_mib(system.pid)
        figures[system.name] = {"questions": len(asked), **percentages(grades), **times, **rate, "peak_mib": peak}
    return figures
