"""What an expression stands for. A name is only ever found through a scope, an import or a type, never by its look."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from ptolemy.code.parsed import ALL, CALLED, SUPER, UNWRAPPED, WHOLE, WRAPPED, Import
from ptolemy.code.resolution.scopes import FUNCTIONS, TYPES, Scope, Unit

Value = tuple[Scope, bool]
"""A definition, and whether this is an instance of it."""
_MAX_HOPS = 40
MAX_ANCESTORS = 64
MAX_WILDCARDS = 2000


class Names:
    """The rules that the languages share. A subclass says where its modules are."""

    CONSTRUCTOR: ClassVar[str] = ""
    SEES_MEMBERS: ClassVar[bool] = False
    """Whether a method reaches the members of its class by their bare names."""

    def __init__(self, units: Sequence[Unit], manifests: Sequence[Unit]) -> None:
        self.units = units
        self._members: dict[tuple[Scope, str], Value | None] = {}
        self._visible: dict[tuple[Scope, str], Value | None] = {}
        self._lineages: dict[Scope, list[Scope]] = {}
        self._wildcards: dict[tuple[Scope, bool], list[Scope]] = {}
        self._hops = 0
        self.index(manifests)
        for unit in units:
            for row in unit.file.imports:
                holder = unit.exports if row.exported and row.scope is None else unit.scope(row.scope)
                holder.add_import(row, self.alias(unit, row))

    def index(self, manifests: Sequence[Unit]) -> None:
        raise NotImplementedError

    def module(self, unit: Unit, row: Import) -> Scope | None:
        """The module that an import names, if it is in the repository."""
        raise NotImplementedError

    def alias(self, unit: Unit, row: Import) -> str:
        return row.alias

    def child(self, module: Scope, key: str) -> Value | None:
        """What a module holds without defining it, such as a submodule."""
        return None

    def outside(self, scope: Scope, key: str) -> Value | None:
        """What a name means when the file neither defines nor imports it."""
        return None

    def imported(self, unit: Unit, row: Import, tag: str = "") -> Value | None:
        module = self.module(unit, row)
        if module is None or row.name in ("", ALL):
            return (module, False) if module else None
        return self.member(module, row.name + tag)

    def imported_file(self, unit: Unit, row: Import) -> Unit | None:
        module = self.module(unit, row)
        return module.unit if module else None

    def forget(self) -> None:
        """After methods or bases were attached to types."""
        for known in (self._members, self._visible, self._lineages):
            known.clear()

    def evaluate(self, scope: Scope, expression: str) -> Value | None:
        first, *steps = expression.split(".")
        if first[:1] == "@" and first[1:].isdecimal() and scope.unit and int(first[1:]) < len(scope.unit.symbols):
            value: Value | None = (scope.unit.symbols[int(first[1:])], False)
        else:
            value = self.visible(scope, first)
        for step in steps:
            if value is None:
                break
            value = self._step(value, step)
        return value

    def _step(self, value: Value, step: str) -> Value | None:
        scope, is_instance = value
        if step in (WRAPPED, SUPER):
            wrapper = Scope(step, scope.path, parent=scope)
            return wrapper, False
        if step == UNWRAPPED:
            return (scope.parent, True) if scope.kind == WRAPPED and scope.parent else None
        if step == CALLED:
            scope, is_instance = self.whole(value)
            if scope.kind in FUNCTIONS and not is_instance:
                return self.member(scope, CALLED) or ((scope, True) if self._has_methods(scope) else None)
            return None if is_instance or scope.kind == "variable" else (scope, True)
        if scope.kind == SUPER and scope.parent:
            return self.inherited(scope.parent, step)
        if scope.kind == "method":  # a property
            result = self.member(scope, CALLED)
            return result and self.member(result[0], step)
        return self.member(scope, step)

    @staticmethod
    def _has_methods(function: Scope) -> bool:
        return any(member and member.kind == "method" for member in function.members.values())

    def whole(self, value: Value) -> Value:
        """A CommonJS module that is called or extended stands for what it exports."""
        return (WHOLE in value[0].bindings and self.member(value[0], WHOLE)) or value

    def visible(self, scope: Scope, key: str) -> Value | None:
        """What a bare name means inside a scope."""
        if (scope, key) not in self._visible:
            self._visible[scope, key] = None
            self._visible[scope, key] = self._look_outwards(scope, key)
        return self._visible[scope, key]

    def _look_outwards(self, start: Scope, key: str) -> Value | None:
        scope: Scope | None = start
        while scope:
            if scope.kind in TYPES and self.SEES_MEMBERS:
                if any(self._declares(each, key) for each in self.lineage(scope)):
                    return self.member(scope, key)
            elif scope.kind not in TYPES and scope.kind != "variable":
                if self._declares(scope, key) and (found := self.member(scope, key)):
                    return found
                if self._declares(scope, key) and not self.may_be_elsewhere(key):
                    return None
                if scope.wildcards and (found := self._through_wildcards(scope, key, inside=True)):
                    return found
                if self.is_sealed(scope):
                    break
            scope = scope.parent
        return self.outside(start, key)

    def may_be_elsewhere(self, key: str) -> bool:
        """Whether a name that a scope binds to something unknown may still mean something further out."""
        return False

    def is_sealed(self, scope: Scope) -> bool:
        """Whether the names around a scope are hidden from it."""
        return False

    def _declares(self, scope: Scope, key: str) -> bool:
        if key in scope.members or key in scope.bindings:
            return True
        name, tagged, _ = key.partition("/")
        return name in scope.imports or bool(tagged and f"{name}/{ALL}" in scope.members)

    def member(self, scope: Scope, key: str) -> Value | None:
        if (scope, key) in self._members:
            return self._members[scope, key]
        if self._hops >= _MAX_HOPS:
            return None
        self._members[scope, key] = None  # ends a cycle
        self._hops += 1
        if self._declares(scope, key):
            found = self._own(scope, key) or self.child(scope, key)
        elif scope.kind in TYPES:
            found = self.inherited(scope, key)
        else:
            found = self.child(scope, key) or self._through_wildcards(scope, key, inside=False)
        self._hops -= 1
        self._members[scope, key] = found
        return found

    def _own(self, scope: Scope, key: str) -> Value | None:
        name, slash, tag = key.partition("/")
        defined = scope.members.get(key) or (scope.members.get(f"{name}/{ALL}") if slash else None)
        if defined and defined.kind not in ("variable", "type"):
            return defined, False
        if defined and scope.kind == "package" and defined.parent:
            return self.member(defined.parent, key)
        for row in scope.imports.get(name, ()):
            if scope.unit and (found := self.imported(scope.unit, row, slash + tag)):
                return found
        if expression := scope.bindings.get(key):
            is_exports = scope.kind == "file" and scope.parent
            if found := self.evaluate(scope.parent if is_exports and scope.parent else scope, expression):
                return found
        return (defined, False) if defined and name not in scope.imports else None

    def inherited(self, scope: Scope, key: str) -> Value | None:
        holder = next((base for base in self.lineage(scope)[1:] if self._declares(base, key)), None)
        return self.member(holder, key) if holder else None

    def lineage(self, scope: Scope) -> list[Scope]:
        """A type and its ancestors, in the order in which a member is sought."""
        if scope not in self._lineages:
            self._lineages[scope] = self.ancestry(scope)
        return self._lineages[scope]

    def ancestry(self, scope: Scope) -> list[Scope]:
        """Each type before its own bases, which is Python's order in all but odd cases."""
        order: list[Scope] = []
        waiting = [scope]
        while waiting and len(order) < MAX_ANCESTORS:
            order.append(waiting.pop())
            waiting += [base for base in reversed(order[-1].bases) if base is not scope]
        return list(dict.fromkeys(reversed(order)))[::-1]

    def _through_wildcards(self, scope: Scope, key: str, *, inside: bool) -> Value | None:
        if not scope.wildcards:
            return None
        if (scope, inside) not in self._wildcards:
            self._wildcards[scope, inside] = []  # finding a module may come back here
            self._wildcards[scope, inside].extend(self.reach(scope, inside))
        for module in self._wildcards[scope, inside]:
            if self._declares(module, key) and self.travels(module, key, scope) and (found := self.member(module, key)):
                return found
        return None

    def travels(self, module: Scope, key: str, importer: Scope) -> bool:
        """Whether a wildcard import carries this name of the module."""
        return True

    def reach(self, start: Scope, inside: bool) -> Iterator[Scope]:
        """The modules whose names a scope's wildcard imports bring, in the order in which a name is sought."""
        seen, waiting = {start}, [(start, inside)]
        for scope, sees_private in waiting:
            for row in scope.wildcards:
                module = scope.unit and (row.exported or sees_private) and self.module(scope.unit, row)
                if module and module not in seen and len(seen) < MAX_WILDCARDS:
                    seen.add(module)
                    waiting.append((module, row.module in ("super", "crate")))
                    yield module
