"""Where Rust's modules are: the tree that `mod` declarations make under each crate's root."""

import posixpath
from collections.abc import Sequence

from ptolemy.code.parsed import ALL, Import
from ptolemy.code.resolution.names import Names, Value
from ptolemy.code.resolution.scopes import Scope, Unit, join

_DECLARATION = "mod "
_PATH_ROOTS = ("crate", "self", "super")
_ROOT_FOLDERS = ("bin", "tests", "examples", "benches")


class RustNames(Names):
    def index(self, manifests: Sequence[Unit]) -> None:
        self._files = {unit.path: unit.top for unit in self.units}
        self._parents: dict[Scope, Scope] = {}
        self._crates: dict[str, Scope | None] = {}
        self._macros: dict[tuple[Scope, str], Scope | None] = {}
        for unit in manifests:
            for row in unit.file.bindings if unit.name == "Cargo.toml" else ():
                root, name = self._files.get(posixpath.normpath(join(unit.folder, row.value))), unit.file.package
                self._crates[name] = None if name in self._crates else root
        for unit in self.units:
            for each in unit.file.imports:
                if each.module.startswith(_DECLARATION) and (child := self._declared(unit, each)):
                    self._parents.setdefault(child, unit.scope(each.scope))
        for unit in self.units:
            for macro in (scope for scope in unit.symbols if scope.kind == "macro"):
                key = (self._root(macro), macro.key)
                self._macros[key] = None if key in self._macros else macro

    def _declared(self, unit: Unit, row: Import) -> Scope | None:
        scope, path = unit.scope(row.scope), row.alias
        while scope.parent:
            scope, path = scope.parent, join(scope.key, path)
        folders = [] if unit.name in ("mod.rs", "lib.rs", "main.rs") else [unit.path.removesuffix(".rs")]
        if not folders or unit.name == "build.rs" or unit.folder.rpartition("/")[2] in _ROOT_FOLDERS:
            folders.append(unit.folder)
        paths = (join(folder, path + ending) for folder in folders for ending in (".rs", "/mod.rs"))
        return next(filter(None, map(self._files.get, paths)), None)

    def _enclosing(self, scope: Scope) -> Scope:
        while scope.kind != "module" and scope.parent:
            scope = scope.parent
        return scope

    def _super(self, module: Scope) -> Scope | None:
        return self._enclosing(module.parent) if module.parent else self._parents.get(module)

    def _outwards(self, scope: Scope) -> list[Scope]:
        scopes = [scope]
        while len(scopes) < 100 and (parent := self._super(scopes[-1])):  # files may declare each other
            scopes.append(parent)
        return scopes

    def _root(self, scope: Scope) -> Scope:
        return self._outwards(scope)[-1]

    def visible(self, scope: Scope, key: str) -> Value | None:
        """A path's root is settled before any glob is opened, since the glob's own path begins with one."""
        is_crate = key in self._crates and not self._declares(self._enclosing(scope), key)
        return self.outside(scope, key) if is_crate or key in _PATH_ROOTS else super().visible(scope, key)

    def is_sealed(self, scope: Scope) -> bool:
        return scope.kind == "module"

    def travels(self, module: Scope, key: str, importer: Scope) -> bool:
        """A private function is seen only from within its module."""
        member = module.members.get(key)
        if not (member and member.kind == "function" and member.unit and member.at is not None):
            return True
        is_public = member.unit.file.symbols[member.at].signature.startswith("pub")
        return is_public or module in self._outwards(self._enclosing(importer))

    def may_be_elsewhere(self, key: str) -> bool:
        return key.endswith("/macro")

    def outside(self, scope: Scope, key: str) -> Value | None:
        found: Scope | None
        if key == "crate":
            found = self._root(self._enclosing(scope))
        elif key in ("self", "super"):
            found = self._enclosing(scope) if key == "self" else self._super(self._enclosing(scope))
        else:
            found = self._macros.get((self._root(scope), key)) if "/" in key else self._crates.get(key)
        return (found, False) if found else None

    def child(self, module: Scope, key: str) -> Value | None:
        found = self._super(module) if key == "super" else self._macros.get((module, key))
        return (found, False) if found else None

    def module(self, unit: Unit, row: Import) -> Scope | None:
        if row.module.startswith(_DECLARATION):
            return self._declared(unit, row)
        found = self.evaluate(unit.scope(row.scope), row.module.replace("::", "."))
        return found[0] if found else None

    def imported(self, unit: Unit, row: Import, tag: str = "") -> Value | None:
        if not row.module:
            return None if tag else self.outside(unit.scope(row.scope), row.name)
        return None if tag and not row.name else super().imported(unit, row, tag)

    def imported_file(self, unit: Unit, row: Import) -> Unit | None:
        found = self.imported(unit, row) if row.name != ALL else None
        return found[0].unit if found and found[0].kind == "file" else super().imported_file(unit, row)
