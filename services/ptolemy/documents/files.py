"""Finds the files to import, names them and reads them.

A file must get the same name whichever folder the command runs in, and in each teammate's checkout; otherwise a
second run would duplicate it, or overwrite another file's sections.
"""

import io
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ptolemy.documents.sections import FORMATS, Section
from ptolemy.errors import Invalid, TooLarge
from ptolemy.text import storable

MOST_BYTES = 16 * 2**20
_INSTALLED = ("node_modules", "site-packages")


@dataclass(frozen=True, slots=True)
class Place:
    """A file or folder, and what it is called in memory."""

    path: Path
    root: Path | None
    """The git repository that holds it."""

    @classmethod
    def of(cls, path: Path) -> "Place":
        path = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
        return cls(path, next((folder for folder in (path, *path.parents) if os.path.lexists(folder / ".git")), None))

    @property
    def origin(self) -> str:
        """Tells one repository's README.md from another's."""
        return self.root.name if self.root else ""

    @property
    def source(self) -> str:
        """Its path within the repository, or its absolute path outside one."""
        return str(storable((self.path.relative_to(self.root) if self.root else self.path).as_posix()))

    @property
    def label(self) -> str:
        return self.source if self.root else self.source.rpartition("/")[2]

    def has_lost(self, source: str) -> bool:
        """Whether `source` was a file in this folder and is certainly gone, not merely out of reach."""
        path = self.root / source if self.root else Path(source)
        try:
            path.lstat()
        except (FileNotFoundError, NotADirectoryError):
            return path.is_relative_to(self.path)
        except OSError:
            pass
        return False


@dataclass(frozen=True, slots=True)
class Problem:
    path: str
    cause: str


@dataclass(slots=True)
class Found:
    files: list[Place] = field(default_factory=list)
    folders: list[Place] = field(default_factory=list)
    skipped: int = 0
    problems: list[Problem] = field(default_factory=list)


def find(paths: Sequence[Path]) -> Found:
    """The documents at and under `paths`, each once."""
    found = Found()
    for path in paths:
        if path.is_dir():
            found.folders.append(Place.of(path))
            found.files += map(Place.of, _walk(path, found))
        elif not path.exists():
            found.problems.append(Problem(str(path), "there is no such file or folder"))
        elif _is_document(path):
            found.files.append(Place.of(path))
        else:
            found.problems.append(Problem(str(path), f"only {', '.join(FORMATS)} files can be imported"))
    found.files = list({(file.origin, file.source): file for file in found.files}.values())
    return found


def _walk(top: Path, found: Found) -> Iterator[Path]:
    """Leaves out what is hidden or installed, and links, which could lead to a private file outside the folder."""

    def unreadable(error: OSError) -> None:
        found.problems.append(Problem(str(error.filename), str(error.strerror)))

    for folder, folders, names in os.walk(top, onerror=unreadable):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in _INSTALLED)
        for path in (Path(folder, name) for name in sorted(names) if not name.startswith(".")):
            if not path.is_symlink() and _is_document(path):
                yield path
            else:
                found.skipped += 1


def _is_document(path: Path) -> bool:
    return path.suffix.lower() in FORMATS and path.is_file()


def read(path: Path) -> list[Section]:
    try:
        with path.open("rb") as file:
            raw = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise Invalid(str(error.strerror)) from None
    if len(raw) > MOST_BYTES:
        raise TooLarge(f"it is larger than the limit of {MOST_BYTES >> 20} MiB; split it")
    return FORMATS[path.suffix.lower()](decode(raw))


def decode(raw: bytes) -> str:
    """UTF-8 text without its byte order mark, and with every kind of line ending as LF."""
    try:
        text = io.TextIOWrapper(io.BytesIO(raw), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Invalid(f"line {line} is not UTF-8 (byte 0x{error.object[error.start]:02x}); save it as UTF-8") from None
    if "\0" in text:
        raise Invalid("it holds NUL bytes, so it is binary or UTF-16; save it as UTF-8")
    return text
