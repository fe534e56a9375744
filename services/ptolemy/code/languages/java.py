"""Java's definitions, imports and calls. A method's tag is its number of parameters, or `*` for varargs."""

import re
from typing import ClassVar

import tree_sitter_java
from tree_sitter import Node

from ptolemy.code.languages.extractor import Extractor, called, on
from ptolemy.code.parsed import ALL, CALLED, SUPER, Kind

_KINDS: dict[str, Kind] = {
    "class_declaration": "class",
    "record_declaration": "class",
    "enum_declaration": "enum",
    "interface_declaration": "interface",
    "annotation_type_declaration": "interface",
}
_MORE_SCOPES = ("try_with_resources_statement", "switch_rule", "switch_block")
_TEST = re.compile(rb"@(?:[\w.]+\.)?(?:(?:Parameterized|Repeated)?Test|TestFactory|TestTemplate)\b").search


class Java(Extractor):
    GRAMMAR = tree_sitter_java.language
    TEST_PATH = re.compile(r"(^|/)src/test/|(Tests?|[a-z]IT)\.java$")
    TOP_LEVEL = re.compile(rb"^(?:public |final |abstract )*(?:class|interface|enum|record) ", re.MULTILINE)
    NAMES = frozenset({"identifier", "type_identifier", "this", "super"})
    MEMBERS: ClassVar = {"field_access": ("object", "field")}
    CALLS: ClassVar = {"object_creation_expression": "type", "cast_expression": "type"}
    WRAPPERS: ClassVar = {"generic_type": 0, "parenthesized_expression": 0, "annotated_type": -1}
    PATTERNS = frozenset({"inferred_parameters"})

    def special(self, node: Node, kind: str, steps: int) -> str | None:
        if kind == "scoped_type_identifier":
            outer = self.expression(node.child(0), steps)
            return outer and f"{outer}.{self.text(node.child(node.child_count - 1))}"
        return called(self.invoked(node, steps)) if kind == "method_invocation" else None

    def invoked(self, node: Node, steps: int = 0) -> str | None:
        name = f"{self.field(node, 'name')}/{_count(node.child_by_field_name('arguments'))}"
        if receiver := node.child_by_field_name("object"):
            left = self.expression(receiver, steps)
            return left and f"{left}.{name}"
        return name

    @on("package_declaration", "import_declaration")
    def header(self, node: Node) -> None:
        parts = {child.type: child for child in node.named_children}
        path = self.text(parts.get("scoped_identifier") or parts.get("identifier"))
        if node.type == "package_declaration":
            self.package = path
        elif "asterisk" in parts:
            self.add_import(node, path, ALL)
        else:
            module, _, name = path.rpartition(".")
            self.add_import(node, module, name, name)

    def open_type(self, node: Node, at: int) -> None:
        self.enter(node, at)
        self.bind("this", called(f"@{at}"))
        self.bind("super", f"@{at}.{SUPER}")

    @on(*_KINDS)
    def type_(self, node: Node) -> None:
        at = self.define(node, _KINDS[node.type])
        self.open_type(node, at)
        for child in node.named_children:
            if child.type == "superclass":
                self.inherit(child.named_children)
            elif child.type in ("super_interfaces", "extends_interfaces"):
                self.inherit(child.named_children[-1].named_children)
            elif child.type == "formal_parameters":
                for component in child.named_children:
                    self.hold(at, self.field(component, "name"), self.value(component))
                    self.hold(at, f"{self.field(component, 'name')}/0", self.value(component))

    @on("class_body")
    def anonymous_class(self, node: Node) -> None:
        parent = node.parent
        if parent and parent.type == "object_creation_expression" and (base := parent.child_by_field_name("type")):
            name = f"new {self.text(base).partition('<')[0]}"
            self.open_type(node, self.define(node, "class", name, stop=node, prefix=name, doc=""))
            self.inherit([base])
        elif parent and parent.type == "enum_constant":
            self.open_type(node, self.define(node, "class", self.field(parent, "name"), stop=node, doc="", tag="body"))

    @on("method_declaration", "constructor_declaration", "compact_constructor_declaration")
    def method(self, node: Node) -> None:
        parameters, first = node.child_by_field_name("parameters"), node.child(0)
        spread = parameters and any(each.type == "spread_parameter" for each in parameters.named_children)
        test = first.type == "modifiers" and bool(_TEST(self.source, first.start_byte, first.end_byte))
        at = self.define(node, "method", test=test, tag=ALL if spread else str(_count(parameters)))
        self.hold(at, CALLED, self.value(node))
        self.enter(node, at)

    @on("lambda_expression", "block", "for_statement", "catch_clause", *_MORE_SCOPES)
    def block(self, node: Node) -> None:
        self.enter(node, function=True)
        self.bind_pattern(node.child_by_field_name("parameters"))

    @on("formal_parameter", "catch_formal_parameter", "resource", "enhanced_for_statement", "instanceof_expression")
    def parameter(self, node: Node) -> None:
        if self.in_function and (name := node.child_by_field_name("name")):
            if node.type == "enhanced_for_statement":
                self.enter(node)
            declared = node.child_by_field_name("type") or node.child_by_field_name("right")
            if self.text(declared) != "var":
                self.bind(self.text(name), called(self.expression(declared)))
            else:
                self.bind(self.text(name), self.value(node, "value_type") if node.type == "resource" else None)

    @on("type_pattern", "record_pattern_component")
    def pattern(self, node: Node) -> None:
        if self.in_function and len(parts := node.named_children) > 1:
            self.bind(self.text(parts[-1]), called(self.expression(parts[-2])))

    @on("local_variable_declaration", "field_declaration", "constant_declaration")
    def variable(self, node: Node) -> None:
        declared = self.value(node)
        for each in node.children_by_field_name("declarator"):
            name, value = self.field(each, "name"), self.value(each) if declared == called("var") else declared
            if self.in_function:
                self.bind(name, value)
            else:
                self.hold(self.scope, name, value)
                self.bindings.setdefault((self.scope, name), "")

    @on("enum_constant")
    def constant(self, node: Node) -> None:
        self.hold(self.scope, self.field(node, "name"), self.locals.get("this"))

    @on("method_invocation")
    def call(self, node: Node) -> None:
        self.refer(node, self.invoked(node))

    @on("object_creation_expression")
    def construct(self, node: Node) -> None:
        if made := self.expression(node.child_by_field_name("type")):
            self.refer(node, made)
            self.refer(node, f"{made}.{made.rpartition('.')[2]}/{_count(node.child_by_field_name('arguments'))}")


def _count(arguments: Node | None) -> int:
    return sum(not each.is_extra for each in arguments.named_children) if arguments else 0
