"""One pass over a syntax tree, shared by every language.

A query picks the nodes of interest in C, and a language's handlers see them in source order. Local variables are
replaced by what they hold as the pass goes, so `s = Store(); s.save()` leaves `Store.().save`, and a call on a
local of unknown type leaves nothing that could be mistaken for a global.
"""

import re
from collections.abc import Callable
from typing import Any, ClassVar, Literal, TypeVar

from tree_sitter import Language, Node, Query, QueryCursor

from ptolemy.code.languages.text import preamble, signature
from ptolemy.code.parsed import CALLED, MAX_NAME, OWNER, Binding, Import, Kind, Reference, Symbol

MAX_DEPTH = 500
_MAX_STEPS = 24
_FUNCTIONS = ("function", "method")
_Handler = TypeVar("_Handler", bound=Callable[..., None])
_Compiled = tuple[Language, Query, list[Callable[..., None]]]
_COMPILED: dict[type, _Compiled] = {}


def on(*node_types: str) -> Callable[[_Handler], _Handler]:
    def mark(handler: _Handler) -> _Handler:
        handler.__dict__["node_types"] = node_types
        return handler

    return mark


def called(expression: str | None) -> str | None:
    return expression and f"{expression}.{CALLED}"


class Extractor:
    GRAMMAR: ClassVar[Callable[[], object]]
    TEST_PATH: ClassVar[re.Pattern[str]]
    TOP_LEVEL: ClassVar[re.Pattern[bytes]]
    """A line at which parsing can start afresh after a syntax error."""
    DOC_MARKER: ClassVar[bytes] = b"/**"
    NAMES: ClassVar[frozenset[str]]
    MEMBERS: ClassVar[dict[str, tuple[str, str]]]
    """Node types such as `a.b`, with the fields of both sides."""
    CALLS: ClassVar[dict[str, str]]
    """Node types that give the result of a call or an instance of a type, with the field that names it."""
    WRAPPERS: ClassVar[dict[str, int]]
    """Node types that stand for one of their named children, with its position."""
    PATTERNS: ClassVar[frozenset[str]] = frozenset()
    """Node types under which names are bound."""

    def __init__(self, path: str, source: bytes) -> None:
        self.source = source
        self.in_tests = bool(self.TEST_PATH.search(path))
        self.package = self.doc = ""
        self.symbols: list[Symbol] = []
        self.imports: list[Import] = []
        self.references: dict[tuple[str, int | None, str], Reference] = {}
        self.bindings: dict[tuple[int | None, str], str] = {}
        self.defined: dict[tuple[int | None, str], int] = {}
        self.scope: int | None = None
        self.in_function = False
        self.locals: dict[str, str | None] = {}
        self._shadowed: list[tuple[str, str | None]] = []
        self._frames: list[tuple[int, Callable[..., None], tuple[Any, ...]]] = []
        self._documented_row = -1

    @classmethod
    def compiled(cls) -> _Compiled:
        if cls not in _COMPILED:
            language = Language(cls.GRAMMAR())
            handlers = [
                (node_type, handler)
                for handler in (getattr(cls, name) for name in dir(cls))
                for node_type in getattr(handler, "node_types", ())
                if language.id_for_node_kind(node_type, True)  # JavaScript shares TypeScript's handlers
            ]
            query = Query(language, " ".join(f"({node_type}) @n" for node_type, _ in handlers))
            _COMPILED[cls] = language, query, [handler for _, handler in handlers]
        return _COMPILED[cls]

    @staticmethod
    def prepared(text: str) -> str:
        """The text as the grammar is to see it, with every line in its place."""
        return text

    def read(self, root: Node) -> None:
        _, query, handlers = self.compiled()
        cursor, frames = QueryCursor(query), self._frames
        cursor.set_max_start_depth(MAX_DEPTH)
        for pattern, captures in cursor.matches(root):
            node = captures["n"][0]
            start = node.start_byte
            while frames and frames[-1][0] <= start:
                _, finish, arguments = frames.pop()
                finish(*arguments)
            try:
                handlers[pattern](self, node)
            except (IndexError, ValueError):
                if not node.has_error:  # a broken node may lack any of its parts
                    raise
        while frames:
            _, finish, arguments = frames.pop()
            finish(*arguments)

    def text(self, node: Node | None) -> str:
        if node is None:
            return ""
        start, end = node.byte_range
        return self.source[start : min(end, start + MAX_NAME)].decode(errors="ignore")

    def field(self, node: Node, name: str) -> str:
        return self.text(node.child_by_field_name(name))

    # Scopes and local variables

    def enter(self, node: Node, symbol: int | None = None, *, function: bool = False) -> None:
        """Opens a scope that lasts to the node's end."""
        self._frames.append((node.end_byte, self._leave, (self.scope, self.in_function, len(self._shadowed))))
        if symbol is not None:
            self.scope, self.in_function = symbol, self.symbols[symbol].kind in _FUNCTIONS
        self.in_function |= function

    def _leave(self, scope: int | None, in_function: bool, shadowed: int) -> None:
        self.scope, self.in_function = scope, in_function
        while len(self._shadowed) > shadowed:
            name, value = self._shadowed.pop()
            if value == name:
                self.locals.pop(name, None)
            else:
                self.locals[name] = value

    def bind(self, name: str, value: str | None) -> None:
        self._shadowed.append((name, self.locals.get(name, name)))
        self.locals[name] = value if value and len(value) <= MAX_NAME else None

    def bind_pattern(self, pattern: Node | None, value: str | None = None, after: Node | None = None) -> None:
        """A lone name gets the value, and the names of a pattern get none. `x = x.next()` binds after its node."""
        waiting = [pattern] if pattern else []
        while waiting:
            node = waiting.pop()
            kind = node.type
            if kind in self.PATTERNS:
                skipped = node.child_by_field_name("type") or node.child_by_field_name("right")
                waiting += [child for child in node.named_children if child != skipped]
                value = None
            elif kind.endswith(("identifier", "identifier_pattern")):
                if after:
                    self._frames.append((after.end_byte, self.bind, (self.text(node), value)))
                else:
                    self.bind(self.text(node), value)

    # Expressions

    def expression(self, node: Node | None, steps: int = 0) -> str | None:
        if node is None or steps > _MAX_STEPS:
            return None
        kind = node.type
        if kind in self.NAMES:
            name = self.text(node)
            return self.locals.get(name, name)
        if sides := self.MEMBERS.get(kind):
            left = self.expression(node.child_by_field_name(sides[0]), steps + 1)
            return left and f"{left}.{self.field(node, sides[1])}"
        if field := self.CALLS.get(kind):
            return called(self.expression(node.child_by_field_name(field), steps + 1))
        if kind in self.WRAPPERS:
            children = node.named_children
            return self.expression(children[self.WRAPPERS[kind]], steps + 1) if children else None
        return self.special(node, kind, steps + 1)

    def special(self, node: Node, kind: str, steps: int) -> str | None:
        """The expressions that a language's tables cannot describe."""
        return None

    def value(self, node: Node, type_field: str = "type", value_field: str = "value") -> str | None:
        """What a declaration holds: an instance of its type or, without one, its initialiser."""
        if declared := node.child_by_field_name(type_field):
            return called(self.expression(declared))
        return self.expression(node.child_by_field_name(value_field))

    # Rows

    def above(self, node: Node) -> tuple[str, bytes]:
        row, column = node.start_point
        if row == self._documented_row:
            return "", b""
        self._documented_row = row
        return preamble(self.source, node.start_byte - column, self.DOC_MARKER)

    def define(
        self,
        node: Node,
        kind: Kind,
        name: str | None = None,
        *,
        stop: Node | None = None,
        prefix: str = "",
        doc: str | None = None,
        owner: str | None = None,
        test: bool = False,
        tag: str = "",
    ) -> int:
        """Adds a symbol whose signature ends at `stop`, or at its body. `owner` is a type declared elsewhere."""
        name = (self.field(node, "name") if name is None else name)[:MAX_NAME] or "(anonymous)"
        at, parent, qualified = len(self.symbols), self.scope, name
        if owner:
            self.hold(at, OWNER, owner)
            short = owner.rpartition(".")[2]
            parent, qualified = self.defined.get((parent, short), parent), f"{short}.{name}"
        else:
            self.defined.setdefault((parent, name), at)
            if name in self.locals and kind != "method":
                self.bind(name, name)
        if self.scope is not None:
            qualified = f"{self.symbols[self.scope].qualified_name}.{qualified}"[-MAX_NAME:]
        stop = stop or node.child_by_field_name("body")
        header = (prefix + signature(self.source, node, stop.start_byte if stop else node.end_byte))[:MAX_NAME]
        doc = self.above(node)[0] if doc is None else doc
        first, (last, column) = node.start_point[0] + 1, node.end_point
        self.symbols.append(
            Symbol(kind, name, qualified, header, doc, first, max(first, last + bool(column)), parent, test, tag)
        )
        return at

    def in_type(self) -> bool:
        return self.scope is not None and not self.in_function and self.symbols[self.scope].kind != "module"

    def hold(self, scope: int | None, name: str, value: str | None) -> None:
        """Two different values for one name leave it unknown."""
        if value and len(value) <= MAX_NAME and self.bindings.setdefault((scope, name), value) != value:
            self.bindings[scope, name] = ""

    def refer(self, node: Node, target: str | None, kind: Literal["calls", "inherits", "implements"] = "calls") -> None:
        if target and len(target) <= MAX_NAME and (key := (kind, self.scope, target)) not in self.references:
            self.references[key] = Reference(kind, self.scope, target, node.start_point[0] + 1)

    def inherit(self, bases: list[Node]) -> None:
        for base in bases:
            self.refer(base, self.expression(base), "inherits")

    def add_import(
        self,
        node: Node,
        module: str,
        name: str = "",
        alias: str = "",
        *,
        deferred: bool = False,
        exported: bool = False,
    ) -> None:
        if alias in self.locals:
            self.bind(alias, alias)
        line, deferred = node.start_point[0] + 1, deferred or self.in_function
        self.imports.append(Import(module[:MAX_NAME], name, alias, line, self.scope, deferred, exported))

    def binding_rows(self) -> list[Binding]:
        return [Binding(scope, name[:MAX_NAME], value) for (scope, name), value in self.bindings.items()]
