"""Turns one file into the observations that it stands for."""

import re
from collections import Counter
from dataclasses import dataclass, field

from ptolemy.credentials import holds_private_key, masked
from ptolemy.documents import keys
from ptolemy.documents.files import MOST_BYTES, decode, tidy
from ptolemy.documents.finding import Tree
from ptolemy.documents.formats import format_of
from ptolemy.documents.html import html
from ptolemy.documents.sections import Section, markdown, plain_text
from ptolemy.documents.skipping import Reason
from ptolemy.documents.stored import Observation
from ptolemy.errors import Invalid, TooLarge

_SPLITTERS = {"markdown": markdown, "html": html, "text": plain_text}
_TITLE_LENGTH = 512
_SECTION_BYTES = 2**20
# Two lines that agree in these and in their scope are one observation.
_IDENTITY = ("content", "title", "subject_id", "author", "session_id", "created_at")


@dataclass(frozen=True, slots=True)
class Entry:
    fields: Observation
    line: int | None = None


@dataclass(slots=True)
class Contents:
    entries: list[Entry] = field(default_factory=list)
    bad_lines: list[str] = field(default_factory=list)
    masked: bool = False
    skipped: Reason | None = None

    def mask(self, text: str) -> str:
        safe = masked(text)
        self.masked |= safe != text
        return safe


def read(tree: Tree, path: str, project: str) -> Contents:
    """Raises `Invalid` or `TooLarge` if nothing in the file can be used."""
    try:
        with tree.documents[path].open("rb") as file:
            raw = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise Invalid(str(error.strerror)) from None
    kind = format_of(path)
    if kind == "records":
        return _records(tree, path, project, raw)
    text = tidy(_text(raw))
    if holds_private_key(text):
        return Contents(skipped="secret")
    sections = _SPLITTERS[str(kind)](text)
    # A page's markup can break a key up.
    if kind == "html" and any(holds_private_key(section.text) for section in sections):
        return Contents(skipped="secret")
    return _sections(tree, path, project, sections)


def _text(raw: bytes) -> str:
    if len(raw) > MOST_BYTES:
        raise TooLarge(f"it is larger than the limit of {MOST_BYTES >> 20} MiB; split it")
    return decode(raw)


def _sections(tree: Tree, path: str, project: str, sections: list[Section]) -> Contents:
    if any(len(section.text.encode()) > _SECTION_BYTES for section in sections):
        raise TooLarge("it has a section that is longer than the limit of 1 MiB; split it")
    contents = Contents()
    seen: Counter[tuple[str, ...]] = Counter()
    label = path.rpartition("/")[2] if tree.loose else path
    for section in sections:
        headings = tuple(map(contents.mask, section.headings))
        seen[headings] += 1
        fields = {
            "project": project,
            "topic_key": keys.key(tree, path, headings, seen[headings]),
            "title": " › ".join((label, *headings))[:_TITLE_LENGTH].strip(),
            "content": contents.mask(section.text),
            "source": tree.source(path),
        }
        contents.entries.append(Entry(fields))
    return contents


def _records(tree: Tree, path: str, project: str, raw: bytes) -> Contents:
    from ptolemy.documents import records  # it brings in numpy, which no other format needs

    named = path in tree.named
    if records.is_export(raw):
        raise Invalid("it is an export of Ptolemy's memory; load it with `ptolemy import`")
    unrelated = records.is_unrelated(raw)
    if unrelated and not named and b"\0" not in raw:
        return Contents(skipped="records")
    contents, text = Contents(), _text(raw)
    if re.match(r"\s*\[\s*\{", text):
        raise Invalid("it holds a JSON array; write one object a line, as `jq -c '.[]'` does")
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            fields = records.observation(line, project)
        except Invalid as error:
            contents.bad_lines.append(f"line {number}: {error.message}")
            continue
        if fields.get("topic_key", "").startswith(keys.PREFIX):
            del fields["topic_key"]  # a line must not pass for another file's section
        fields |= {name: contents.mask(fields[name]) for name in ("content", "title", "source") if name in fields}
        key = keys.key(tree, path, fields.get("scope", "project"), [fields.get(name) for name in _IDENTITY])
        contents.entries.append(Entry({"topic_key": key, "source": tree.source(path)} | fields, number))
    if unrelated and not contents.entries and len(contents.bad_lines) > 1:
        raise Invalid(f"none of its {len(contents.bad_lines):,} lines is an observation; {contents.bad_lines[0]}")
    return contents
