"""A Worker's view of a mirror. It shows nothing until the remote has accepted that Worker's own credentials."""

import asyncio
import os
import re
import shutil
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, nullcontext, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar
from uuid import uuid4
from weakref import WeakValueDictionary

from ptolemy_operator.worker.git.mirror import Mirror
from ptolemy_operator.worker.git.names import branch_ref, commit_id
from ptolemy_operator.worker.git.program import GitFailed, Result, git
from ptolemy_operator.worker.git.remote import Remote
from ptolemy_operator.worker.git.snapshot import write_tree
from ptolemy_operator.worker.ports import Fault, Merge, Moved, Repository

T = TypeVar("T")
UNUSED = 7 * 86400
"""Seconds after which a mirror that no Worker has opened is deleted."""
LARGE_TAR = 32 << 20
"""Larger ones are committed one at a time, since one with the most entries takes a third of the operator's memory."""
# What git says where the commits are to blame, and not the mirror.
HOPELESS = (
    (r"unrelated histories|no merge base", "UnrelatedHistory", "the branch shares no history with the base"),
    (r"invalid path '", "BadTree", "the commit holds a path that git will not check out, such as .git"),
)


class Mirrors:
    """The folder is this object's alone."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.absolute()
        self._mirrors = WeakValueDictionary[Path, Mirror]()
        """Those that some Worker holds."""
        self._large = asyncio.Lock()
        shutil.rmtree(self._folder / "scratch", ignore_errors=True)

    async def open(self, url: str, credentials: Mapping[str, bytes] | None) -> Repository:
        remote = Remote(url, credentials)
        mirror = Mirror(self._folder, remote.url)
        mirror = self._mirrors.setdefault(mirror.folder, mirror)
        with suppress(OSError):
            os.utime(mirror.folder)
        await self._evict()
        return MirroredRepository(mirror, remote, self._folder / "scratch", self._large)

    async def _evict(self) -> None:
        """A mirror is moved aside in one step, so that a Worker which opens it meanwhile begins a new one."""
        for folder in list(self._folder.glob("*.git")):
            with suppress(OSError):
                if folder not in self._mirrors and time.time() - folder.stat().st_mtime > UNUSED:
                    (self._folder / "scratch").mkdir(exist_ok=True)
                    await asyncio.to_thread(shutil.rmtree, folder.rename(self._folder / "scratch" / uuid4().hex))


class MirroredRepository:
    def __init__(self, mirror: Mirror, remote: Remote, scratch: Path, large: asyncio.Lock) -> None:
        self._mirror, self._remote, self._scratch, self._large = mirror, remote, scratch, large
        self._accepted = False
        self._fetched: set[str] = set()

    async def fetch(self, *branches: str) -> Mapping[str, str]:
        refs = {branch: branch_ref(branch) for branch in branches}
        self._fetched.update(refs.values())
        try:
            found = await self._healing(lambda: self._mirror.update(self._remote, refs.values()))
        except Fault as fault:
            self._accepted &= fault.passing
            raise
        self._accepted = True
        return {branch: found[ref] for branch, ref in refs.items() if ref in found}

    async def tree(self, commit: str) -> str:
        return (await self._git("rev-parse", "--verify", f"{commit_id(commit)}^{{tree}}")).line

    async def contains(self, head: str, commit: str) -> bool:
        """A commit that the mirror lacks, such as a merge that an earlier operator never pushed, is not contained."""
        head, commit = commit_id(head), commit_id(commit)

        async def look() -> bool:
            try:
                return not (await git(self._mirror.folder, "merge-base", "--is-ancestor", commit, head)).code
            except GitFailed as failure:
                if failure.result.code == 1 and not failure.result.errors:
                    return False
            # Only a walk that reaches the end tells a commit that is absent from one that was lost.
            return commit.encode() in (await git(self._mirror.folder, "rev-list", head, "--")).output

        return await self._using(look)

    async def changed(self, base: str, head: str) -> Sequence[str]:
        since = f"{commit_id(base)}...{commit_id(head)}"
        return _paths((await self._git("diff", "--name-only", "--no-renames", "-z", since, "--")).fields)

    @asynccontextmanager
    async def export(self, commit: str) -> AsyncIterator[Path]:
        async with self._room() as room:
            # Given a tree, git writes no header for the commit, and dates the files now.
            await self._git("archive", "--format=tar", f"--output={room}/tree.tar", f"{commit_id(commit)}^{{tree}}")
            yield room / "tree.tar"

    async def commit(self, parent: str, tar: Path, message: str) -> str | None:
        async def write() -> str | None:
            large = (await asyncio.to_thread(tar.stat)).st_size > LARGE_TAR
            async with self._large if large else nullcontext(), self._room() as room:
                tree = await write_tree(self._mirror.folder, commit_id(parent), tar, room)
            return tree and await self._commit(tree, message, parent)

        return await self._using(write)

    async def merge(self, onto: str, commit: str, message: str) -> Merge:
        parents = commit_id(onto), commit_id(commit)

        async def write() -> Merge:
            command = ("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", *parents)
            merged = await git(self._mirror.folder, *command, codes=(0, 1))
            if not merged.fields:
                raise GitFailed(merged)
            tree, *paths = merged.fields
            # A conflict between renamed folders belongs to no one file.
            conflicts = (_paths(paths) or ["."]) if merged.code else []
            return Merge(await self._commit(tree.decode(), message, *parents), conflicts)

        return await self._using(write)

    async def reparent(self, commit: str, parents: Sequence[str], message: str) -> str:
        tree = f"{commit_id(commit)}^{{tree}}"
        return await self._using(lambda: self._commit(tree, message, *map(commit_id, parents)))

    async def push(self, branch: str, commit: str | None, expected: str | None) -> None:
        ref = branch_ref(branch)
        lease = f"--force-with-lease={ref}:{commit_id(expected) if expected else ''}"
        change = f"{'' if commit is None else commit_id(commit)}:{ref}"

        async def send() -> None:
            try:
                await self._remote.call(self._mirror.folder, "push", "--porcelain", lease, refs=(change,))
            except GitFailed as failure:
                said = failure.result.output.decode(errors="replace")
                if "[rejected] (stale info)" in said:
                    raise Moved(branch) from None
                # The push may have landed with its answer lost, or lost a race inside the remote.
                if (now := (await self._remote.heads()).get(ref)) == commit:
                    return
                if now != expected:
                    raise Moved(branch) from None
                if not (rejection := re.search(r"\[remote rejected\] \((.*)\)", said)):
                    raise
                lines = re.findall(r"(?m)^remote:.*", failure.result.errors)
                why = self._remote.shown("\n".join([f"{rejection[1]}.", *lines]))
                busy = "File exists" in failure.result.errors
                raise Fault("PushRejected", f"the remote rejected the push to {branch}: {why}", passing=busy) from None

        await self._using(send)
        await self._mirror.note(ref, commit)

    async def _commit(self, tree: str, message: str, *parents: str) -> str:
        options = [word for parent in parents for word in ("-p", parent)]
        text = f"{message.strip()}\n".replace("\0", "").encode(errors="replace")
        return (await git(self._mirror.folder, "commit-tree", *options, tree, stdin=text)).line

    async def _git(self, *arguments: str) -> Result:
        return await self._using(lambda: git(self._mirror.folder, *arguments))

    async def _using(self, step: Callable[[], Awaitable[T]]) -> T:
        if not self._accepted or not self._mirror.exists():
            await self.fetch()
        return await self._healing(step)

    async def _healing(self, step: Callable[[], Awaitable[T]]) -> T:
        try:
            try:
                return await step()
            except GitFailed as failure:
                for pattern, reason, message in HOPELESS:
                    if re.search(pattern, failure.result.errors):
                        raise Fault(reason, message) from None
            await self._mirror.repair()
            await self._mirror.update(self._remote, tuple(self._fetched))
            return await step()
        except GitFailed as failure:
            raise Fault("GitFailed", f"git failed: {self._remote.shown(failure.result.errors)}", passing=True) from None
        except OSError as error:
            raise Fault("GitFailed", f"the operator cannot use its mirror: {error.strerror}", passing=True) from None

    @asynccontextmanager
    async def _room(self) -> AsyncIterator[Path]:
        self._scratch.mkdir(parents=True, exist_ok=True)
        room = TemporaryDirectory(dir=self._scratch, ignore_cleanup_errors=True)
        try:
            yield Path(room.name)
        finally:
            await asyncio.to_thread(room.cleanup)  # Deleting a large tar takes a second or more.


def _paths(fields: Sequence[bytes]) -> list[str]:
    return [field.decode(errors="backslashreplace") for field in fields if field]
