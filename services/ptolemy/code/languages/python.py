"""Python's definitions, imports and calls."""

import re
from typing import ClassVar

import tree_sitter_python
from tree_sitter import Node

from ptolemy.code.languages.extractor import Extractor, called, on
from ptolemy.code.languages.text import summary
from ptolemy.code.parsed import ALL, CALLED, SUPER, Kind

_TRANSPARENT = {"Optional", "Annotated", "Final", "ClassVar"}
_QUOTED_NAME = re.compile(r"""["']([\w.]+)(?: \| None)?["']""").fullmatch
_MANY_COMMENTS = re.compile(r"\n(?:[ \t\f]*+#.*+\n(?:[ \t\f]*+\n)*+){20,}+")
_STRINGS = (rf"{mark * 3}(?:[^{mark}\\]++|\\(?s:.)|{mark}(?!{mark * 2}))*+(?:{mark * 3})?" for mark in "\"'")
_LINE_STRINGS = (rf"{mark}(?:[^{mark}\\\n]++|\\(?s:.))*+{mark}?" for mark in "\"'")
_COMMENT_OR_STRING = re.compile("|".join((f"({_MANY_COMMENTS.pattern})", "#.*", *_STRINGS, *_LINE_STRINGS)))


class Python(Extractor):
    GRAMMAR = tree_sitter_python.language
    TEST_PATH = re.compile(r"(^|/)(tests?/|test_[^/]*$|tests\.py$|conftest\.py$)|_tests?\.py$")
    TOP_LEVEL = re.compile(rb"^(?:@.*\n){0,20}(?:async def|def|class) ", re.MULTILINE)
    NAMES = frozenset({"identifier"})
    MEMBERS: ClassVar = {"attribute": ("object", "attribute")}
    CALLS: ClassVar = {"call": "function"}
    WRAPPERS: ClassVar = {"await": 0, "parenthesized_expression": 0, "type": 0}
    PATTERNS = frozenset({
        *("pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern", "dictionary_splat_pattern"),
        *("as_pattern_target", "tuple"),
    })  # fmt: skip

    _type_checking_until = 0
    _decorators: tuple[int, list[str]] = (0, [])

    @staticmethod
    def prepared(text: str) -> str:
        """Blanks long runs of comments. At each comment the grammar reads on to the next statement's indentation."""
        if not _MANY_COMMENTS.search(text):
            return text
        return _COMMENT_OR_STRING.sub(lambda found: "\n" * found[1].count("\n") if found[1] else found[0], text)

    def annotation(self, node: Node | None, steps: int = 0) -> str | None:
        """The one class that an annotation names, apart from None."""
        if node is None or steps > 12:
            return None
        kind = node.type
        if kind == "identifier" and self.text(node) == "Self":
            return self.locals.get("@class")
        if kind in ("type", "union_type", "binary_operator", "type_parameter"):
            parts = [child for child in node.named_children if self.text(child) != "None"]
            is_plain = parts and (len(parts) == 1 or kind == "type_parameter")
            return self.annotation(parts[0], steps + 1) if is_plain else None
        if kind in ("generic_type", "subscript"):
            outer, inner = node.named_children[:2]
            return self.annotation(inner if self.text(outer).rpartition(".")[2] in _TRANSPARENT else outer, steps + 1)
        if kind == "string":
            return quoted[1] if (quoted := _QUOTED_NAME(self.text(node))) else None
        return self.expression(node)

    def docstring(self, body: Node | None) -> str:
        statement = body.named_child(0) if body and body.named_child_count else None
        while statement and statement.type == "comment":
            statement = statement.next_named_sibling
        if statement and statement.type == "expression_statement" and (text := statement.child(0)).type == "string":
            return summary(self.source[text.child(0).end_byte : text.child(text.child_count - 1).start_byte])
        return ""

    @on("module")
    def module(self, node: Node) -> None:
        self.doc = self.doc or self.docstring(node)

    @on("decorated_definition")
    def decorated(self, node: Node) -> None:
        *decorators, definition = node.named_children
        names = [self.expression(each.named_child(0)) for each in decorators if each.type == "decorator"]
        self._decorators = (definition.start_byte, [name.removesuffix(f".{CALLED}") for name in names if name])

    def decorators(self, node: Node) -> list[str]:
        return self._decorators[1] if self._decorators[0] == node.start_byte else []

    def open_definition(self, node: Node, at: int) -> None:
        self.enter(node, at)
        for name in self.decorators(node):
            self.refer(node, name)

    @on("class_definition")
    def class_(self, node: Node) -> None:
        at = self.define(node, "class", doc=self.docstring(node.child_by_field_name("body")))
        self.open_definition(node, at)
        if bases := node.child_by_field_name("superclasses"):
            for base in bases.named_children:
                self.refer(base, self.annotation(base), "inherits")
        self.bind("@class", f"@{at}")
        self.bind("super", f"@{at}.{SUPER}")

    @on("function_definition")
    def function(self, node: Node) -> None:
        name, owner = self.field(node, "name"), self.scope if self.in_type() else None
        test = self.in_tests and not self.in_function and name.startswith("test")
        doc = self.docstring(node.child_by_field_name("body"))
        is_stub = any(each.endswith("overload") for each in self.decorators(node))
        kind: Kind = "function" if owner is None else "method"
        at = self.define(node, kind, name, doc=doc, test=test, tag="overload" if is_stub else "")
        self.open_definition(node, at)
        decorators = self.decorators(node)
        self.hold(at, CALLED, called(self.annotation(node.child_by_field_name("return_type"))))
        receiver = None
        if owner is not None and "staticmethod" not in decorators:
            receiver = f"@{owner}" if "classmethod" in decorators or name == "__new__" else called(f"@{owner}")
        self.parameters(node, receiver)

    @on("lambda")
    def lambda_(self, node: Node) -> None:
        self.enter(node, function=True)
        self.parameters(node, None)

    def parameters(self, node: Node, receiver: str | None) -> None:
        parameters = node.child_by_field_name("parameters")
        for each in parameters.named_children if parameters else ():
            kind = each.type
            if kind == "identifier":
                self.bind(self.text(each), receiver)
            elif kind.endswith("parameter"):
                value = receiver or called(self.annotation(each.child_by_field_name("type")))
                self.bind_pattern(each.named_child(0), value)
            elif kind == "comment":
                continue
            else:
                self.bind_pattern(each)
            receiver = None

    @on("call")
    def call(self, node: Node) -> None:
        self.refer(node, self.as_member(self.expression(node.child_by_field_name("function"))))

    def as_member(self, value: str | None) -> str | None:
        """A class's body, unlike its methods, sees what the class has defined so far."""
        is_own = value and self.in_type() and (self.scope, value.partition(".")[0]) in self.defined
        return f"@{self.scope}.{value}" if is_own else value

    @on("assignment")
    def assignment(self, node: Node) -> None:
        left, declared = node.child(0), node.child_by_field_name("type")
        value = called(self.annotation(declared)) if declared else self.expression(node.child_by_field_name("right"))
        kind = left.type
        if kind == "attribute":
            owner = self.locals.get("@class")
            if value and owner and self.expression(left.child(0)) == called(owner):
                self.hold(int(owner[1:]), self.field(left, "attribute"), value)
        elif self.in_function:
            self.bind_pattern(left, value, after=node)
        elif kind == "identifier":
            name = self.text(left)
            if self.scope is None and (None, name) not in self.defined:
                self.define(node, "variable", name, doc="")
            self.hold(self.scope, name, self.as_member(value))

    @on("for_statement", "named_expression")
    def loop(self, node: Node) -> None:
        if self.in_function:
            self.bind_pattern(node.named_child(0), self.expression(node.child_by_field_name("value")))

    @on("list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression")
    def comprehension(self, node: Node) -> None:
        self.enter(node)
        for clause in node.named_children[1:]:
            if clause.type == "for_in_clause":
                self.bind_pattern(clause.child_by_field_name("left"))

    @on("as_pattern")
    def as_pattern(self, node: Node) -> None:
        """`with Store() as s` is taken to give the Store."""
        if self.in_function and (target := node.child_by_field_name("alias")) and target.named_child_count:
            source = node.named_child(0)
            value = self.expression(source) if source.type == "call" else None
            self.bind_pattern(target.named_child(0), value, after=node)

    @on("case_pattern", "keyword_pattern", "splat_pattern")
    def capture(self, node: Node) -> None:
        for name in node.named_children[node.type == "keyword_pattern" :] if self.in_function else ():
            if name.type in ("identifier", "dotted_name") and name.child_count <= 1:
                self.bind(self.text(name), None)

    @on("if_statement")
    def type_checking(self, node: Node) -> None:
        if not self.in_function and self.field(node, "condition").endswith("TYPE_CHECKING"):
            self._type_checking_until = (node.child_by_field_name("consequence") or node).end_byte

    @on("import_statement", "import_from_statement")
    def import_(self, node: Node) -> None:
        module, deferred = self.field(node, "module_name"), node.start_byte < self._type_checking_until
        if node.child(node.child_count - 1).type == "wildcard_import":
            self.add_import(node, module, ALL, deferred=deferred, exported=True)
        for each in node.children_by_field_name("name"):
            name, alias = self.field(each, "name") or self.text(each), self.field(each, "alias")
            if module:
                self.add_import(node, module, name, alias or name, deferred=deferred, exported=True)
            else:
                # `import a.b` binds `a`, which the resolver tells from the alias.
                self.add_import(node, name, "", alias or name, deferred=deferred, exported=True)
