"""The serial part: one batch's turn under the lock. The base is only ever set to a commit that tested green."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass

from ptolemy.resources.worker import Phase
from ptolemy.store.advisory import HeldLock
from ptolemy_operator.worker import entry, intents, reasons
from ptolemy_operator.worker.bus import BaseUpdated
from ptolemy_operator.worker.intents import StageName
from ptolemy_operator.worker.phases import Change, failed, to
from ptolemy_operator.worker.plans import Bisection, target, trial_key
from ptolemy_operator.worker.ports import Exit, Fault, Moved, Output, Repository, Sandbox
from ptolemy_operator.worker.tracked import Tracked
from ptolemy_operator.worker.waiting import Interrupted, unless

MOST_MOVES = 10
GREEN_FOR = 600
"""Seconds for which a base counts as green without another run. The environment can break while the code stays."""


@dataclass(frozen=True, slots=True)
class Link:
    """One Worker's merge commit, made on top of the one before it."""

    member: Tracked
    commit: str
    tree: str


@dataclass(frozen=True, slots=True)
class Red:
    stage: StageName
    result: Exit


class LastGreen:
    """The base that last passed each stage under a lock, which saves a run when the next change is red."""

    def __init__(self) -> None:
        self._passed: dict[StageName, tuple[str, str, float]] = {}

    def note(self, key: str, commit: str, *stages: StageName) -> None:
        self._passed |= dict.fromkeys(stages, (key, commit, time.monotonic()))

    def holds(self, key: str, commit: str, stage: StageName) -> bool:
        last = self._passed.get(stage)
        return last is not None and last[:2] == (key, commit) and time.monotonic() - last[2] < GREEN_FOR


class Integration:
    """A member that is still Integrating when this ends was not judged, and goes back to its place in the queue."""

    def __init__(
        self, members: Sequence[Tracked], repository: Repository, lock: str, held: HeldLock, last_green: LastGreen
    ) -> None:
        self._members, self._repository = members, repository
        self._lock, self._held, self._last_green = lock, held, last_green
        self._parts, self._key = members[0].parts, trial_key(members[0].worker)

    async def run(self) -> None:
        base, heads = await self._members[0].fetch(self._repository, *(member.branch for member in self._members))
        chain = await self._chain(base, heads)
        search, red = Bisection(len(chain)), None
        while (count := search.next) is not None:
            links = chain[search.green : count]
            found = await self._interruptible([link.member for link in links], links[-1].commit, self._due(links[-1]))
            if found is None:
                if not await self._land(links, base):
                    return
                base = links[-1].commit
            search, red = search.after(count, passed=found is None), found or red
        if red:
            await self._blame(chain[search.green].member, red, base)

    async def _chain(self, base: str, heads: Mapping[str, str]) -> list[Link]:
        repository, chain = self._repository, list[Link]()
        onto, before = base, await repository.tree(base)
        for member in self._members:
            worker = member.worker
            assert worker.status.commit
            change = await entry.landed(worker, repository, base)
            if not change and not await member.has_its_work(repository, heads):
                change = reasons.work_lost(worker)
            if change := change or await entry.outdated(worker, repository, base):
                await self._settle(member, change)
                continue
            merge = await repository.merge(onto, worker.status.commit, _message(member))
            tree = await repository.tree(merge.commit)
            if not merge.conflicts and tree != before:
                chain.append(Link(member, merge.commit, tree))
                onto, before = merge.commit, tree
            elif not chain:  # Otherwise it waits: the Worker that it clashes with may turn out red.
                clash = reasons.conflict(worker, merge.conflicts) if merge.conflicts else reasons.no_change(worker)
                await member.update(clash)
        company = f" in a batch of {len(chain)}" if len(chain) > 1 else ""
        entered = to(Phase.INTEGRATING, "Stage2", f"Its merge commit is being tested{company}.")
        await _together([(link.member, entered) for link in chain])
        return chain

    async def _settle(self, member: Tracked, change: Change) -> None:
        if change["phase"] is Phase.MERGED:
            await member.update({"phase": Phase.INTEGRATING})
        await member.update(change)

    def _due(self, link: Link) -> list[StageName]:
        return ["stage2"] if link.tree == link.member.status.tested_tree else ["stage1", "stage2"]

    async def _interruptible(self, covered: Sequence[Tracked], commit: str, stages: Sequence[StageName]) -> Red | None:
        cancelled = self._parts.changes.until(lambda: any(member.stopping for member in covered))
        return await unless(self._trial(covered, commit, stages), self._held.lost.wait(), cancelled)

    async def _trial(self, covered: Sequence[Tracked], commit: str, stages: Sequence[StageName]) -> Red | None:
        """The last stage's pod comes first, under the lock's name. Stage 1 shares it if the two pods would be alike."""
        leader, sandboxes = covered[-1], self._parts.sandboxes
        worker = leader.worker
        alike = not any(
            intents.stage_of(worker, name).services or intents.stage_of(worker, name).env for name in stages
        )
        async with AsyncExitStack() as pods:
            last = asyncio.ensure_future(pods.enter_async_context(sandboxes.open(worker, stages[-1], self._lock)))
            try:
                for name in stages:
                    if alike or name == stages[-1]:
                        result = await self._test(covered, name, await last, commit)
                    else:
                        async with sandboxes.open(worker, name) as own:
                            result = await self._test(covered, name, own, commit)
                    if result.code != 0:
                        return Red(name, result)
            finally:
                last.cancel()
                await asyncio.gather(last, return_exceptions=True)
        return None

    async def _test(self, covered: Sequence[Tracked], name: StageName, sandbox: Sandbox, commit: str) -> Exit:
        outputs: list[Output] = [member.output(name) for member in covered]

        async def to_all(text: str) -> None:
            for output in outputs:
                await output(text)

        for member in covered[:-1]:
            await member.authorize(intents.stage(member.worker, name))
        return await covered[-1].test(name, sandbox, self._repository, commit, to_all)

    async def _land(self, links: Sequence[Link], base: str) -> bool:
        """Record, push if the base has not moved, confirm, publish. False if it has moved."""
        repository, first, tip = self._repository, links[0].member, links[-1].commit
        for link in links:
            await link.member.authorize(intents.merge(link.member.worker))
        pushing = to(Phase.INTEGRATING, "Pushing", "It passed both stages, and is being pushed.")
        await _together([(link.member, pushing | {"merge_commit": link.commit}) for link in links])
        if not await self._held.confirm() or any(link.member.stopping for link in links):
            raise Interrupted
        try:
            await repository.push(first.base, tip, base)
        except Moved:
            await _together([(link.member, _overtaken(link.member)) for link in links])
            return False
        now, _ = await first.fetch(repository)
        if not await repository.contains(now, tip):
            raise Fault("PushLost", f"The remote took the push, but {first.base} does not hold it.", passing=True)
        self._last_green.note(self._key, tip, "stage1", "stage2")
        await _together([(link.member, entry.merged(link.member.worker, link.commit)) for link in links])
        self._parts.bus.publish(BaseUpdated(*target(first.worker), tip))
        return True

    async def _blame(self, culprit: Tracked, red: Red, base: str) -> None:
        """Its merge commit is red on top of `base`. That is its own fault unless the base is red without it."""
        innocent = False
        if red.result.code is not None and not self._last_green.holds(self._key, base, red.stage):
            await culprit.update({"message": f"{reasons.TITLES[red.stage]} failed, so the base is being tested alone."})
            innocent = await self._interruptible([culprit], base, [red.stage]) is not None
            if not innocent:
                self._last_green.note(self._key, base, red.stage)
        if not await self._held.confirm():
            raise Interrupted  # The next holder may have ended the run.
        if innocent:
            await culprit.update(reasons.base_red(culprit.worker, red.stage, base, red.result))
        else:
            await culprit.update(reasons.red(culprit.worker, red.stage, red.result))


def _overtaken(member: Tracked) -> Change:
    if member.status.retries >= MOST_MOVES:
        return failed("BaseKeepsMoving", f"Others kept pushing to {member.base} during Stage 2; nothing was merged.")
    message = f"Someone pushed to {member.base} during Stage 2, so the merge will be made and tested again."
    return entry.requeued(message) | {"retries": member.status.retries + 1}


def _message(member: Tracked) -> str:
    worker = member.worker
    source = worker.spec.task.branch or member.branch
    return f"Merge {source} into {member.base}\n\nPtolemy-Worker: {worker.namespace}/{worker.name}\n"


async def _together(changes: Sequence[tuple[Tracked, Change]]) -> None:
    await asyncio.gather(*(member.update(change) for member, change in changes))
