"""The parallel part: a Worker's task and its Stage 1.

A commit is pushed to the Worker's branch before the status names it, and a task always starts from the commit that the
status names. So a task that a crash cut short is run again, but never on top of its own half-recorded work.
"""

import asyncio
import re
import tarfile
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from ptolemy.resources.worker import Phase
from ptolemy_operator.worker import intents, reasons
from ptolemy_operator.worker.phases import Change, failed, to
from ptolemy_operator.worker.ports import Exit, Fault, Moved, Repository, Sandbox
from ptolemy_operator.worker.tracked import Tracked

_MARKER = re.compile(rb"(<{7}|>{7}) ")


class Attempt:
    def __init__(self, tracked: Tracked, repository: Repository) -> None:
        self._tracked, self._repository = tracked, repository
        self._spec = tracked.worker.spec

    async def run(self) -> Change:
        """Goes on from wherever the status is, and gives the change that ends this stay in Running."""
        tracked = self._tracked
        if not tracked.status.task_done:
            await tracked.authorize(intents.task(tracked.worker))
            ended = await (self._pin(self._spec.task.branch) if self._spec.task.branch else self._work())
            if ended:
                return ended
        return await self._stage1()

    async def _pin(self, branch: str) -> Change | None:
        """The user's branch is only ever read."""
        base, heads = await self._tracked.fetch(self._repository, branch, self._tracked.branch)
        if branch not in heads:
            return failed("BranchNotFound", f'The repository has no branch "{branch}"; push it, or check task.branch.')
        if await self._repository.contains(base, heads[branch]):
            return reasons.no_change(self._tracked.worker)
        await self._keep(heads[branch], heads.get(self._tracked.branch), task_done=True)
        return None

    async def _work(self) -> Change | None:
        tracked, repository = self._tracked, self._repository
        base, heads = await tracked.fetch(repository, tracked.branch)
        if not await tracked.has_its_work(repository, heads):
            return reasons.work_lost(tracked.worker)
        earlier = tracked.status.commit
        start, conflicts = earlier or base, list[str]()
        if earlier and not await repository.contains(earlier, base):
            merge = await repository.merge(earlier, base, f"Merge {tracked.base} into {tracked.branch}")
            start, conflicts = merge.commit, list(merge.conflicts)

        message = self._message()
        async with tracked.parts.sandboxes.open(tracked.worker, "task") as sandbox:
            async with repository.export(start) as tar:
                await sandbox.put(tar)
            await tracked.update(to(Phase.RUNNING, "Working", "The task is running."))
            try:
                result = await self._task(sandbox, conflicts)
            except Fault:
                # The Brain may be what failed, and then the pod still holds the work so far.
                with suppress(Fault):
                    async with sandbox.take() as tar:
                        if commit := await repository.commit(start, tar, message):
                            await self._keep(commit, heads.get(tracked.branch), task_done=False)
                raise
            async with sandbox.take() as tar:
                commit = await repository.commit(start, tar, message)
                unresolved = await asyncio.to_thread(_with_markers, tar, conflicts)
        if commit and earlier and conflicts:
            commit = await repository.reparent(commit, [earlier, base], message)

        ended = self._judge(result, unresolved, changed=commit is not None)
        if commit:
            await self._keep(commit, heads.get(tracked.branch), task_done=ended is None)
        return ended

    def _judge(self, result: Exit, unresolved: Sequence[str], *, changed: bool) -> Change | None:
        worker, before = self._tracked.worker, self._tracked.status.last_failure
        if result.code is None:
            return reasons.timed_out(worker, "task", result)
        if result.code:
            why = "The agent did not get Stage 1 to pass" if self._spec.task.prompt else f"It exited with {result.code}"
            return failed("TaskFailed", f"The task failed. {why}.", log=result.tail)
        if not changed and before:
            return failed(before.reason, f"{before.message} Attempt {worker.status.attempt} changed nothing.")
        if not changed:
            return reasons.no_change(worker) | {"log": result.tail}
        return reasons.conflict(worker, unresolved) if unresolved else None

    async def _task(self, sandbox: Sandbox, conflicts: Sequence[str]) -> Exit:
        tracked, status = self._tracked, self._tracked.status
        timeout, output = self._spec.timeouts.seconds("task"), tracked.output("task")
        feedback = f"{status.last_failure.message}\n\n{status.log or ''}" if status.last_failure else ""
        if conflicts:
            feedback += f"\n{tracked.base} has been merged in. Resolve these, and leave no conflict markers:\n"
            feedback += reasons.conflict_log(conflicts)
        if command := self._spec.task.command:
            reason = status.last_failure.reason if status.last_failure else ""
            env = {"PTOLEMY_ATTEMPT": str(status.attempt), "PTOLEMY_FAILURE": reason}
            return await sandbox.run(command, timeout, env=env, stdin=feedback.encode(), output=output)
        try:
            async with asyncio.timeout(timeout):
                return await tracked.parts.agent.work(tracked.worker, sandbox, feedback or None, output)
        except TimeoutError:
            return Exit(None, "")

    async def _keep(self, commit: str, pushed: str | None, *, task_done: bool) -> None:
        """Unfinished work is pushed too, for a person to look at, but no later attempt builds on it."""
        tracked = self._tracked
        try:
            if commit != pushed:
                await self._repository.push(tracked.branch, commit, pushed)
        except Moved:
            raise Fault("BranchMoved", f"Someone else has pushed to {tracked.branch}.", passing=True) from None
        change: Change = {"branch": tracked.branch}
        if task_done:
            change |= to(Phase.RUNNING, "Stage1", "Stage 1 is starting.", commit=commit, task_done=True)
        await tracked.update(change)

    def _message(self) -> str:
        worker = self._tracked.worker
        summary = self._spec.task.prompt.text.strip().partition("\n")[0][:72] if self._spec.task.prompt else ""
        return (
            f"{summary or worker.name}\n\nAttempt {worker.status.attempt} of Worker {worker.namespace}/{worker.name}."
        )

    async def _stage1(self) -> Change:
        """It runs on a trial merge with the base, which is thrown away: a resync leaves the pinned commit as it is."""
        tracked, repository = self._tracked, self._repository
        assert tracked.status.commit
        base, heads = await tracked.fetch(repository, tracked.branch)
        if not await tracked.has_its_work(repository, heads):
            return reasons.work_lost(tracked.worker)
        merge = await repository.merge(base, tracked.status.commit, "Trial merge")
        if merge.conflicts:
            return reasons.conflict(tracked.worker, merge.conflicts)
        tree = await repository.tree(merge.commit)
        if tree == await repository.tree(base):
            return reasons.no_change(tracked.worker)
        if tree != tracked.status.tested_tree:
            result = await self._test(merge.commit, "Stage 1 is running.")
            if result.code and self._spec.task.branch and (await self._test(base, "Stage 1 is testing the base.")).code:
                return reasons.base_red(tracked.worker, "stage1", base, result)
            if result.code != 0:
                return reasons.red(tracked.worker, "stage1", result)
        passed = {"tested_base": base, "tested_tree": tree, "passed_at": datetime.now(UTC), "retries": 0, "log": None}
        if self._spec.stage2:
            return to(Phase.STAGE1_PASSED, "Queued", "It waits for its turn at Stage 2.") | passed
        return to(Phase.STAGE1_PASSED, "NoStage2", f"It passed Stage 1. The work is on {tracked.branch}.") | passed

    async def _test(self, commit: str, message: str) -> Exit:
        tracked = self._tracked
        async with tracked.parts.sandboxes.open(tracked.worker, "stage1") as sandbox:
            await tracked.update(to(Phase.RUNNING, "Stage1", message))
            return await tracked.test("stage1", sandbox, self._repository, commit, tracked.output("stage1"))


def _with_markers(tar: Path, paths: Sequence[str]) -> list[str]:
    if not paths:
        return []
    wanted, found = set(paths), set[str]()
    with tarfile.open(tar, "r:") as archive:
        while member := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # It would keep every header in memory.
            name = member.name.removeprefix("./")
            file = archive.extractfile(member) if name in wanted and member.isreg() else None
            if file and any(map(_MARKER.match, iter(partial(file.readline, 1 << 16), b""))):
                found.add(name)
    return sorted(found)
