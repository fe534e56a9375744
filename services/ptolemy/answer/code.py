"""Symbols in an answer: those that answer the question, and those that the cited notes are about."""

from dataclasses import replace

from ptolemy.answer.evidence import Claim, Evidence
from ptolemy.answer.sufficiency import SETTLED_CONFIDENCE
from ptolemy.retrieval.mentions import references
from ptolemy.retrieval.results import Retrieval, SymbolHit

MOST_ANSWERING = 2
MOST_RELATED = 8
MOST_MENTIONED = 2
BESIDE_NOTES = 0.75
"""What a symbol must score to be added, unmentioned, to an answer from notes."""


def answering(retrieval: Retrieval) -> list[SymbolHit]:
    found = [symbol for symbol in retrieval.symbols if symbol.answers]
    return found[: MOST_RELATED if found and found[0].relation else MOST_ANSWERING]


def mentioned(retrieval: Retrieval, notes: list[Evidence]) -> list[SymbolHit]:
    """By these notes, the first note's first."""
    found = {s.id: s for note in notes for s in retrieval.symbols if note.hit.id in s.mentioned_by}
    return list(found.values())


def with_symbols(retrieval: Retrieval, quotations: list[Claim]) -> list[Claim]:
    """A note brings the symbols that its quoted words name. A short one is about whatever it names."""
    if not retrieval.symbols:
        return quotations
    own = [_described(symbol) for symbol in answering(retrieval)]
    if retrieval.code_first:
        about = {id_ for symbol in answering(retrieval) for id_ in symbol.mentioned_by}
        others = [claim for claim in quotations if claim.evidence.hit.id in about]
        if len(own) == MOST_RELATED:
            own[-1] = replace(own[-1], text=f"{own[-1].text} There may be more.")
        is_sure = retrieval.confidence >= SETTLED_CONFIDENCE and not retrieval.symbols[0].relation
        return [*own, *(others[:2] or quotations[:is_sure])]
    if quotations:
        own = [claim for claim in own[:1] if claim.evidence.hit.score >= BESIDE_NOTES]
    brought: dict[str, SymbolHit] = {}
    for claim in quotations:
        note = claim.evidence
        names = {reference.name for reference in references(claim.excerpt)}
        for symbol in mentioned(retrieval, [note]):
            last = symbol.name.rpartition("/" if symbol.kind == "file" else ".")[2]
            if last in names or (claim is quotations[0] and len(note.sentences) <= 4):
                brought[symbol.id] = symbol
    own = [claim for claim in own if claim.evidence.hit.id not in list(brought)[:MOST_MENTIONED]]
    return [*quotations, *own, *map(_located, list(brought.values())[:MOST_MENTIONED])]


def _described(symbol: SymbolHit) -> Claim:
    if symbol.relation:
        place = "" if symbol.kind == "file" else f" ({symbol.path}:{symbol.line_start})"
        return _claim(symbol, f"{symbol.relation.removesuffix('.')}{place}.")
    return _claim(symbol, f"{symbol.place} {symbol.doc}".strip())


def _located(symbol: SymbolHit) -> Claim:
    return _claim(symbol, symbol.place)


def _claim(symbol: SymbolHit, text: str) -> Claim:
    return Claim(text, Evidence("", symbol), text)
