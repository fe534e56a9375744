"""A passage as sentences that can be quoted alone, whether it is Markdown, a short note or a turn of dialogue."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from ptolemy.retrieval.terms import terms

Kind = Literal["prose", "item", "row", "code"]

_HEADING = re.compile(r"#{1,6}\s+(.*)")
_ITEM = re.compile(r"(?:[-*+•]|\d{1,3}[.)])\s+(?:\[[ xX]\]\s+)?")
_RULE = re.compile(r"[\s|:=*_-]{3,}")
_LABEL = re.compile(r"([^\W\d][\w .'-]{0,40}):\s+(?=\S)")
_LINK = re.compile(r"!?\[([^\[\]]{0,200})\]\([^()\s]{0,500}\)")
_EMPHASIS = re.compile(r"(?<![\w*`])\*\*(\w[^*]{0,200})\*\*")
_CELLS = re.compile(r"(?<!\\)\|")
_END = re.compile(r"`[^`]{0,200}`|(?P<end>[.!?][\"')”’]?\s+(?=\S)|[。！？।]\s*)")
_ABBREVIATION = re.compile(r"(?:\b(?:[A-Z]|Mrs?|Ms|Dr|Prof|St|Jr|Sr|No|Inc|Ltd|vs|approx|cf|al|[Ff]ig)|\b\w\.[a-z])$")
_PRONOUN = re.compile(r"(?:It|Its|They|Their|He|His|She|Her|This|That|These|Those)\b")


@dataclass(frozen=True)
class Sentence:
    text: str
    kind: Kind = "prose"
    heading: str = ""
    speaker: str = ""
    """Who said it, in a turn that begins with its author's name."""

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(terms(self.text))

    @property
    def asks(self) -> bool:
        return self.text.endswith(("?", "？"))

    @property
    def refers_back(self) -> bool:
        return bool(_PRONOUN.match(self.text))


def sentences(passage: str, author: str | None = None) -> list[Sentence]:
    found = []
    speaker = ""
    for kind, heading, block in _blocks(passage):
        if kind in ("code", "row"):
            found.append(Sentence(block, kind, heading))
            continue
        if label := _LABEL.match(block):
            speaker = label[1] if author and label[1].casefold() == author.casefold() else ""
            block = block[label.end() :] if speaker else block
        found += (Sentence(text, kind, heading, speaker) for text in split(_unmarked(block)))
    return found or [Sentence(text) for text in split(" ".join(passage.strip("# \n").split()))]


def split(text: str) -> Iterator[str]:
    start = 0
    for stop in _END.finditer(text):
        if not stop["end"] or (
            stop[0][0] == "." and _ABBREVIATION.search(text, max(0, stop.start() - 8), stop.start())
        ):
            continue
        yield text[start : stop.end()].strip()
        start = stop.end()
    if rest := text[start:].strip():
        yield rest


def _unmarked(text: str) -> str:
    if "](" in text or "**" in text:
        text = _EMPHASIS.sub(r"\1", _LINK.sub(r"\1", text))
    return " ".join(text.split())


def _blocks(passage: str) -> Iterator[tuple[Kind, str, str]]:
    """Paragraphs, list items, table rows and code blocks, each with the heading above it."""
    heading = ""
    columns: list[str] = []
    kind: Kind = "prose"
    held: list[str] = []

    def flush() -> Iterator[tuple[Kind, str, str]]:
        if block := ("\n" if kind == "code" else " ").join(held).strip():
            yield kind, heading, block
        held.clear()

    lines = passage.lstrip("\ufeff").splitlines()
    for raw, following in zip(lines, [*lines[1:], ""], strict=False):
        line = raw.strip().lstrip("> ")
        if line.startswith(("```", "~~~")):
            yield from flush()
            # A passage may begin inside a block; its closing fence is then bare, and a blank line follows.
            kind = "prose" if kind == "code" or not following.strip() else "code"
        elif kind == "code":
            held.append(raw.rstrip())
        elif title := _HEADING.match(line):
            yield from flush()
            kind, heading = "prose", _unmarked(title[1])
        elif not line or _RULE.fullmatch(line):
            yield from flush()
            kind = "prose"
        elif line.startswith("|"):
            yield from flush()
            cells = [_unmarked(cell) for cell in _CELLS.split(line.strip("|"))]
            if "-" in following and _RULE.fullmatch(following):
                columns = cells
            else:
                yield "row", heading, _row(cells, columns)
        elif item := _ITEM.match(line):
            yield from flush()
            kind = "item"
            held.append(line[item.end() :])
        else:
            if held and not _is_wrapped(held[-1], line):
                yield from flush()
            held.append(line)
    yield from flush()


def _is_wrapped(above: str, line: str) -> bool:
    """Whether a line break falls inside a sentence, as in wrapped prose, and not between the lines of a terse note."""
    return len(above) >= 60 or (line[0].islower() and not _LABEL.match(line))


def _row(cells: list[str], columns: list[str]) -> str:
    """A table row in words: `k (Default: 8; Meaning: how many are read)`."""
    names = columns if len(columns) == len(cells) else [""] * len(cells)
    rest = [f"{name}: {cell}" if name else cell for name, cell in zip(names[1:], cells[1:], strict=True) if cell]
    return f"{cells[0]} ({'; '.join(cell.rstrip('.') for cell in rest)})" if rest else cells[0]
