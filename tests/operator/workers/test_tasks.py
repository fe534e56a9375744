"""A Worker on its own: its task, Stage 1, and each way in which it can end."""

import asyncio

import pytest

from ptolemy.resources.worker import Phase
from ptolemy_operator.worker.ports import Exit, Fault
from tests.operator.workers.rig import shell

pytestmark = pytest.mark.slow


async def test_a_branch_is_merged_with_a_merge_commit_and_left_as_it_was(rig):
    head = rig.add_branch("feature", {"retry.py": "pass\n"})
    assert await rig.outcomes() == {"feature": "Merged"}
    assert rig.hosted.head() == rig["feature"].merge_commit
    assert rig.hosted.history("feature") == [head] == [rig["feature"].commit]
    assert rig.hosted.git("branch", "--list", "ptolemy/*") == ""
    assert [run.step for run in rig.runs] == ["stage1", "stage2"], "this very tree had passed Stage 1"
    phases = list(dict.fromkeys(status.phase for _, status in rig.written))
    assert phases == ["Provisioning", "Running", "Stage1Passed", "Integrating", "Merged"]


async def test_what_is_pushed_to_a_branch_after_stage_1_is_not_merged(rig):
    async with rig.queueing():
        rig.add_branch("feature", {"tested": ""})
        await rig.until(lambda: rig["feature"].queue_position)
        rig.hosted.commit("feature", {"untested": ""})
    assert await rig.outcomes() == {"feature": "Merged"}
    assert set(rig.hosted.files()) == {"README.md", "tested"}


async def test_without_a_stage_2_the_work_stays_on_its_branch(rig):
    rig.add("draft", stage2=None)
    assert await rig.outcomes() == {"draft": "NoStage2"}
    assert rig["draft"].phase is Phase.STAGE1_PASSED
    assert "draft" in rig.hosted.files(rig["draft"].branch) and "draft" not in rig.hosted.files()


async def test_each_way_to_fail_has_its_own_reason_and_keeps_the_work(rig):
    rig.add("idle", shell("true"))
    rig.add("missing", {"branch": "nowhere"})
    rig.add("baseless", repository={"url": rig.hosted.url, "base": "trunk"})
    rig.add("broken", shell("touch half; echo gave up on hunter2; exit 3"))
    rig.add("hung", shell("touch half; sleep 60"), timeouts={"task": "1s"})
    rig.add("stuck", stage1={"command": ["sleep", "60"]}, timeouts={"stage1": "1s"})
    rig.add_branch("careless", {"typo": ""})
    assert await rig.outcomes() == {
        "idle": "NoChange",
        "missing": "BranchNotFound",
        "baseless": "BranchNotFound",
        "broken": "TaskFailed",
        "hung": "TimedOut",
        "stuck": "TimedOut",
        "careless": "Stage1Failed",
    }
    assert len(rig.hosted.history()) == 1
    assert "gave up on ***" in rig["broken"].log and "a typo" in rig["careless"].log
    assert all("half" in rig.hosted.files(rig[name].branch) for name in ("broken", "hung"))


async def test_a_red_stage_goes_back_to_the_task_with_its_log(rig):
    mend = (
        'case $PTOLEMY_FAILURE in "") touch typo bad;; Stage1Failed) rm typo;; Stage2Failed) rm bad; cat > told;; esac'
    )
    rig.add("learner", shell(mend))
    assert await rig.outcomes() == {"learner": "Merged"}
    assert rig["learner"].attempt == 3
    assert "checkout is broken" in rig.hosted.files()["told"]


async def test_a_change_that_always_fails_is_given_up_and_the_queue_moves_on(rig):
    async with rig.queueing():
        await rig.enqueue("hopeless", shell("echo $PTOLEMY_ATTEMPT >> bad"), maxAttempts=2)
        await rig.enqueue("stubborn", shell("touch bad"))
        await rig.enqueue("good")
    assert await rig.outcomes() == {"hopeless": "Stage2Failed", "stubborn": "Stage2Failed", "good": "Merged"}
    assert rig.hosted.files(rig["hopeless"].branch)["bad"] == "1\n2\n"
    assert "checkout is broken" in rig["hopeless"].log
    assert "changed nothing" in rig["stubborn"].message


async def test_a_conflict_goes_back_to_the_task_and_its_markers_never_reach_the_base(rig):
    first = 'if [ -z "$PTOLEMY_FAILURE" ]; then echo mine > README.md; else'
    async with rig.queueing():
        await rig.enqueue("resolver", shell(f"{first} grep -q '<<<<<<<' README.md && echo both > README.md; fi"))
        await rig.enqueue("sloppy", shell(f"{first} date +%N > other; fi"), maxAttempts=2)
        rig.add_branch("human", {"README.md": "Another.\n"})
        await rig.until(lambda: rig["human"].queue_position)
        theirs = rig.hosted.commit("main", {"README.md": "theirs\n"})
    assert await rig.outcomes([theirs]) == {"resolver": "Merged", "sloppy": "Conflict", "human": "Conflict"}
    assert rig.hosted.files()["README.md"] == "both\n"
    assert "<<<<<<<" not in rig.hosted.git("log", "-p", "-m", "main")
    assert "README.md" in rig["human"].message


async def test_a_prompt_is_given_to_the_agent_and_again_with_what_failed(idle_rig):
    told = []

    class Agent:
        async def work(self, worker, sandbox, feedback, output):
            told.append(feedback)
            await sandbox.run(["sh", "-c", "mv bad fixed" if feedback else "touch bad"], 30)
            return Exit(0, "")

    rig = idle_rig
    rig.agent = Agent()
    rig.start()
    rig.add("asked", {"prompt": {"text": "Mend the checkout\nIt is slow."}})
    assert await rig.outcomes() == {"asked": "Merged"}
    assert told[0] is None and "checkout is broken" in told[1]
    assert rig.hosted.git("log", "-1", "--format=%s", rig["asked"].commit) == "Mend the checkout"


async def test_no_more_workers_run_than_the_cap_allows(idle_rig):
    rig, release = idle_rig, idle_rig.hold("stage1")
    rig.start(max_parallel=2)
    for name in "abcd":
        rig.add(name, stage2=None)
    await rig.until(lambda: len(rig.ran("stage1")) == 2 and all(rig[name].reason for name in "abcd"))
    assert sorted(rig[name].reason for name in "abcd") == ["Stage1", "Stage1", "WaitingForSlot", "WaitingForSlot"]
    release()
    assert set((await rig.outcomes()).values()) == {"NoStage2"}
    assert rig.most_unlocked == 2


async def test_a_worker_can_be_cancelled_or_deleted_wherever_it_is(idle_rig):
    rig = idle_rig
    rig.start(max_parallel=1)
    rig.hold("stage2")
    rig.add("integrating")
    await rig.until(lambda: rig.ran("stage2"))
    await rig.enqueue("queued")
    await rig.enqueue("deleted")
    rig.add("running", shell("sleep 60"))
    await rig.until(lambda: rig.ran("task", "running"))
    rig.add("pending")
    await rig.until(lambda: rig["pending"].reason)
    rig.supervisor.forget(rig.workers.pop("deleted").uid)
    for name in ("pending", "queued", "running", "integrating"):
        rig.cancel(name)
        await asyncio.sleep(0)
    assert set((await rig.outcomes()).values()) == {"Cancelled"}
    assert len(rig.hosted.history()) == len(rig.ran("stage2")) == 1
    assert len(rig.hosted.git("branch", "--list", "ptolemy/*").split()) == 3


@pytest.mark.parametrize(("times", "reason"), [(2, "Merged"), (7, "InfrastructureFault")])
async def test_a_fault_of_the_infrastructure_is_retried_within_a_bound_and_costs_no_attempt(rig, times, reason):
    rig.faults = [("stage2", Fault("PodEvicted", "The node was drained.", passing=True))] * times
    rig.add("unlucky")
    assert await rig.outcomes() == {"unlucky": reason}
    assert rig["unlucky"].attempt == len(rig.ran("task")) == 1
