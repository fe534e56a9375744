"""What the remote says of a Worker that has passed Stage 1: whether it is merged, and whether it is still current."""

from ptolemy.resources.worker import Phase, Worker
from ptolemy_operator.worker.phases import Change, resync, to
from ptolemy_operator.worker.plans import concerning
from ptolemy_operator.worker.ports import Repository

MOST_RESYNCS = 5
"""A busy base would otherwise keep a Worker out for ever. Stage 1 still runs on its merge commit."""


def merged(worker: Worker, commit: str | None) -> Change:
    base = worker.spec.repository.base
    message = f"Merged into {base} as {commit[:12]}." if commit else f"Merged into {base}."
    return to(Phase.MERGED, "Merged", message, merge_commit=commit, log=None)


def requeued(message: str = "It waits for its turn at Stage 2.") -> Change:
    """It keeps its place."""
    return to(Phase.STAGE1_PASSED, "Queued", message)


async def landed(worker: Worker, repository: Repository, base: str) -> Change | None:
    """For a push whose outcome was not seen. One that was slow may land after another commit has been recorded."""
    recorded, pinned = worker.status.merge_commit, worker.status.commit
    if not recorded or not pinned or not await repository.contains(base, pinned):
        return None
    return merged(worker, recorded if await repository.contains(base, recorded) else None)


async def outdated(worker: Worker, repository: Repository, base: str) -> Change | None:
    """The entry ticket: nothing that concerns the Worker has changed on the base since it passed Stage 1."""
    status = worker.status
    assert status.commit and status.tested_base
    if base == status.tested_base or status.resyncs >= MOST_RESYNCS:
        return None
    if not await repository.contains(base, status.tested_base):
        return resync(worker, "The history")
    moved = await repository.changed(status.tested_base, base)
    own = set(await repository.changed(status.tested_base, status.commit))
    path = concerning(moved, own, worker.spec.watch)
    return resync(worker, path) if path else None
