"""Where Python's modules are. An absolute name is sought under each folder that could be on the importer's path."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from sys import stdlib_module_names

from ptolemy.code.parsed import ALL, Import
from ptolemy.code.resolution.names import MAX_WILDCARDS, Names, Value
from ptolemy.code.resolution.scopes import Scope, Unit, above, join


class PythonNames(Names):
    CONSTRUCTOR = "__init__"

    def index(self, manifests: Sequence[Unit]) -> None:
        self._modules: dict[str, Scope] = {}
        self._packages = {unit.folder for unit in self.units if unit.name.startswith("__init__.")}
        for unit in self.units:  # sorted, so a module comes before its stub
            self._modules.setdefault(_location(unit.path), unit.top)
        for folder in {folder for unit in self.units for folder in above(unit.folder)}:
            self._modules.setdefault(folder, Scope("package", folder))
        self._roots: dict[str, list[str]] = defaultdict(list)
        for location in self._modules:
            root, _, name = location.rpartition("/")
            if root not in self._packages and (location in self._packages or root.rpartition("/")[2] == "src"):
                self._roots[name].append(root)

    def _absolute(self, unit: Unit, name: str) -> Scope | None:
        top, path = name.partition(".")[0], name.replace(".", "/")
        for root in above(unit.folder):
            module = None if root and root in self._packages else self._modules.get(join(root, path))
            # A plain folder named `json` or `test` does not hide the standard library's.
            if module and module is not unit.top and (module.unit or top not in stdlib_module_names):
                return module
        if top in stdlib_module_names:
            return None
        roots = self._roots.get(top, [])
        if len(roots) > 1:
            near = (join(folder, "src") for folder in above(unit.folder))
            roots = [root for root in near if join(root, top) in self._modules][:1]
        if roots:
            return self._modules.get(join(roots[0], path))
        return None

    def module(self, unit: Unit, row: Import) -> Scope | None:
        name = row.module.lstrip(".")
        if not (levels := len(row.module) - len(name)):
            return self._absolute(unit, name)
        folders = above(unit.folder)
        return self._modules.get(join(folders[levels - 1], name.replace(".", "/"))) if levels <= len(folders) else None

    def alias(self, unit: Unit, row: Import) -> str:
        return row.alias.partition(".")[0]

    def imported(self, unit: Unit, row: Import, tag: str = "") -> Value | None:
        if "." in row.alias:
            return super().imported(unit, row._replace(module=self.alias(unit, row)))
        module = self.module(unit, row)
        if module is unit.top and row.name:  # `from . import x` in a package's own file
            return self.child(unit.top, row.name)
        return super().imported(unit, row)

    def imported_file(self, unit: Unit, row: Import) -> Unit | None:
        module = self.module(unit, row)
        child = module and row.name not in ("", ALL) and self.child(module, row.name)
        return (child and child[0].unit) or (module.unit if module else None)

    def child(self, module: Scope, key: str) -> Value | None:
        if module.kind not in ("file", "package"):
            return None
        found = self._modules.get(join(_location(module.path) if module.unit else module.path, key))
        return (found, False) if found else None

    def travels(self, module: Scope, key: str, importer: Scope) -> bool:
        return not key.startswith("_")

    def reach(self, start: Scope, inside: bool) -> Iterator[Scope]:
        """A later import replaces what an earlier one brought, however far its own names have come."""
        seen, waiting = {start}, [(start.unit, row) for row in start.wildcards]
        while waiting and len(seen) < MAX_WILDCARDS:
            unit, row = waiting.pop()
            if (module := unit and self.module(unit, row)) and module not in seen:
                seen.add(module)
                waiting += [(module.unit, row) for row in module.wildcards]
                yield module


def _location(path: str) -> str:
    stem = path.rpartition(".")[0]
    return "" if stem == "__init__" else stem.removesuffix("/__init__")
