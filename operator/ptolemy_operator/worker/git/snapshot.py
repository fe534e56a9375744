"""Turns a work pod's tar into a tree, as `git add --all` would have in a checkout of the parent."""

import asyncio
import hashlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import IO

from ptolemy_operator.worker.git.program import Result, git
from ptolemy_operator.worker.git.untrusted_tar import LINK, SUBMODULE, Entry, entries, folders_of, refused, too_large

MOST_NEW_BYTES, MOST_RULE_BYTES = 512 << 20, 16 << 20
Listing = dict[bytes, tuple[bytes, bytes]]
"""Each path's mode and object id."""


async def write_tree(mirror: Path, parent: str, tar: Path, scratch: Path) -> str | None:
    """None if it would be the parent's tree."""
    before = await asyncio.to_thread(_listing, await git(mirror, "ls-tree", "-r", "-z", parent))
    files, submodules = await asyncio.to_thread(_files_and_submodules, tar, before)
    for path in await _ignored(mirror, tar, files, before, scratch / "rules"):
        del files[path]
    with (scratch / "blobs").open("w+b") as blobs:
        after = submodules | await asyncio.to_thread(_new_blobs, tar, files, before, blobs)
        if after == before:
            return None
        blobs.seek(0)
        await git(mirror, "fast-import", "--quiet", stdin=blobs)
    index = {"GIT_INDEX_FILE": str(scratch / "index")}
    rows = await asyncio.to_thread(_index_rows, after)
    added = await git(mirror, "update-index", "-z", "--index-info", stdin=rows, env=index)
    if path_refused := added.errors.partition("Ignoring path ")[2]:
        raise refused(f"git holds {path_refused.splitlines()[0][:200]!r} to be unsafe to check out")
    return (await git(mirror, "write-tree", env=index)).line


def _listing(listed: Result) -> Listing:
    found: Listing = {}
    for row in listed.fields:
        facts, _, path = row.partition(b"\t")
        mode, _, name = facts.split()
        found[path] = mode, name
    return found


def _index_rows(listing: Listing) -> bytes:
    return b"".join(b"%b %b\t%b\0" % (*listing[path], path) for path in sorted(listing))


def _files_and_submodules(tar: Path, before: Listing) -> tuple[dict[bytes, Entry], Listing]:
    """A submodule keeps its commit whatever is in its folder, unless a file has taken the folder's place."""
    files = entries(tar)
    submodules = {
        path: facts
        for path, facts in before.items()
        if facts[0] == SUBMODULE and files.keys().isdisjoint([path, *folders_of(path)])
    }
    return {path: entry for path, entry in files.items() if submodules.keys().isdisjoint(folders_of(path))}, submodules


async def _ignored(mirror: Path, tar: Path, files: Mapping[bytes, Entry], before: Listing, folder: Path) -> list[bytes]:
    """git judges, in a folder that holds the tar's .gitignore files and nothing else."""
    paths = await asyncio.to_thread(_new_paths, files, before)
    if not paths or not await asyncio.to_thread(_write_rules, tar, files, folder):
        return []
    command, env = ("check-ignore", "--no-index", "--stdin", "-z"), {"GIT_WORK_TREE": str(folder)}
    found = await git(mirror, *command, stdin=paths, env=env, cwd=folder, codes=(0, 1))
    return [path.removeprefix(b"./") for path in found.fields]


def _new_paths(files: Mapping[bytes, Entry], before: Listing) -> bytes:
    """The "./" keeps a name that starts with a colon from being read as a pathspec's magic."""
    return b"".join(b"./%b\0" % path for path in sorted(path for path in files if path not in before))


def _write_rules(tar: Path, files: Mapping[bytes, Entry], folder: Path) -> bool:
    rules = {path: e for path, e in files.items() if path.rpartition(b"/")[2] == b".gitignore" and e.mode != LINK}
    if sum(entry.size + 16 * len(path) for path, entry in rules.items()) > MOST_RULE_BYTES:
        raise too_large(f"{MOST_RULE_BYTES >> 20} MiB of .gitignore files")
    with tar.open("rb") as source:
        for path, entry in rules.items():
            copy = folder / os.fsdecode(path)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(b"".join(entry.chunks(source)))
    return bool(rules)


def _new_blobs(tar: Path, files: Mapping[bytes, Entry], before: Listing, blobs: IO[bytes]) -> Listing:
    """Name every file, and write those that the parent lacks in the form that git fast-import reads."""
    known = {name for _, name in before.values()}
    names: dict[Entry, bytes] = {}
    new_bytes = 0
    with tar.open("rb") as source:
        for entry in dict.fromkeys(files.values()):
            digest = hashlib.sha1(b"blob %d\0" % entry.size, usedforsecurity=False)
            for chunk in entry.chunks(source):
                digest.update(chunk)
            name = names[entry] = digest.hexdigest().encode()
            if name not in known:
                new_bytes += entry.size
                if new_bytes > MOST_NEW_BYTES:
                    raise too_large(f"{MOST_NEW_BYTES >> 20} MiB of new content that git does not ignore")
                known.add(name)
                blobs.write(b"blob\ndata %d\n" % entry.size)
                blobs.writelines(entry.chunks(source))
    return {path: (entry.mode, names[entry]) for path, entry in files.items()}
