"""Where the modules of JavaScript and TypeScript are: by relative path, a tsconfig's `paths` or a workspace's name."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from ptolemy.code.parsed import ALL, WHOLE, Import
from ptolemy.code.resolution.names import Names, Value
from ptolemy.code.resolution.scopes import Scope, Unit, above

_SUFFIX = re.compile(r"(\.d)?\.[cm]?[jt]sx?$")
_BUILT = re.compile(r"^(\./)?(dist|build|lib|out)/((esm|cjs|commonjs)/)?")
_PACKAGE = re.compile(r"((?:@[^/]*/)?[^/]*)(.*)", re.DOTALL)


class JavaScriptNames(Names):
    CONSTRUCTOR = "constructor"

    def index(self, manifests: Sequence[Unit]) -> None:
        self._files = {unit.path: unit.exports for unit in self.units}
        self._stems: dict[str, Scope] = {}
        for unit in sorted(self.units, key=lambda unit: (".d." in unit.name, unit.file.language != "typescript")):
            self._stems.setdefault(_SUFFIX.sub("", unit.path), unit.exports)
        self._workspaces: dict[str, list[Unit]] = defaultdict(list)
        self._configs: dict[str, list[Unit]] = defaultdict(list)
        self._entries: dict[str, Unit] = {}
        self._found: dict[tuple[str, str], Scope | None] = {}
        for unit in manifests:
            if unit.name == "package.json":
                self._workspaces[unit.file.package].append(unit)
                self._entries[unit.folder] = unit
            elif unit.name.endswith(".json"):
                self._configs[unit.folder].append(unit)

    def module(self, unit: Unit, row: Import) -> Scope | None:
        key = (unit.folder, row.module)
        if key not in self._found:
            self._found[key] = next(filter(None, (self._at(*each) for each in self._candidates(*key))), None)
        return self._found[key]

    def _at(self, folder: str, relative: str) -> Scope | None:
        path = posixpath.normpath(posixpath.join(folder, relative))
        file = (
            None if relative.endswith(("/", ".")) else self._files.get(path) or self._stems.get(_SUFFIX.sub("", path))
        )
        return file or self._stems.get(posixpath.normpath(f"{path}/index"))

    def _candidates(self, folder: str, specifier: str) -> Iterator[tuple[str, str]]:
        if specifier.startswith("."):
            yield folder, specifier
            if package := self._entries.get(posixpath.normpath(posixpath.join(folder, specifier)).removesuffix(".")):
                yield from _entry_points(package, ".")
            return
        for each in above(folder):
            for config in self._configs.get(each, ()):
                yield from ((each, path) for path in _mapped(config, specifier))
        name, rest = found.groups() if (found := _PACKAGE.match(specifier)) else ("", "")
        if name and len(packages := self._workspaces.get(name, [])) == 1:
            yield from _entry_points(packages[0], f".{rest}")

    def child(self, module: Scope, key: str) -> Value | None:
        if module.kind != "file" or key == WHOLE or not module.parent:
            return None
        whole = self.member(module, WHOLE)
        if key == "default":
            return whole or (module, False)
        return whole and self.member(whole[0], key)


def _mapped(manifest: Unit, specifier: str) -> Iterator[str]:
    """An exact pattern's paths first, then those of the patterns with the longest beginnings."""
    found = []
    for _, pattern, path in manifest.file.bindings:
        before, star, after = pattern.partition(ALL)
        if specifier == pattern:
            yield path
        elif star and specifier.startswith(before) and specifier.endswith(after):
            found.append((len(before), path.replace(ALL, specifier[len(before) : len(specifier) - len(after)])))
    yield from (path for _, path in sorted(found, key=lambda each: -each[0]))


def _entry_points(package: Unit, subpath: str) -> Iterator[tuple[str, str]]:
    """An entry point is often a build's output, which is not in the repository, so its source is tried too."""
    for path in _mapped(package, subpath):
        yield package.folder, path
        yield package.folder, _BUILT.sub("src/", path)
    yield package.folder, subpath
    yield package.folder, f"src/{subpath}"
