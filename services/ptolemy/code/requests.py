"""What callers send to the code index, and the limits on it. A path here is only a name: nothing opens it."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

from ptolemy.access import Classification
from ptolemy.code.parsed import MAX_PATH, Kind, ParsedFile
from ptolemy.errors import TooLarge
from ptolemy.text import Name, Storable, not_blank

MAX_FILES = 50_000
"""In one repository."""
MAX_UPLOAD = 1_000
"""Files in one request."""
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")


def relative(path: str) -> str:
    if len(path) > MAX_PATH or _UNPRINTABLE.search(path) or len(path.encode()) > 2 * MAX_PATH:
        raise ValueError(f"a path must be printable UTF-8 of at most {MAX_PATH:,} characters and 2 KiB")
    if not {"", ".", ".."}.isdisjoint(path.split("/")):
        raise ValueError("a path must start at the repository's root, as in src/shop/cart.py")
    return path


def _tidy(path: str) -> str:
    """The root is the empty path."""
    path = "/".join(part for part in path.split("/") if part not in ("", "."))
    return path and relative(path)


def _placed(file: ParsedFile) -> ParsedFile:
    relative(file.path)
    return file


def check_count(files: int) -> None:
    if files > MAX_FILES:
        raise TooLarge(
            f"the repository has {files:,} source files, more than the limit of {MAX_FILES:,}; "
            "ignore its generated code, or index its folders under names of their own"
        )


def short_name(repository: str) -> str:
    """In lower case, as a remote's is, though a folder's need not be."""
    return repository.rpartition("/")[2].lower()


def lies_in(path: str, place: str) -> bool:
    return not place or path == place or path.startswith(f"{place}/")


Place = Annotated[str, Field(max_length=MAX_PATH), AfterValidator(_tidy)]
"""A file or a folder."""
SymbolName = Annotated[
    str, Field(max_length=2 * MAX_PATH), Storable, AfterValidator(not_blank), AfterValidator(str.strip)
]
_Hash = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{32}$")]


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid")

    project: Name


class Destination(_Request):
    repository: Name
    classification: Classification | None = Field(None, description="By default what it has, or else `internal`.")
    parser: str = Field(pattern=r"^[0-9A-Za-z.-]{1,32}$", description="The version of the sender's parser.")


class Manifest(Destination):
    files: dict[Annotated[str, AfterValidator(relative)], _Hash | None] = Field(
        max_length=MAX_FILES, description="Each path with its content's hash, or null to keep what the index has."
    )
    within: list[Place] = Field(
        [""], max_length=MAX_FILES, description="Indexed files in these places go, unless `files` names them."
    )


class Upload(Destination):
    files: list[Annotated[ParsedFile, AfterValidator(_placed)]] = Field(max_length=MAX_UPLOAD)


class Scope(_Request):
    repository: Name | None = Field(None, description="By default all of the project's.")


class _Part(Scope):
    path: Place = Field("", description="A file or a folder, from the repository's root.")


class Listing(_Part):
    limit: int = Field(20, ge=1, le=200)


class MapQuery(_Part):
    budget: int = Field(8_000, ge=200, le=100_000, description="The most characters that the map may have.")


class SymbolQuery(_Part):
    name: SymbolName | None = Field(None, description="As `save`, `Store.save` or `shop.store.Store.save`.")
    prefix: SymbolName | None = Field(None, description="The start of a name, in any case.")
    kind: Kind | Literal["file"] | None = None
    limit: int = Field(50, ge=1, le=500)
    offset: int = Field(0, ge=0, le=10**7, description="How many to pass over, to read on after a cut.")


class Target(_Part):
    symbol: SymbolName | None = Field(None, description="A name, a qualified name or an id. Without it, `path`'s file.")
    limit: int = Field(50, ge=1, le=500)


class Reach(Target):
    depth: int | None = Field(None, ge=1, le=10, description="Steps to follow: by default 3, and 6 to find tests.")
