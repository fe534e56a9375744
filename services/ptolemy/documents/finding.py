"""Finds the files to import and names them.

A file must get the same name whichever folder the command runs in, and in each teammate's checkout; otherwise a
second run would duplicate it, or overwrite another file. The walk runs before every import, changed or not, so it
works on strings and asks the disk nothing that a folder's listing has not told it.
"""

import os
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ptolemy.code.languages import language_of
from ptolemy.documents import repository as git
from ptolemy.documents import skipping
from ptolemy.documents.formats import SUFFIXES, format_of
from ptolemy.documents.ignoring import Rules, ignored
from ptolemy.documents.skipping import Reason
from ptolemy.errors import Invalid
from ptolemy.text import storable

_REFUSALS: dict[Reason, str] = {
    "ignored": "git ignores it; pass --no-ignore to import it anyway",
    "secret": "its name is that of a file of secrets; if it holds none, rename it",
    "binary": "it is binary; save it as Markdown, HTML or plain text",
    "link": "it is neither a file nor a folder",
    "unsupported": f"only source code and {', '.join(SUFFIXES)} files can be imported",
}


@dataclass(frozen=True, slots=True)
class Problem:
    path: str
    cause: str


@dataclass(slots=True)
class Tree:
    """A git checkout, or a folder outside any. Paths run from its root, and a folder's ends in no slash."""

    name: str
    root: Path
    loose: bool
    """It lies outside git, so its files go by their absolute paths."""
    code: dict[str, Path] = field(default_factory=dict)
    documents: dict[str, Path] = field(default_factory=dict)
    within: list[str] = field(default_factory=list)
    """The files and folders that were searched in full; the root is ""."""
    named: set[str] = field(default_factory=set)
    """The paths that were given."""
    unseen: set[str] = field(default_factory=set)
    """What the walk passed by, but another run may have been given by name."""

    def source(self, path: str) -> str:
        """What a file is called in memory."""
        return f"{self.name.rstrip('/')}/{path}" if self.loose else path


@dataclass(slots=True)
class Found:
    trees: list[Tree] = field(default_factory=list)
    skipped: dict[Reason, list[str]] = field(default_factory=dict)
    """A folder that was left out whole is one entry, which ends in a slash."""
    problems: list[Problem] = field(default_factory=list)


def find(
    paths: Sequence[Path], *, exclude: Sequence[str] = (), ignore: bool = True, repository: str | None = None
) -> Found:
    """The documents and source files at and under `paths`, each once. `exclude` holds patterns as in .gitignore."""
    if repository is not None and not repository.strip():
        raise Invalid("the repository's name must not be blank")
    search = _Search((Rules(pattern.removeprefix("./") for pattern in exclude),) if exclude else (), ignore)
    # Outer folders first, so that a loose folder is the root of what is named inside it.
    for path in sorted(paths, key=lambda path: (not os.path.isdir(path), len(os.path.realpath(path)))):  # noqa: PTH112
        try:
            search.start(path, repository and repository.strip())
        except (FileNotFoundError, NotADirectoryError):
            search.found.problems.append(Problem(_shown(str(path)), "there is no such file or folder"))
        except OSError as error:
            search.found.problems.append(Problem(_shown(str(error.filename or path)), str(error.strerror)))
    search.found.skipped = {reason: sorted(set(names)) for reason, names in search.found.skipped.items()}
    return search.found


class _Search:
    def __init__(self, exclude: tuple[Rules, ...], ignore: bool) -> None:
        self.found = Found()
        self._exclude = exclude
        self._ignore = ignore
        self._rules: dict[tuple[Path, str], tuple[Rules, ...]] = {}

    def start(self, given: Path, repository: str | None) -> None:
        """A path that is given is taken even if it is hidden, installed or a link, but not if ignored or secret."""
        given.stat()
        is_folder = given.is_dir()
        path = given.resolve() if is_folder else given.parent.resolve() / given.name
        checkout = git.root_of(path)
        if checkout and self._lies_apart(checkout, path, is_folder):
            checkout = None
        outer = (tree.root for tree in self.found.trees if tree.loose and path.is_relative_to(tree.root))
        root = checkout or next(outer, path if is_folder else path.parent)
        if not (tree := self._tree(root, repository or (git.name_of(root) if checkout else None))):
            return
        name = "/".join(path.relative_to(root).parts)
        rules, reason = self._descend(root, checkout is not None, path, is_folder) if self._ignore else ((), None)
        reason = reason or self._excluded(name, is_folder)
        if path.parent.name == ".ssh" or skipping.for_folder(path.name) == "secret":
            reason = "secret"
        tree.named.add(_shown(name))
        if is_folder and not reason:
            self._search(tree, name, rules)
            return
        tree.within.append(_shown(name))
        by_name = skipping.for_file(str(path.resolve())) or skipping.for_file(str(path))
        if reason := reason or (None if by_name == "hidden" else by_name) or self._take(tree, name, path):
            self._skip(tree, name, is_folder, reason)
            if reason in _REFUSALS:
                self.found.problems.append(Problem(_shown(str(given)), _REFUSALS[reason]))

    def _lies_apart(self, checkout: Path, path: Path, is_folder: bool) -> bool:
        """Whether it is ignored but wanted, and so no part of the repository: a run over that must not delete it.

        A shell's `*` names ignored files and folders by accident. Nobody names a folder inside .venv by accident.
        """
        if not self._ignore:
            return self._descend(checkout, True, path, is_folder)[1] is not None
        return is_folder and path != checkout and self._descend(checkout, True, path.parent, True)[1] is not None

    def _tree(self, root: Path, name: str | None) -> Tree | None:
        new = Tree(_shown(name or root.as_posix()), root, loose=name is None)
        tree = next((tree for tree in self.found.trees if (tree.name, tree.loose) == (new.name, new.loose)), new)
        if tree is new:
            self.found.trees.append(new)
        elif tree.root != root:
            cause = f"it has the same name as {tree.root}, {tree.name}; import it apart, with --repository NAME"
            self.found.problems.append(Problem(_shown(str(root)), _shown(cause)))
            return None
        return tree

    def _descend(
        self, root: Path, is_checkout: bool, path: Path, is_folder: bool
    ) -> tuple[tuple[Rules, ...], Reason | None]:
        """The rules of the folders above `path`, and whether they ignore it."""
        if (root, "") not in self._rules:
            self._rules[root, ""] = git.standing_rules(root) if is_checkout else ()
        rules, folder = self._rules[root, ""], ""
        parts = path.relative_to(root).parts
        for depth, part in enumerate(parts, 1):
            if (key := (root, f"/{folder}")) not in self._rules:
                self._rules[key] = Rules.read(root / folder / ".gitignore", folder)
            rules = self._rules[key] + rules
            if ignored(rules, folder + part, is_folder or depth < len(parts)):
                return rules, "ignored"
            folder += f"{part}/"
        return rules, None

    def _excluded(self, name: str, is_folder: bool) -> Reason | None:
        parts = name.split("/") if name else []
        above = (("/".join(parts[:end]), is_folder or end < len(parts)) for end in range(1, len(parts) + 1))
        return "excluded" if any(ignored(self._exclude, *entry) for entry in above) else None

    def _search(self, tree: Tree, top: str, rules: tuple[Rules, ...]) -> None:
        tree.within += self._walk(tree, f"{top}/" if top else "", rules)

    def _walk(self, tree: Tree, folder: str, rules: tuple[Rules, ...]) -> list[str]:
        """Gives the paths that were searched in full: the folder, or its parts if one of them could not be read."""
        here = tree.root / folder
        try:
            with os.scandir(here) as listing:
                entries = {entry.name: entry for entry in listing}
            if ".git" in entries and folder:
                self._enter_checkout(tree, folder)
                return [_shown(folder[:-1])]
            if self._ignore and ".gitignore" in entries:
                rules = Rules.read(here / ".gitignore", folder) + rules
        except OSError as error:
            self.found.problems.append(Problem(_shown(str(error.filename)), str(error.strerror)))
            return []
        entries.pop(".git", None)
        unread: dict[str, list[str]] = {}
        for name, entry in sorted(entries.items()):
            path, is_folder = folder + name, entry.is_dir(follow_symlinks=False)
            reason = self._judge(path, entry, is_folder, rules)
            if not reason and is_folder:
                if (searched := self._walk(tree, f"{path}/", rules)) != [_shown(path)]:
                    unread[name] = searched
            elif reason := reason or self._take(tree, path, here / name):
                self._skip(tree, path, is_folder, reason)
        if unread:
            return [path for name in entries for path in unread.get(name, [_shown(folder + name)])]
        return [_shown(folder[:-1])]

    def _enter_checkout(self, outer: Tree, folder: str) -> None:
        """A repository within another has its own name and its own rules."""
        outer.unseen.add(_shown(folder[:-1]))
        root = outer.root / folder
        if tree := self._tree(root, git.name_of(root)):
            self._search(tree, "", git.standing_rules(root) if self._ignore else ())

    def _judge(self, path: str, entry: os.DirEntry[str], is_folder: bool, rules: tuple[Rules, ...]) -> Reason | None:
        by_name = skipping.for_folder(entry.name) if is_folder else skipping.for_file(entry.path)
        if by_name == "secret":
            return by_name
        if ignored(self._exclude, path, is_folder):
            return "excluded"
        if ignored(rules, path, is_folder):
            return "ignored"
        # A link could lead to a private file outside the folder, and a pipe would never end.
        return by_name or (None if is_folder or entry.is_file(follow_symlinks=False) else "link")

    def _take(self, tree: Tree, name: str, path: Path) -> Reason | None:
        files = tree.code if language_of(name) else tree.documents if format_of(name) else None
        if files is None:
            return "unsupported"
        if name in tree.named and not path.is_file():
            return "link"
        if not name.isascii() and storable(name) != name:
            self.found.problems.append(Problem(_shown(tree.source(name)), "its name is not UTF-8; rename it"))
        elif files.setdefault(_shown(name), path) != path:
            cause = "another file's name differs from its only in how accents are encoded; rename one"
            self.found.problems.append(Problem(_shown(tree.source(name)), cause))
        return None

    def _skip(self, tree: Tree, name: str, is_folder: bool, reason: Reason) -> None:
        self.found.skipped.setdefault(reason, []).append(_shown(tree.source(name)).rstrip("/") + "/" * is_folder)
        if reason in ("hidden", "installed", "link"):
            tree.unseen.add(_shown(name))


def _shown(name: str) -> str:
    """macOS may spell an accent as a letter and a mark, where a teammate's checkout has one character."""
    return name if name.isascii() else unicodedata.normalize("NFC", str(storable(name)))
