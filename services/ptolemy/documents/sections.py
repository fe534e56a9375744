"""Cuts a document's text into sections. Each format is one function in `FORMATS`."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.token import Token


@dataclass(frozen=True, slots=True)
class Section:
    headings: tuple[str, ...]
    """From the outermost heading down to the section's own. Text before the first heading has none."""
    text: str


Splitter = Callable[[str], list[Section]]

_BLOCKS = MarkdownIt().disable("inline")
_INLINE = MarkdownIt()
# A Markdown parser would take the closing line for the underline of a heading.
_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(?=[\w-]+:).*?\n---[ \t]*$", re.DOTALL | re.MULTILINE)


def plain_text(text: str) -> list[Section]:
    return [Section((), text.strip())] if text.strip() else []


def markdown(text: str) -> list[Section]:
    """One section for each heading. A heading that only introduces deeper ones lives on in their `headings`."""
    lines = text.split("\n")
    tokens = _BLOCKS.parse(_FRONT_MATTER.sub(lambda matter: "\n" * matter[0].count("\n"), text))
    sections: list[Section] = []
    trail: dict[int, str] = {}
    start = 0

    def close(end: int, next_depth: int) -> None:
        body = "\n".join(lines[start:end]).strip()
        if not body and trail and next_depth <= max(trail):
            body = trail[max(trail)]
        if body:
            sections.append(Section(tuple(filter(None, trail.values())), body))

    for index, token in enumerate(tokens):
        if token.type == "heading_open" and token.level == 0 and token.map:
            depth = int(token.tag[1])
            close(token.map[0], depth)
            trail = {above: name for above, name in trail.items() if above < depth}
            trail[depth] = " ".join(_words(_INLINE.parseInline(tokens[index + 1].content)).split())
            start = token.map[1]
    close(len(lines), 0)
    return sections


def _words(tokens: list[Token]) -> str:
    """A heading as it reads, without its markup."""
    return "".join(map(_read, tokens))


def _read(token: Token) -> str:
    if token.type in ("text", "text_special", "code_inline"):
        return token.content
    return " " if token.type.endswith("break") else _words(token.children or [])


FORMATS: dict[str, Splitter] = {
    ".md": markdown,
    ".markdown": markdown,
    ".txt": plain_text,
    ".text": plain_text,
}
