"""Twenty Workers on one repository, while the operator and PostgreSQL are killed. The seed fixes the order of the
Workers and of the kills, and how long after a Stage 2 run begins each kill comes."""

import random
import time
from collections import Counter

import pytest

from scripts.cluster import eventually
from scripts.cluster_workers import WITNESSED, bash, is_finished

pytestmark = pytest.mark.cluster

SEED = 6
STAGE1 = bash("! ls typo-* 2>/dev/null")
STAGE2 = bash(f"{WITNESSED}; sleep 1; ! ls bad-* 2>/dev/null || exit 1; ! ls left right")

GOOD = {f"good-{n}": {f"good-{n}": "once\n"} for n in range(9)}
COMMANDS = [f"command-{n}" for n in range(3)]
FAILING = {"typo-0": "Stage1Failed", "bad-0": "Stage2Failed", "bad-1": "Stage2Failed"}
CONFLICTING = {f"clash-{n}": {"README.md": f"Version {n}.\n"} for n in range(3)}
TOGETHER = {side: {side: "x\n"} for side in ("left", "right")}


def is_green(files):
    return not any(name.startswith(("typo-", "bad-")) for name in files) and not set(TOGETHER) <= set(files)


def test_every_good_change_is_merged_once_onto_a_base_that_is_always_green(workers):
    chance, hosted, earlier = random.Random(SEED), workers.repository(), len(workers.witnessed())
    branches = GOOD | CONFLICTING | TOGETHER | {name: {name: "x\n"} for name in FAILING}
    heads = {name: hosted.commit(name, files) for name, files in branches.items()}
    tasks = {name: {"branch": name} for name in branches} | {name: bash(f"echo once >> {name}") for name in COMMANDS}
    names = chance.sample(sorted(tasks), 20)
    workers.apply(*(workers.manifest(n, hosted, tasks[n], stage1=STAGE1, stage2=STAGE2, maxBatch=6) for n in names))

    for victim in chance.sample(["operator", "postgresql"] * 2, 4):
        seen = len(workers.witnessed())
        eventually(lambda seen=seen: len(workers.witnessed()) > seen, "another Stage 2 run", 300)
        time.sleep(chance.uniform(0, 2))
        now = workers.statuses()
        assert not all(is_finished(now[name]) for name in names), "the kill comes too late"
        workers.stop(victim)
    statuses = workers.finished(*names, timeout=420)

    reasons = {name: status["reason"] for name, status in statuses.items()}
    expected = dict.fromkeys([*GOOD, *COMMANDS], "Merged") | FAILING
    assert {name: reasons[name] for name in expected} == expected
    assert Counter(reasons[name] for name in CONFLICTING) == {"Merged": 1, "Conflict": 2}
    assert Counter(reasons[name] for name in TOGETHER) == {"Merged": 1, "Stage2Failed": 1}

    merged = {name: status for name, status in statuses.items() if status["phase"] == "Merged"}
    merges = [
        line.split() for line in hosted.git("log", "--first-parent", "--merges", "--format=%H %P", "main").split("\n")
    ]
    assert sorted((commit, pinned) for commit, _, pinned in merges) == sorted(
        (status["mergeCommit"], status["commit"]) for status in merged.values()
    )
    files = hosted.files()
    assert all(files[name] == "once\n" for name in [*GOOD, *COMMANDS])

    runs, history = workers.witnessed()[earlier:], hosted.history()
    assert all(is_green(hosted.files(commit)) for commit in history)
    assert set(history[1:]) <= {run["commit"] for run in runs}
    assert {run["others"] for run in runs} == {0}

    kept = {status["branch"]: status["commit"] for name, status in statuses.items() if name not in merged}

    def remote():
        return dict(map(str.split, hosted.git("branch", "--format=%(refname:short) %(objectname)").split("\n")))

    eventually(lambda: remote() == heads | kept | {"main": history[-1]}, "only the merged Workers' branches to go")
    assert not [pod for pod in workers.pods() if pod["metadata"]["labels"]["ptolemy.dev/worker"] in names]
