"""The part of a passage to show in a list of results."""

_LENGTH = 280
_LEAD = 60


def snippet(passage: str, idf: dict[str, float]) -> str:
    """The window that holds the most weight of the question's terms. A stem is near enough to a prefix of its word."""
    text = " ".join(passage.split())
    if len(text) <= _LENGTH:
        return text
    lowered = text.lower()
    found = [(at, weight) for term, weight in idf.items() if (at := lowered.find(term.removesuffix("i") or term)) >= 0]

    def weight_from(start: int) -> float:
        return sum(weight for at, weight in found if start <= at < start + _LENGTH - 20)

    start = max([0, *(min(max(0, at - _LEAD), len(text) - _LENGTH) for at, _ in found)], key=weight_from)
    end = start + _LENGTH
    if start:
        start = text.find(" ", start, start + 20) + 1 or start
    if end < len(text) and (space := text.rfind(" ", end - 20, end)) > 0:
        end = space
    return f"{'…' if start else ''}{text[start:end]}{'…' if end < len(text) else ''}"
