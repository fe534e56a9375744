"""The definitions, imports, exports and calls of JavaScript and TypeScript, in ES modules and CommonJS."""

import re
from typing import ClassVar

import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Node

from ptolemy.code.languages.extractor import Extractor, called, on
from ptolemy.code.languages.text import prose
from ptolemy.code.parsed import ALL, CALLED, EXPORT, SUPER, WHOLE, Kind

_CLASSES = ("class_declaration", "abstract_class_declaration", "class")
_FUNCTIONS = ("arrow_function", "function_expression", "generator_function")
_DECLARED = ("function_declaration", "generator_function_declaration", "function_signature")
_METHODS = ("method_definition", "method_signature", "abstract_method_signature")
_FIELDS = ("public_field_definition", "field_definition", "property_signature")
_KINDS: dict[str, Kind] = {
    "interface_declaration": "interface",
    "enum_declaration": "enum",
    "type_alias_declaration": "type",
    "internal_module": "module",
}
_TEST_CALL = re.compile(r"(?:\w+\.)?(it|test|describe)(?:\.(?:only|skip|concurrent|each\b.*))?", re.DOTALL).fullmatch
_AS_ONE_STEP = str.maketrans("./", ",|")
_EXPORTS = re.compile(r"module\.exports|(?:module\.)?exports\.([\w$]+)").fullmatch
_PROPERTY = "property"
"""The tag of a function that is only a property of the exports, and so is not what its bare name means."""
_PROTOTYPE = re.compile(r"([\w$]+)\.prototype\.([\w$]+)").fullmatch


class JavaScript(Extractor):
    GRAMMAR = tree_sitter_javascript.language
    TEST_PATH = re.compile(r"(^|/)(__tests__|tests?)/|[./](test|spec)\.\w+$")
    TOP_LEVEL = re.compile(rb"^(?:export|function|async function|class|interface|const) ", re.MULTILINE)
    NAMES = frozenset({"identifier", "type_identifier", "shorthand_property_identifier", "this", "super"})
    MEMBERS: ClassVar = {"member_expression": ("object", "property"), "nested_type_identifier": ("module", "name")}
    CALLS: ClassVar = {"new_expression": "constructor"}
    WRAPPERS = dict.fromkeys(
        ("await_expression", "parenthesized_expression", "non_null_expression", "type_annotation", "extends_clause"), 0
    )
    PATTERNS = frozenset({
        *("object_pattern", "array_pattern", "pair_pattern", "rest_pattern"),
        *("assignment_pattern", "object_assignment_pattern"),
    })  # fmt: skip

    def special(self, node: Node, kind: str, steps: int) -> str | None:
        if kind == "call_expression":
            function = node.child(0)
            if self.required(node):
                return f"require:{self.required(node).translate(_AS_ONE_STEP)}"
            return called(self.expression(function, steps))
        if kind == "as_expression":
            return called(self.expression(node.named_children[-1], steps))
        if kind == "generic_type":
            is_promise = self.text(node.child(0)) == "Promise"
            return self.expression(node.named_children[-1].child(1) if is_promise else node.child(0), steps)
        if kind == "union_type":
            parts = [each for each in node.named_children if self.text(each) not in ("null", "undefined")]
            return self.expression(parts[0], steps) if len(parts) == 1 else None
        return None

    def first_string(self, call: Node) -> str:
        arguments = call.child_by_field_name("arguments")
        first = arguments.named_child(0) if arguments and arguments.named_child_count else None
        return self.text(first)[1:-1] if first and first.type in ("string", "template_string") else ""

    def required(self, call: Node) -> str:
        return self.first_string(call)[:200] if self.text(call.child(0)) in ("require", "import") else ""

    # Modules

    @on("import_statement")
    def import_(self, node: Node) -> None:
        module, before = self.field(node, "source")[1:-1], len(self.imports)
        types_only, waiting = self.text(node.child(1)) == "type", node.named_children
        for part in waiting:
            if part.type in ("import_clause", "named_imports"):
                waiting += part.named_children
            elif part.type == "identifier":
                self.add_import(node, module, "default", self.text(part), deferred=types_only)
            elif part.type in ("namespace_import", "import_require_clause"):
                source = module or self.field(part, "source")[1:-1]
                self.add_import(node, source, "", self.text(part.named_child(0)), deferred=types_only)
            elif part.type == "import_specifier":
                name, deferred = self.field(part, "name"), types_only or part.child(0).type == "type"
                self.add_import(node, module, name, self.field(part, "alias") or name, deferred=deferred)
        if len(self.imports) == before:
            self.add_import(node, module)

    def export(self, name: str, value: str | None) -> None:
        if self.scope is None:
            self.hold(None, EXPORT + name, value)

    @on("export_statement")
    def export_statement(self, node: Node) -> None:
        module, keyword = self.field(node, "source")[1:-1], {child.type: child for child in node.children}
        types_only = "type" in keyword
        if "export_clause" in keyword:
            for each in keyword["export_clause"].named_children:
                name = self.field(each, "name")
                alias = self.field(each, "alias") or name
                if module and name:
                    self.add_import(node, module, name, alias, deferred=types_only, exported=True)
                else:
                    self.export(alias, name)
        elif module:
            alias = self.text(keyword["namespace_export"].child(2)) if "namespace_export" in keyword else ""
            self.add_import(node, module, "" if alias else ALL, alias, deferred=types_only, exported=True)
        elif declaration := node.child_by_field_name("declaration"):
            if declaration.type == "ambient_declaration":
                declaration = declaration.named_children[-1]
            for each in declaration.named_children if declaration.type.startswith(("lex", "var")) else [declaration]:
                name = self.field(each, "name")
                if not name.startswith(("{", "[")):  # a pattern is no name, and may hold default values
                    self.export("default" if "default" in keyword else name, name)
        elif node.named_child_count:
            self.export_value("default" if "default" in keyword else WHOLE, node.named_children[-1])

    def export_value(self, name: str, value: Node) -> None:
        if value.type in (*_FUNCTIONS, *_CLASSES):
            self.export(name, f"@{len(self.symbols)}")  # the very next symbol
        elif value.type == "object" and name == WHOLE:
            for each in value.named_children:
                key, held = self.key(each) or self.text(each), each.child_by_field_name("value") or each
                is_function = held.type in (*_FUNCTIONS, *_METHODS)
                self.export(key, f"{key}/{_PROPERTY}" if is_function else self.expression(held))
        else:
            self.export(name, self.expression(value))

    # Definitions

    def key(self, node: Node) -> str:
        key = (
            node.child_by_field_name("name") or node.child_by_field_name("key") or node.child_by_field_name("property")
        )
        return self.text(key).strip("\"'")

    def naming(self, node: Node) -> tuple[str, str | None] | None:
        """The name that an expression gets from where it stands, and the type that it is a method of."""
        parent = node.parent or node
        kind = parent.type
        if kind == "variable_declarator" or kind in _FIELDS or (kind == "pair" and self.is_listed(parent)):
            return self.key(parent), None
        if kind == "export_statement":
            return self.field(node, "name") or "default", None
        if kind == "assignment_expression":
            left = self.field(parent, "left")
            if method := _PROTOTYPE(left):
                return method[2], method[1]
            if exported := _EXPORTS(left):
                return exported[1] or self.field(node, "name") or "default", None
        return None

    def is_listed(self, member: Node) -> bool:
        """Whether it belongs to a class, an interface or an object that a global or the module's exports hold."""
        body = member.parent or member
        if body.type != "object":
            return body.type in ("class_body", "interface_body")
        holder = body.parent or body
        is_named = holder.type in ("variable_declarator", "export_statement")
        return not self.in_function and (is_named or self.field(holder, "left") == "module.exports")

    def tag(self, node: Node, name: str) -> str:
        parent = node.parent or node
        if parent.type == "assignment_expression":
            is_property = _EXPORTS(self.field(parent, "left")) and self.field(node, "name") != name
        else:
            is_property = parent.type in ("object", "pair") and self.scope is None
        return _PROPERTY if is_property else ""

    @on(*_CLASSES)
    def class_(self, node: Node) -> None:
        named = self.naming(node) if node.type == "class" else None
        at = self.define(node, "class", named[0] if named else None)
        self.enter(node, at)
        self.bind("@class", f"@{at}")
        self.bind("this", called(f"@{at}"))
        self.bind("super", f"@{at}.{SUPER}")

    @on("class_heritage", "implements_clause", "extends_type_clause")
    def heritage(self, node: Node) -> None:
        self.inherit(node.named_children)

    @on(*_KINDS)
    def type_(self, node: Node) -> None:
        at = self.define(node, _KINDS[node.type])
        self.enter(node, at)

    @on(*_FUNCTIONS, *_DECLARED, *_METHODS)
    def function(self, node: Node) -> None:
        kind, at, this = node.type, None, None
        if kind in _DECLARED:
            at = self.define(node, "function")
        elif kind in _METHODS:
            if self.is_listed(node):
                name = self.key(node)
                at = self.define(node, "method" if self.in_type() else "function", name, tag=self.tag(node, name))
                this = called(f"@{self.scope}") if self.in_type() else None
        elif named := self.naming(node):
            name, owner = named
            role: Kind = "method" if owner or self.in_type() else "function"
            at = self.define(node, role, name, prefix=f"{name} = ", owner=owner, tag=self.tag(node, name))
            this = called(owner)
        self.enter(node, at, function=True)
        if kind != "arrow_function":
            self.bind("this", this)
        if at is not None:
            self.hold(at, CALLED, self.value(node, "return_type"))
        elif kind in _FUNCTIONS:
            self.bind_pattern(node.child_by_field_name("name"))
        self.bind_pattern(node.child_by_field_name("parameter"))
        parameters = node.child_by_field_name("parameters")
        for each in parameters.named_children if parameters else ():
            pattern, value = each.child_by_field_name("pattern") or each, self.value(each, value_field="none")
            self.bind_pattern(pattern, value)
            if value and at is not None and each.child(0).type in ("accessibility_modifier", "readonly"):
                self.hold(self.symbols[at].parent, self.text(pattern), value)

    @on(*_FIELDS)
    def class_field(self, node: Node) -> None:
        if self.in_type():
            self.hold(self.scope, self.key(node), self.value(node))

    @on("statement_block", "for_in_statement", "catch_clause")
    def block(self, node: Node) -> None:
        self.enter(node)
        if node.type != "statement_block":
            self.bind_pattern(node.child_by_field_name("left") or node.child_by_field_name("parameter"))

    @on("variable_declarator")
    def variable(self, node: Node) -> None:
        target, held, value = node.child(0), node.child_by_field_name("value"), self.value(node)
        if held and held.type in (*_FUNCTIONS, *_CLASSES):
            return
        names = [(self.text(target), value)] if target.type == "identifier" else []
        for each in target.named_children if value and target.type == "object_pattern" else ():
            alias = each.child_by_field_name("value") or each
            if alias.type in ("identifier", "shorthand_property_identifier_pattern"):
                names.append((self.text(alias), f"{value}.{self.key(each) or self.text(each)}"))
        if self.in_function:
            self.bind_pattern(target, value, after=node if target.type == "identifier" else None)
            for name, part in names if target.type != "identifier" else ():
                self.bind(name, part)
            return
        for name, part in names:
            self.hold(self.scope, name, part)
        if target.type == "identifier" and not (value or "").startswith("require:"):
            self.enter(node, self.define(node, "variable"))

    @on("assignment_expression")
    def assignment(self, node: Node) -> None:
        target, value = node.child(0), node.child_by_field_name("right")
        left, owner = self.text(target), self.locals.get("@class")
        if not value:
            return
        if exported := _EXPORTS(left):
            self.export_value(exported[1] or WHOLE, value)
        elif owner and left.startswith("this.") and left.count(".") == 1 and self.locals["this"] == called(owner):
            if (int(owner[1:]), left[5:]) not in self.bindings or value.type == "new_expression":
                self.hold(int(owner[1:]), left[5:], self.expression(value))
        elif self.locals.get(left, left) is None and value.type == "new_expression":
            self.locals[left] = self.expression(value)

    # Calls

    @on("call_expression", "new_expression")
    def call(self, node: Node) -> None:
        function = node.child_by_field_name("function") or node.child_by_field_name("constructor")
        target = self.expression(function)
        if (target == "require" or (function and function.type == "import")) and (module := self.required(node)):
            self.add_import(node, module, "", self.expression(node) or "", deferred=target is None)
        elif self.in_tests and (test := _TEST_CALL(self.text(function))) and (title := self.first_string(node)):
            arguments, is_case = node.child_by_field_name("arguments"), test[1] != "describe"
            self.enter(node, self.define(node, "function", prose(title), stop=arguments, test=is_case, tag="test"))
        else:
            self.refer(node, target)

    @on("jsx_opening_element", "jsx_self_closing_element")
    def element(self, node: Node) -> None:
        if not (name := self.field(node, "name"))[:1].islower() or "." in name:
            self.refer(node, self.expression(node.child_by_field_name("name")))


class TypeScript(JavaScript):
    GRAMMAR = tree_sitter_typescript.language_typescript


class Tsx(JavaScript):
    GRAMMAR = tree_sitter_typescript.language_tsx
