"""Go's definitions, imports and calls."""

import re
from typing import ClassVar

import tree_sitter_go
from tree_sitter import Node

from ptolemy.code.languages.extractor import Extractor, called, on
from ptolemy.code.parsed import ALL, CALLED, Kind

_TEST_NAME = re.compile(r"(Test|Benchmark|Fuzz|Example)(?![a-z])").match
_KINDS: dict[str, Kind] = {"struct_type": "struct", "interface_type": "interface"}
_CASES = ("expression_case", "type_case", "communication_case", "default_case")


class Go(Extractor):
    GRAMMAR = tree_sitter_go.language
    TEST_PATH = re.compile(r"_test\.go$")
    TOP_LEVEL = re.compile(rb"^(?:func|type|var|const) ", re.MULTILINE)
    DOC_MARKER = b"//"
    NAMES = frozenset({"identifier", "type_identifier", "package_identifier"})
    MEMBERS: ClassVar = {"selector_expression": ("operand", "field"), "qualified_type": ("package", "name")}
    CALLS: ClassVar = {
        "composite_literal": "type",
        "type_assertion_expression": "type",
        "type_conversion_expression": "type",
    }
    WRAPPERS = dict.fromkeys(("pointer_type", "generic_type", "parenthesized_expression", "type_elem"), 0)
    PATTERNS = frozenset({"expression_list"})

    def special(self, node: Node, kind: str, steps: int) -> str | None:
        if kind == "unary_expression" and self.field(node, "operator") in "&*":
            return self.expression(node.child_by_field_name("operand"), steps)
        if kind == "call_expression":
            function = self.expression(node.child(0), steps)
            if function == "new" and (arguments := node.child_by_field_name("arguments")):
                function = self.expression(arguments.child(1), steps)
            return called(function)
        return None

    @on("package_clause")
    def package_clause(self, node: Node) -> None:
        self.package, self.doc = self.text(node.child(1)), self.above(node)[0]

    @on("import_spec")
    def import_(self, node: Node) -> None:
        """Without an alias the name is the package's own, which only the resolver knows."""
        module, alias = self.field(node, "path")[1:-1], self.field(node, "name")
        self.add_import(node, module, ALL if alias == "." else "", alias.strip("."))

    @on("type_spec", "type_alias")
    def type_(self, node: Node) -> None:
        if not (shape := node.child_by_field_name("type")):
            return
        kind = _KINDS.get(shape.type, "type")
        at = self.define(node, kind, stop=shape.child(1) if kind != "type" else None, prefix="type ")
        if node.type == "type_alias":
            self.hold(self.scope, self.symbols[at].name, self.expression(shape))
        self.enter(node, at)
        if kind == "interface":
            self.inherit([each for each in shape.named_children if each.named_child_count == 1])
        elif kind == "struct":
            for field in shape.named_child(0).named_children:
                names, declared = field.children_by_field_name("name"), field.child_by_field_name("type")
                if declared and not names:
                    self.inherit([declared])
                    self.hold(at, (self.expression(declared) or "").rpartition(".")[2], self.value(field))
                for name in names:
                    self.hold(at, self.text(name), self.value(field))

    @on("function_declaration", "method_declaration", "method_elem")
    def function(self, node: Node) -> None:
        name, receiver, owner = self.field(node, "name"), node.child_by_field_name("receiver"), None
        if node.type == "method_elem" and not (self.scope is not None and self.symbols[self.scope].kind == "interface"):
            return
        if receiver and receiver.named_child_count:
            owner = self.expression(receiver.named_child(0).child_by_field_name("type"))
        test = self.in_tests and bool(_TEST_NAME(name))
        at = self.define(node, "method" if receiver or self.in_type() else "function", name, owner=owner, test=test)
        result = node.child_by_field_name("result")
        if result and result.type == "parameter_list" and result.named_child_count:
            result = result.named_child(0).child_by_field_name("type")
        self.hold(at, CALLED, called(self.expression(result)))
        self.closure(node, at)

    @on("func_literal")
    def closure(self, node: Node, at: int | None = None) -> None:
        self.enter(node, at, function=True)
        declared = [
            (self.text(name), self.value(each) if each.type == "parameter_declaration" else None)
            for group in node.named_children
            if group.type == "parameter_list"
            for each in group.named_children
            for name in each.children_by_field_name("name")
        ]
        for name, value in declared:
            self.bind(name, value)

    @on("block", "if_statement", "for_statement", "expression_switch_statement", "type_switch_statement", *_CASES)
    def block(self, node: Node) -> None:
        self.enter(node)
        if node.type == "type_switch_statement":
            self.bind_pattern(node.child_by_field_name("alias"), after=node.child_by_field_name("value"))

    @on("short_var_declaration", "range_clause", "receive_statement")
    def local(self, node: Node) -> None:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left and right:
            values = right.named_children if right.type == "expression_list" else []
            for at, name in enumerate(left.named_children):
                self.bind_pattern(name, self.expression(values[at]) if at < len(values) else None, after=node)

    @on("var_spec", "const_spec")
    def variable(self, node: Node) -> None:
        initialisers, declared = node.child_by_field_name("value"), self.value(node)
        values = initialisers.named_children if initialisers else []
        names = [name for name in node.children_by_field_name("name") if name.is_named]
        for at, name in enumerate(names):
            value = declared or (self.expression(values[at]) if at < len(values) else None)
            if self.in_function:
                self.bind_pattern(name, value, after=node)
            elif (text := self.text(name)) != "_":
                self.define(node if len(names) == 1 else name, "variable", text, prefix=f"{node.type[:-5]} ")
                self.hold(None, text, value)

    @on("call_expression", "composite_literal")
    def call(self, node: Node) -> None:
        self.refer(node, self.expression(node.child(0)))
