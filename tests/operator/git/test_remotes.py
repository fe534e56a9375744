"""Fetching, pushing and merging against a real server, over both protocols."""

import asyncio
import shutil

import pytest

from ptolemy_operator.worker.git import Mirrors
from ptolemy_operator.worker.ports import Moved


@pytest.mark.parametrize("protocol", ["url", "ssh_url"])
async def test_a_branch_is_merged_pushed_and_deleted(mirrors, hosted, protocol):
    work, base = hosted.commit("fix/naïve", {"a.txt": "a"}), hosted.commit("main", {"b.txt": "b"})
    repository = await mirrors.open(getattr(hosted, protocol), hosted.credentials)
    assert await repository.fetch("main", "fix/naïve", "naïve") == {"main": base, "fix/naïve": work}
    assert await repository.changed(base, work) == ["a.txt"]

    merge = await repository.merge(base, work, "Merge the fix")
    await repository.push("main", merge.commit, base)
    await repository.push("fix/naïve", None, work)

    assert not merge.conflicts
    assert hosted.git("log", "-1", "--format=%P %s") == f"{base} {work} Merge the fix"
    assert hosted.files().keys() == {"README.md", "a.txt", "b.txt"}
    assert hosted.history()[1:] == [base, merge.commit] and hosted.head("fix/naïve") is None
    assert await repository.contains(merge.commit, work) and not await repository.contains(work, base)


async def test_a_conflict_names_its_files_and_its_resolution_leaves_no_markers(repository, hosted, exported, tar):
    work, base = hosted.commit("work", {"README.md": "Ours\n"}), hosted.commit("main", {"README.md": "Theirs\n"})
    await repository.fetch("main", "work")
    merge = await repository.merge(work, base, "Resync")
    assert merge.conflicts == ["README.md"] and b"<<<<<<<" in (await exported(merge.commit))["README.md"]

    resolved = await repository.commit(merge.commit, tar({"README.md": b"Both\n"}), "Resolve")
    clean = await repository.reparent(resolved, [work, base], "Resolve")
    assert await repository.tree(clean) == await repository.tree(resolved)
    assert await repository.contains(clean, base) and not await repository.contains(clean, merge.commit)


async def test_an_unrelated_branch_is_a_plain_fault(repository, hosted, main, fault):
    orphan = hosted.commit("orphan", {"a": "a"}, start="nothing")
    await repository.fetch("orphan")
    assert (await fault(repository.merge(main, orphan, "Merge"))).reason == "UnrelatedHistory"
    assert (await fault(repository.changed(main, orphan))).reason == "UnrelatedHistory"


async def test_a_push_never_replaces_what_it_did_not_expect(repository, hosted, main, tar):
    ours = await repository.commit(main, tar({"ours": b""}), "Ours")
    theirs = hosted.commit("main", {"theirs": ""})
    for branch, commit, expected in [
        ("main", ours, main),
        ("main", ours, None),
        ("main", None, main),
        ("new", ours, main),
    ]:
        with pytest.raises(Moved):
            await repository.push(branch, commit, expected)
    assert hosted.history() == [main, theirs] and hosted.head("new") is None


async def test_of_racing_pushes_one_lands(repository, hosted, main, tar):
    commits = [await repository.commit(main, tar({str(number): b""}), "Race") for number in range(4)]
    ends = await asyncio.gather(*(repository.push("main", c, main) for c in commits), return_exceptions=True)
    assert hosted.history() == [main, commits[ends.index(None)]]
    assert all(isinstance(end, Moved) or end.passing for end in ends if end) and ends.count(None) == 1


@pytest.mark.parametrize("protocol", ["url", "ssh_url"])
async def test_a_rejected_push_gives_the_remote_s_words(mirrors, hosted, main, tar, fault, protocol):
    repository = await mirrors.open(getattr(hosted, protocol), hosted.credentials)
    await repository.fetch("main")
    hosted.reject("main", f"You are not allowed to push, {hosted.secret['token']}: main is protected")
    found = await fault(repository.push("main", await repository.commit(main, tar({"a": b""}), "Add"), main))
    assert (found.reason, found.passing, hosted.head()) == ("PushRejected", False, main)
    assert "***: main is protected" in found.message


async def test_a_branch_may_be_rewritten_or_make_way_for_a_folder(repository, hosted, main):
    hosted.commit("fix", {"a": "1"})
    await repository.fetch("fix")
    hosted.git("update-ref", "refs/heads/fix", main)
    assert await repository.fetch("fix") == {"fix": main}
    hosted.git("update-ref", "-d", "refs/heads/fix")
    typo = hosted.commit("fix/typo", {"a": "2"})
    assert await repository.fetch("fix/typo", "fix") == {"fix/typo": typo}


async def test_workers_share_one_mirror_that_fetches_only_what_is_new(mirrors, hosted, tmp_path):
    heads = {f"w{number}": hosted.commit(f"w{number}", {str(number): str(number)}) for number in range(5)}

    async def work(branch):
        return await (await mirrors.open(hosted.url, hosted.credentials)).fetch(branch)

    assert await asyncio.gather(*map(work, heads)) == [{branch: head} for branch, head in heads.items()]
    [mirror] = tmp_path.glob("mirrors/*.git")
    before = {path: path.stat().st_ino for path in mirror.glob("objects/??/*")}
    hosted.commit("w0", {"new": "new"})
    await (await Mirrors(mirror.parent).open(hosted.url, hosted.credentials)).fetch("w0")
    after = {path: path.stat().st_ino for path in mirror.glob("objects/??/*")}
    assert before.items() <= after.items() and len(after) == len(before) + 3


def overwrite(pattern, data):
    return lambda mirror: [path.write_bytes(data) for path in mirror.glob(pattern) if not path.chmod(0o600)]


DAMAGE = {
    "gone": shutil.rmtree,
    "objects lost": lambda mirror: [path.unlink() for path in mirror.glob("objects/??/*")],
    "objects empty": overwrite("objects/??/*", b""),
    "objects garbled": overwrite("objects/??/*", b"garbage"),
    "refs garbled": overwrite("refs/kept/*", b"garbage"),
    "config garbled": overwrite("config", b"[["),
    "HEAD empty": overwrite("HEAD", b""),
    "locks left": lambda mirror: [path.with_suffix(".lock").touch() for path in list(mirror.glob("refs/kept/*"))],
}


@pytest.mark.slow
@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("met_by", ["export", "fetch"])
async def test_a_damaged_mirror_heals(repository, hosted, main, exported, tmp_path, damage, met_by):
    DAMAGE[damage](next(tmp_path.glob("mirrors/*.git")))
    if met_by == "fetch":
        head = hosted.commit("main", {"new": "new"})
        assert await repository.fetch("main") == {"main": head}
        assert await repository.contains(head, main)
    assert await exported(main) == {"README.md": b"A shop.\n"}


async def test_an_unknown_commit_costs_no_other_worker_its_own(repository, main, tar, exported, fault):
    unpushed = await repository.commit(main, tar({"a": b"a"}), "Add")
    assert not await repository.contains(main, "1" * 40)
    assert (await fault(repository.tree("1" * 40))).passing
    assert await exported(unpushed) == {"a": b"a"}
