"""A file's bytes through its grammar, within the limits, and on past a syntax error."""

import importlib
import time
import unicodedata
from importlib.util import decode_source
from itertools import pairwise

from tree_sitter import Node, Parser, Point, Range

from ptolemy.code.languages.extractor import Extractor
from ptolemy.code.languages.manifests import read_manifest
from ptolemy.code.parsed import MAX_FILE_BYTES, MAX_PATH, MAX_ROWS, Language, ParsedFile, content_hash
from ptolemy.errors import Invalid, TooLarge

_EXTRACTORS = {"python": "Python", "go": "Go", "rust": "Rust", "java": "Java", "javascript": "JavaScript"}
_MINIFIED_BYTES, _MINIFIED_LINE = 10_000, 500
_SECONDS, _SECONDS_A_BYTE = 1.0, 5e-6
"""Processor time for one file, some thirty times what code takes: recovering from errors in junk is not linear."""
_CHUNK = 4096


def read(path: str, language: Language, content: bytes) -> ParsedFile:
    if len(content) > MAX_FILE_BYTES or len(path) > MAX_PATH:
        raise TooLarge(f"{path[:MAX_PATH]} is over the limit of 2 MiB for a source file, or {MAX_PATH} for its path")
    text = _decoded(path, language, content)
    lines, digest = text.count("\n"), content_hash(content)
    if language == "manifest":
        try:
            package, paths = read_manifest(path.rpartition("/")[2], text)
        except ValueError as error:
            return ParsedFile(path, language, digest, lines, error_line=getattr(error, "lineno", 1))
        return ParsedFile(path, language, digest, lines, package=package, bindings=paths[:MAX_ROWS])
    if language in ("javascript", "typescript") and len(text) > max(_MINIFIED_BYTES, lines * _MINIFIED_LINE):
        raise Invalid(f"{path} is minified; index the source that it was built from")
    try:
        extractor = _extractor(path, language)
        found, error_line = _Reading(extractor, path, extractor.prepared(text).encode()).extract()
    except (LookupError, ValueError, AttributeError) as error:  # one odd file must not end a whole tree's indexing
        raise Invalid(f"{path} has syntax that the code index fails on, which is a bug; please report it") from error
    rows = (found.symbols, found.imports, list(found.references.values()), found.binding_rows())
    if max(len(found.symbols), len(found.imports), len(found.references), len(found.bindings)) > MAX_ROWS:
        raise TooLarge(f"{path} has more than {MAX_ROWS:,} definitions, imports or calls")
    is_test = found.in_tests
    return ParsedFile(path, language, digest, lines, error_line, is_test, found.package, found.doc, *rows)


def _decoded(path: str, language: Language, content: bytes) -> str:
    try:
        text = decode_source(content) if language == "python" else content.decode("utf-8-sig")
    except (UnicodeError, SyntaxError, LookupError):
        text = "\0"
    if "\0" in text:
        raise Invalid(f"{path} is not UTF-8 text; save it as UTF-8")
    text = unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n"))
    return text if text.endswith("\n") or not text else text + "\n"


def _extractor(path: str, language: Language) -> type[Extractor]:
    name = _EXTRACTORS.get(language) or ("Tsx" if path.lower().endswith("x") else "TypeScript")
    module = importlib.import_module(f"{__package__}.{'javascript' if language == 'typescript' else language}")
    extractor: type[Extractor] = getattr(module, name)
    return extractor


class _Reading:
    def __init__(self, extractor: type[Extractor], path: str, source: bytes) -> None:
        self.extractor, self.path, self.source = extractor, path, source
        self.deadline = time.thread_time() + _SECONDS + _SECONDS_A_BYTE * len(source)

    def extract(self) -> tuple[Extractor, int | None]:
        """An unclosed bracket can swallow the rest of a file, so a broken one is also read a definition at a time."""
        whole = self._from([self._tree(None)])
        if whole[1] is None:
            return whole
        starts = sorted({0, *(found.start() for found in self.extractor.TOP_LEVEL.finditer(self.source))})
        row, roots = 0, []
        for start, end in pairwise([*starts, len(self.source)]):
            first, row = row, row + self.source.count(b"\n", start, end)
            roots.append(self._tree([Range((first, 0), (row, 0), start, end)]))
        pieces = self._from(roots)
        return pieces if pieces[1] and len(pieces[0].symbols) >= len(whole[0].symbols) else whole

    def _tree(self, ranges: list[Range] | None) -> Node:
        parser = Parser(self.extractor.compiled()[0])
        if ranges:
            parser.included_ranges = ranges
        root = parser.parse(self._chunk).root_node
        if time.thread_time() > self.deadline:
            raise Invalid(f"{self.path} takes too long to parse; if it is generated or not code, have it ignored")
        return root

    def _chunk(self, offset: int, _: Point) -> bytes:
        return self.source[offset : offset + _CHUNK] if time.thread_time() <= self.deadline else b""

    def _from(self, roots: list[Node]) -> tuple[Extractor, int | None]:
        found = self.extractor(self.path, self.source)
        for root in roots:
            found.read(root)
        return found, next((_error_line(root) for root in roots if root.has_error), None)


def _error_line(node: Node) -> int:
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    # An error node begins with whatever was sound before it; the first loose token is nearer to the fault.
    node = next((child for child in node.children if not child.child_count and not child.is_extra), node)
    return node.start_point[0] + 1
