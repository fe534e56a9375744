"""A tree leaves the mirror exactly, and what comes back is not trusted."""

import asyncio
import subprocess
import tarfile
import tempfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ptolemy_operator.worker.git import repository as repository_module
from ptolemy_operator.worker.git import snapshot, untrusted_tar

pytestmark = pytest.mark.slow

MEDDLING = b"* text eol=crlf ident export-subst\na export-ignore\n*.txt working-tree-encoding=UTF-16\n"
NAMES = st.sampled_from(["a", "A", "b.txt", "-r", ":(top)x", "é 名", "\udcff", "l\nf", '"q\\', "*", "x" * 120])
DATA = st.sampled_from([b"", b"a\r\nb\n", b"$Id$ $Format:%H$\n"]) | st.binary(max_size=600)


def link(target, kind=tarfile.SYMTYPE):
    return {"type": kind, "linkname": target}


MEMBERS = st.one_of(
    st.fixed_dictionaries({"data": DATA, "mode": st.sampled_from([0o644, 0o755])}),
    st.sampled_from(["a", "../../outside", "/absent", "y" * 200]).map(link),
)


@settings(max_examples=20)
@given(drawn=st.dictionaries(st.lists(NAMES, min_size=1, max_size=3).map("/".join), MEMBERS, min_size=3, max_size=12))
async def test_export_then_commit_changes_nothing(repository, main, tar, exported, tmp_path, drawn):
    members = {path: member for path, member in drawn.items() if not any(p.startswith(f"{path}/") for p in drawn)}
    members[".gitattributes"] = {"data": MEDDLING}
    commit = await repository.commit(main, tar(members), "Anything")
    assert await exported(commit) == {path: m.get("linkname") or m["data"] for path, m in members.items()}

    with tempfile.TemporaryDirectory() as checkout:
        async with repository.export(commit) as out:
            subprocess.run(["tar", "-xf", out, "-C", checkout], check=True)  # noqa: ASYNC221
        subprocess.run(["tar", "-cf", tmp_path / "back.tar", "-C", checkout, "."], check=True)  # noqa: ASYNC221
    assert await repository.commit(commit, tmp_path / "back.tar", "Nothing") is None


async def test_edits_deletions_modes_and_links_reach_the_remote(repository, hosted, main, tar):
    members = {"run": {"data": b"x", "mode": 0o4755}, "same": link("./run", tarfile.LNKTYPE), "to": link("run")}
    commit = await repository.commit(main, tar(members | {"pipe": {"type": tarfile.FIFOTYPE}}), "--amend\0")
    await repository.push("work", commit, None)
    listing = hosted.git("ls-tree", "--format=%(objectmode) %(path)", "work")
    assert listing.splitlines() == ["100755 run", "100755 same", "120000 to"]
    assert hosted.git("log", "-1", "--format=%P %s", "work") == f"{main} --amend"
    assert hosted.git("fsck", "--strict") == ""


async def test_ignored_files_stay_out_unless_they_are_tracked(repository, hosted, tar, exported):
    hosted.commit("main", {"kept.log": "old"})
    main = (await repository.fetch("main"))["main"]
    kept = {".gitignore": b"*.log\r\nbuild/\n!yes.log\n", "kept.log": b"new", "yes.log": b"", "src/build": b""}
    kept |= {":!a": b"", "sub/.gitignore": b"/local\n", "local": b""}
    ignored = {
        "no.log": b"",
        "build/a/b": b"",
        "sub/local": b"",
        ":x.log": b"",
        ".venv/.gitignore": b"*",
        ".venv/a": b"",
    }
    git = {".git/hooks/pre-push": b"", "sub/.GIT/config": b"", "other/.git": b"gitdir: /"}
    assert await exported(await repository.commit(main, tar(kept | ignored | git), "Work")) == kept


def set_tree(hosted, row):
    folder = hosted.server.access["ssh"].split("/", 3)[3]
    tree = subprocess.check_output(["git", "-C", f"/{folder}/{hosted.name}", "mktree"], input=row, text=True).strip()
    hosted.git("update-ref", "refs/heads/main", hosted.git("commit-tree", "-m", "Made by hand", tree))


@pytest.mark.parametrize("name", [".git", ".."])
async def test_a_commit_with_an_unsafe_path_is_not_exported(repository, hosted, exported, fault, name):
    set_tree(hosted, f"040000 tree {hosted.git('rev-parse', 'main^{tree}')}\t{name}\n")
    assert (await fault(exported((await repository.fetch("main"))["main"]))).reason == "BadTree"


async def test_a_submodule_keeps_its_commit(repository, hosted, tar):
    set_tree(hosted, f"160000 commit {'1' * 40}\tlib\n")
    main = (await repository.fetch("main"))["main"]
    async with repository.export(main) as out:
        assert await repository.commit(main, out, "Nothing") is None
    assert await repository.changed(main, await repository.commit(main, tar({"lib/a": b"", "b": b""}), "Add")) == ["b"]


@pytest.mark.parametrize(
    "members",
    [
        {"../outside": b""},
        {"a/../../outside": b""},
        {"/outside": b""},
        {"up": link(".."), "up/.gitignore": b""},
        {"a": b"", "a/b": b""},
        {"copy": link("/outside", tarfile.LNKTYPE)},
        {"copy": link("absent", tarfile.LNKTYPE)},
        {"git~1/config": b""},
        {".g\u200cit/config": b""},
        {".gitmodules": link("a")},
        {"x" * 20_000: b""},
        {"a/" * 200 + "b": b""},
        {".": b""},
    ],
    ids=lambda members: next(iter(members))[:20],
)
async def test_a_tar_that_reaches_outside_is_refused(repository, main, tar, fault, tmp_path, members):
    found = await fault(repository.commit(main, tar(members), "Work"))
    assert (found.reason, found.passing) == ("BadTree", False)
    assert not list(tmp_path.glob("mirrors/scratch/*"))


async def test_a_linked_gitignore_is_not_followed(repository, main, tar, exported, tmp_path):
    (tmp_path / "rules").write_text("*\n")
    members = {".gitignore": link(str(tmp_path / "rules")), "a": b"", "b/.gitignore": b""}
    assert (await exported(await repository.commit(main, tar(members), "Work"))).keys() == members.keys()


@pytest.mark.parametrize("length", [0, 100, 512, 700, 1024, 1536, 2048])
async def test_a_tar_that_was_cut_short_deletes_nothing(repository, main, tar, fault, length):
    whole = tar({"a": b"a" * 300, "README.md": b"A shop.\n"})
    whole.write_bytes(whole.read_bytes()[:length])
    assert (await fault(repository.commit(main, whole, "Work"))).reason == "BadTree"


async def test_large_tars_are_committed_one_at_a_time_and_hold_up_no_small_one(
    mirrors, hosted, repository, main, tar, tmp_path, monkeypatch
):
    large, small = tar({"a": bytes(20_000)}).rename(tmp_path / "large.tar"), tar({"a": b""})
    began, entered, release = [], asyncio.Event(), asyncio.Event()

    async def write_tree(mirror, parent, tar, scratch):
        began.append(tar)
        if tar == large:
            entered.set()
            await release.wait()
        return await snapshot.write_tree(mirror, parent, tar, scratch)

    monkeypatch.setattr(repository_module, "write_tree", write_tree)
    monkeypatch.setattr(repository_module, "LARGE_TAR", 20_000)
    other = await mirrors.open(hosted.url, hosted.credentials)
    await other.fetch("main")
    both = asyncio.gather(repository.commit(main, large, "One"), other.commit(main, large, "Two"))
    await entered.wait()
    assert await other.commit(main, small, "Small")
    meanwhile = list(began)
    release.set()
    assert all(await both)
    assert meanwhile == [large, small]


@pytest.mark.parametrize(
    ("module", "limit", "needed", "words"),
    [
        (untrusted_tar, "MOST_ENTRIES", 3, "2 files and folders"),
        (untrusted_tar, "MOST_NAME_BYTES", 12, "of names"),
        (snapshot, "MOST_NEW_BYTES", 3, "of new content"),
        (snapshot, "MOST_RULE_BYTES", 161, "of .gitignore files"),
    ],
)
async def test_a_tar_is_taken_at_a_limit_and_refused_past_it(
    repository, main, tar, fault, monkeypatch, module, limit, needed, words
):
    work = tar({"a": b"aa", ".gitignore": b"b", "b": b"ignored"})
    monkeypatch.setattr(module, limit, needed - 1)
    found = await fault(repository.commit(main, work, "Work"))
    assert (found.reason, found.passing, words in found.message) == ("TooLarge", False, True)
    monkeypatch.setattr(module, limit, needed)
    assert await repository.commit(main, work, "Work")
