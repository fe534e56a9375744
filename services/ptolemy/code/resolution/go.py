"""Where Go's packages are: a folder's files share their names, and go.mod gives the folder its import path."""

from collections.abc import Sequence

from ptolemy.code.parsed import Import
from ptolemy.code.resolution.names import MAX_ANCESTORS, Names, Value
from ptolemy.code.resolution.scopes import Scope, Unit, above, join


class GoNames(Names):
    def index(self, manifests: Sequence[Unit]) -> None:
        self._modules = {unit.file.package: unit.folder for unit in manifests if unit.name == "go.mod"}
        self._packages: dict[tuple[str, str], Scope] = {}
        self._importable: dict[str, tuple[Scope, Unit]] = {}
        for unit in sorted(self.units, key=lambda unit: unit.file.is_test):
            name = unit.file.package
            package = self._packages.setdefault((unit.folder, name), Scope("package", unit.folder))
            for key, member in unit.top.members.items():
                package.members.setdefault(key, member)
            if name != "main" and not unit.file.is_test:
                self._importable.setdefault(unit.folder, (package, unit))

    def _find(self, path: str) -> tuple[Scope, Unit] | None:
        for prefix in above(path):
            folder = self._modules.get(prefix or "std")
            if folder is not None and (found := self._importable.get(join(folder, path[len(prefix) :].lstrip("/")))):
                return found
        return self._importable.get(f"vendor/{path}")

    def module(self, unit: Unit, row: Import) -> Scope | None:
        found = self._find(row.module)
        return found[0] if found else None

    def imported_file(self, unit: Unit, row: Import) -> Unit | None:
        """A package's first file stands for it. The files whose symbols are used are added to that."""
        found = self._find(row.module)
        return found[1] if found else None

    def alias(self, unit: Unit, row: Import) -> str:
        found = self._find(row.module)
        return row.alias or (found[1].file.package if found else "")

    def ancestry(self, scope: Scope) -> list[Scope]:
        """The member that is embedded least deeply is promoted."""
        order = [scope]
        for each in order:
            order += [base for base in each.bases if base not in order][: MAX_ANCESTORS - len(order)]
        return order

    def outside(self, scope: Scope, key: str) -> Value | None:
        unit = scope.unit
        return self.member(self._packages[unit.folder, unit.file.package], key) if unit else None
