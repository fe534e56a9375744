"""What the supervisor needs from git and from Kubernetes. Neither knows of Workers' phases or of the other.

A tree crosses between them as a tar file, so a work pod never holds a credential or a hook that the operator would run.
"""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

from ptolemy.resources.worker import Worker, WorkerStatus


class Fault(Exception):
    """Work cannot go on. `reason` is one CamelCase word for the status, and the message is safe to show there."""

    def __init__(self, reason: str, message: str, *, passing: bool = False) -> None:
        super().__init__(message)
        self.reason, self.message = reason, message
        self.passing = passing
        """The infrastructure's fault and not the Worker's, so the step is worth trying again."""


class Moved(Exception):
    """The remote's branch is no longer where the push expected it."""


@dataclass(frozen=True, slots=True)
class Merge:
    commit: str
    """Always has both parents. Where there are conflicts its files hold the markers, and it must not reach the base."""
    conflicts: Sequence[str]


class Repository(Protocol):
    """The operator's mirror of one remote, with one Worker's credentials. Every method may raise `Fault`."""

    async def fetch(self, *branches: str) -> Mapping[str, str]:
        """Ask the remote now, and bring in its commits. A branch that it lacks is not in the result."""

    async def tree(self, commit: str) -> str: ...

    async def contains(self, head: str, commit: str) -> bool:
        """False for a commit that the mirror lacks."""

    async def changed(self, base: str, head: str) -> Sequence[str]:
        """The paths that `head` has changed since it parted from `base`."""

    def export(self, commit: str) -> AbstractAsyncContextManager[Path]:
        """Its files, exactly, as a tar."""

    async def commit(self, parent: str, tar: Path, message: str) -> str | None:
        """Make the files of an untrusted tar the next commit, less what git ignores. None if nothing has changed."""

    async def merge(self, onto: str, commit: str, message: str) -> Merge: ...

    async def reparent(self, commit: str, parents: Sequence[str], message: str) -> str:
        """A commit with the same files and these parents."""

    async def push(self, branch: str, commit: str | None, expected: str | None) -> None:
        """Set the branch (None deletes it) only if it is at `expected` (None: absent). Raises `Moved` otherwise."""


class Repositories(Protocol):
    async def open(self, url: str, credentials: Mapping[str, bytes] | None) -> Repository:
        """`credentials` is a git Secret's data. It is refused for a URL that it does not list."""


@dataclass(frozen=True, slots=True)
class Exit:
    code: int | None
    """None when it ran out of time."""
    tail: str
    """The end of its output."""


Output = Callable[[str], Awaitable[None]]


class Sandbox(Protocol):
    """A container of the Worker's image, with a checkout as its working directory. Every method may raise `Fault`."""

    async def put(self, tar: Path) -> None:
        """Replace the checkout."""

    def take(self) -> AbstractAsyncContextManager[Path]:
        """The checkout as an untrusted tar."""

    async def run(
        self,
        argv: Sequence[str],
        timeout: float,
        *,
        env: Mapping[str, str] | None = None,
        stdin: bytes = b"",
        output: Output | None = None,
    ) -> Exit: ...


class Sandboxes(Protocol):
    async def credentials(self, worker: Worker) -> Mapping[str, bytes] | None:
        """Check all that the Worker refers to against its bounds, and read its git Secret."""

    def open(
        self, worker: Worker, purpose: Literal["task", "stage1", "stage2"], lock: str | None = None
    ) -> AbstractAsyncContextManager[Sandbox]:
        """A fresh pod, with the purpose's services ready. Leaving the block returns once nothing in it can still run.

        With `lock`, the pod has that lock's one fixed name, and is made only when no pod of that name is left in any
        worker namespace.
        """

    async def sweep(self, worker: Worker) -> None:
        """Remove the pods that an earlier operator left for it."""


class Statuses(Protocol):
    async def set_status(self, worker: Worker, status: WorkerStatus) -> None:
        """Replace the whole status. A Worker that is gone is no error. May raise `Fault`."""


class Journal(Protocol):
    """The database's copy. Nothing here waits for the database."""

    async def record(self, worker: Worker) -> None: ...

    async def log(self, worker: Worker, stage: str, text: str) -> None: ...

    async def forget(self, uid: str) -> None: ...

    async def masked(self, worker: Worker, text: str) -> str:
        """Without the values of the Worker's Secrets."""


class Agent(Protocol):
    async def work(self, worker: Worker, sandbox: Sandbox, feedback: str | None, output: Output) -> Exit:
        """Carry out a prompt task in the checkout."""
