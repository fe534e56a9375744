"""Lists the files of a tar that a work pod made. Nothing is unpacked, so no name or link in it can reach our disk."""

import io
import os
import tarfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from ptolemy_operator.worker.ports import Fault

MOST_ENTRIES, MOST_NAME_BYTES = 500_000, 64 << 20
MOST_HEADER_BYTES, MOST_DEPTH = 16 << 10, 100
FILE, PROGRAM, LINK, SUBMODULE = b"100644", b"100755", b"120000", b"160000"


@dataclass(frozen=True, slots=True)
class Entry:
    mode: bytes
    offset: int
    size: int
    target: bytes = b""

    def chunks(self, tar: IO[bytes]) -> Iterator[bytes]:
        """What git stores for it."""
        if self.mode == LINK:
            yield self.target
            return
        tar.seek(self.offset)
        for done in range(0, self.size, 1 << 20):
            yield tar.read(min(1 << 20, self.size - done))


class _Headers(io.BufferedReader):
    """tarfile reads a header of any stated length into memory, unless it is stopped."""

    allowance = MOST_HEADER_BYTES

    def read(self, size: int | None = -1, /) -> bytes:
        if size is None or not 0 <= size <= self.allowance:
            raise refused("a header is too long")
        self.allowance -= size
        return super().read(size)


def refused(why: str) -> Fault:
    return Fault("BadTree", f"the task's files cannot be committed: {why}")


def too_large(what: str) -> Fault:
    return Fault("TooLarge", f"the task left more than {what}; have it remove what should not be committed")


def shown(path: bytes) -> str:
    return repr(path[:200].decode(errors="replace"))


def folders_of(path: bytes) -> Iterator[bytes]:
    while path := path.rpartition(b"/")[0]:
        yield path


def entries(tar: Path) -> dict[bytes, Entry]:
    """Files and symbolic links by path, less any `.git`. Like git, it passes over pipes and devices."""
    found: dict[bytes, Entry] = {}
    for member in _members(tar):
        path = _path(member.name)
        if b".git" in path.lower().split(b"/"):
            continue
        if member.issym():
            target = os.fsencode(member.linkname)
            found[path] = Entry(LINK, member.offset, len(target), target)
        elif member.islnk():
            if (original := found.get(_path(member.linkname))) is None:
                raise refused(f"{shown(path)} is a hard link to a file outside the checkout")
            found[path] = original
        elif member.issparse():
            raise refused(f"{shown(path)} is stored as a sparse file")
        elif member.isreg():
            found[path] = Entry(PROGRAM if member.mode & 0o100 else FILE, member.offset_data, member.size)
    for path in found:
        if not path or any(folder in found for folder in folders_of(path)):
            raise refused(f"{shown(path)} is not inside a folder, but behind a link or a file")
    return found


def _members(tar: Path) -> Iterator[tarfile.TarInfo]:
    count = names = 0
    try:
        with _Headers(io.FileIO(tar)) as file, tarfile.TarFile(fileobj=file) as archive:
            while member := archive.next():
                archive.members.clear()  # type: ignore[attr-defined]
                file.allowance = MOST_HEADER_BYTES
                count, names = count + 1, names + len(member.name) + len(member.linkname)
                if count > MOST_ENTRIES:
                    raise too_large(f"{MOST_ENTRIES:,} files and folders in the checkout, ignored ones included")
                if names > MOST_NAME_BYTES:
                    raise too_large(f"{MOST_NAME_BYTES >> 20} MiB of names in the checkout")
                if member.size < 0 or len(archive.pax_headers) > 8:
                    raise refused("a header makes no sense")
                if member.isreg() and member.offset_data + member.size > archive.offset:
                    raise refused("a file is longer than the room that it has")
                yield member
            # tarfile takes a cut between two files for the end, which would commit the rest as deleted.
            file.seek(archive.offset)
            if file.read(1024) != bytes(1024):
                raise refused("the archive was cut short")
    except (tarfile.TarError, ValueError, IndexError, OverflowError):
        raise refused("the archive is damaged or was cut short") from None


def _path(name: str) -> bytes:
    whole = os.fsencode(name)
    parts = [part for part in whole.split(b"/") if part not in (b"", b".")]
    if whole.startswith(b"/") or b".." in parts or b"\0" in whole:
        raise refused(f"{shown(whole)} leads out of the checkout")
    if len(parts) > MOST_DEPTH or len(whole) > 3072 or any(len(part) > 255 for part in parts):
        raise refused(f"{shown(whole)} is too long a path")
    return b"/".join(parts)
