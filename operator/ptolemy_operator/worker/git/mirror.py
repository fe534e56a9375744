"""One remote's bare copy. It is only a cache: whatever is wrong with it, fetching again puts right.

Objects are written by many at once, which git allows. Refs and the folder itself change only under the lock.
"""

import asyncio
import hashlib
import logging
import shutil
from collections.abc import Collection
from pathlib import Path

from ptolemy_operator.worker.git.program import GitFailed, git
from ptolemy_operator.worker.git.remote import OUTAGE, Remote

log = logging.getLogger(__name__)
# This file outranks a repository's own .gitattributes, so files leave the mirror byte for byte.
ATTRIBUTES = "* -export-ignore -export-subst -text -eol -ident -filter -working-tree-encoding\n"


def _digest(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:32]


def _kept(ref: str) -> str:
    """Flat names, so that a deleted `fix` is never in the way of a new `fix/typo`."""
    return f"refs/kept/{_digest(ref)}"


class Mirror:
    def __init__(self, parent: Path, url: str) -> None:
        self.folder = parent / f"{_digest(url)}.git"
        self._attributes = self.folder / "info" / "attributes"
        self._lock = asyncio.Lock()

    async def update(self, remote: Remote, refs: Collection[str]) -> dict[str, str]:
        """Return the commits of the refs that the remote has. Nothing is read or made before it has answered."""
        heads = await remote.heads()
        wanted = {ref: heads[ref] for ref in refs if ref in heads}
        if self.exists() and wanted == await self._held(refs):
            return wanted
        async with self._lock:
            if not self.exists():
                await self._create()
            held = await self._held(refs)
            for ref in held.keys() - wanted.keys():
                await git(self.folder, "update-ref", "-d", _kept(ref))
            if stale := tuple(f"+{ref}:{_kept(ref)}" for ref in wanted if held.get(ref) != wanted[ref]):
                try:
                    await remote.call(self.folder, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", refs=stale)
                except GitFailed as failure:
                    said = failure.result.errors
                    if "couldn't find remote ref" in said or (OUTAGE.search(said) and str(self.folder) not in said):
                        raise remote.unreachable(failure.result) from None
                    raise
            return await self._held(wanted)

    async def note(self, ref: str, commit: str | None) -> None:
        """Record a push, which spares the next fetch. It has happened, so neither a failure nor a wait is of use."""
        if not self._lock.locked():
            async with self._lock:
                change = (_kept(ref), commit) if commit else ("-d", _kept(ref))
                await git(self.folder, "update-ref", *change, codes=range(256))

    async def repair(self) -> None:
        """A sound mirror is kept, since it holds commits that other Workers have yet to push."""
        async with self._lock:
            for leftover in [*self.folder.glob("*.lock"), *self.folder.glob("refs/*/*.lock")]:
                leftover.unlink(missing_ok=True)
            # Code 1 may mean only that git disapproves of some old commit's form, which is no damage.
            check = await git(self.folder, "fsck", "--no-dangling", "--no-progress", codes=range(256))
            if not self.exists() or check.code > 1 or (check.code and "corrupt" in check.errors):
                log.warning("The mirror %s is damaged, and is fetched again", self.folder.name)
                await self._create()

    def exists(self) -> bool:
        return self._attributes.exists()

    async def _held(self, refs: Collection[str]) -> dict[str, str]:
        names = {_kept(ref): ref for ref in refs}
        listing = await git(self.folder, "for-each-ref", "--format=%(refname) %(objectname) %(objecttype)", *names)
        rows = (line.split() for line in listing.line.splitlines())
        return {names[name]: commit for name, commit, _ in rows if name in names}

    async def _create(self) -> None:
        await asyncio.to_thread(shutil.rmtree, self.folder, ignore_errors=True)
        self._attributes.parent.mkdir(parents=True, exist_ok=True)
        await git(self.folder, "init", "--quiet", "--bare", "--template=")
        self._attributes.write_text(ATTRIBUTES)
