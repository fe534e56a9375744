"""The part of a passage to show in a list of results."""

from bisect import bisect
from itertools import accumulate

_LENGTH = 280
_LEAD = 60


def snippet(passage: str, idf: dict[str, float]) -> str:
    """The window that holds the most weight of the question's terms. A stem is near enough to a prefix of its word."""
    text = " ".join(passage.split())
    if len(text) <= _LENGTH:
        return text
    lowered = text.lower()
    found = sorted((at, idf[term]) for term in idf if (at := lowered.find(term.removesuffix("i") or term)) >= 0)
    places, before = [at for at, _ in found], [0, *accumulate(weight for _, weight in found)]
    start, most = 0, 0.0
    for first, at in enumerate(places):
        opening = 0 if at < _LENGTH - 20 and not first else min(max(0, at - _LEAD), len(text) - _LENGTH)
        if (held := before[bisect(places, max(at, opening + _LENGTH - 20))] - before[first]) > most:
            start, most = opening, held
    end = start + _LENGTH
    if start:
        start = text.find(" ", start, start + 20) + 1 or start
    if end < len(text) and (space := text.rfind(" ", end - 20, end)) > 0:
        end = space
    return f"{'…' if start else ''}{text[start:end]}{'…' if end < len(text) else ''}"
