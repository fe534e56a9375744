"""Rules about Workers, as docs/merge-queue.md shows them."""

import asyncio

import pytest

from ptolemy.access import SYSTEM
from ptolemy.policy.review import Review
from tests.support.approvers import ANA, add_approver

pytestmark = pytest.mark.slow
HELD = """
rules:
  - {name: held, effect: ask, kind: worker.merge, details: {namespace: strict}, reason: merges need a review}
"""
FIXED = """
rules:
  - name: shop-stage2
    effect: deny
    kind: worker.stage
    details: {repository: "https://127.0.0.1:*", stage: stage2}
    unless: {program: tools, argv: [sh, -c, "true", stage2], details: {env: ""}}
    reason: Stage 2 is fixed
"""


async def answer(rig, name, state):
    add_approver(rig.settings)
    review = Review(rig.database, rig.settings)
    pending = await review.approvals(SYSTEM, 100, pending=True)
    (request,) = [each for each in pending if str(each.id) in rig[name].message]
    await review.answer(SYSTEM, ANA, request.id, state)
    return request


async def test_a_held_merge_blocks_nobody_and_its_approval_outlasts_a_resync_and_a_restart(idle_rig):
    rig = idle_rig
    rig.start(HELD)
    rig.add("held", namespace="strict", watch=["free"])
    rig.add("refused", namespace="strict")
    await rig.until(lambda: rig["held"].reason == rig["refused"].reason == "AwaitingApproval")
    rig.add("free")
    await rig.until(lambda: rig["free"].reason == "Merged")
    assert {each.type: each.status for each in rig["held"].conditions}["AwaitingApproval"] == "True"
    assert rig["held"].queue_position is None and not rig.ran("stage2", "held")
    await rig.stop()
    request = await answer(rig, "held", "approved")
    await answer(rig, "refused", "rejected")
    rig.start(HELD)
    assert await rig.outcomes() == {"held": "Merged", "refused": "Denied", "free": "Merged"}
    assert rig["held"].resyncs == 1 and request.intent.details["commit"] == rig["held"].commit


async def test_an_approval_withdrawn_during_stage_2_stops_the_merge(idle_rig):
    rig, release = idle_rig, idle_rig.hold("stage2")
    rig.start(HELD)
    rig.add("held", namespace="strict")
    await rig.until(lambda: rig["held"].reason == "AwaitingApproval")
    request = await answer(rig, "held", "approved")
    await rig.until(lambda: rig.ran("stage2"))
    await Review(rig.database, rig.settings).answer(SYSTEM, ANA, request.id, "rejected")
    release()
    assert await rig.outcomes() == {"held": "Denied"}


async def test_the_approval_of_a_task_ends_with_its_worker_so_that_retention_reaches_it(idle_rig):
    rig, review = idle_rig, Review(idle_rig.database, idle_rig.settings)
    rig.start("rules: [{name: tasks, effect: ask, kind: worker.task}]")
    rig.add("held")
    await rig.until(lambda: rig["held"].reason == "AwaitingApproval")
    request = await answer(rig, "held", "approved")
    assert await rig.outcomes() == {"held": "Merged"}
    async with asyncio.timeout(60):
        while (await review.approval(SYSTEM, request.id)).expires_at is None:  # noqa: ASYNC110
            await asyncio.sleep(0.02)


async def test_a_rule_fixes_a_repositorys_stage_and_every_step_is_on_record(idle_rig):
    rig = idle_rig
    rig.start(FIXED)
    rig.add("cheat", stage2={"command": ["true"]})
    rig.add("sly", stage2={"command": ["sh", "-c", "true", "stage2"]}, env=[{"name": "PATH", "value": "."}])
    rig.add("honest", stage2={"command": ["sh", "-c", "true", "stage2"]})
    assert await rig.outcomes() == {"cheat": "Denied", "sly": "Denied", "honest": "Merged"}
    assert "Stage 2 is fixed" in rig["cheat"].message and {run.worker for run in rig.runs} == {"honest"}
    decisions = await Review(rig.database, rig.settings).decisions(SYSTEM, 100)
    kinds = [each.kind for each in reversed(decisions) if each.actor == "worker:work/honest"]
    assert kinds == ["worker.task", "worker.stage", "worker.stage", "worker.merge"]
