import asyncio
import json
import random
from dataclasses import dataclass, replace

import pytest

from ptolemy.access import Role
from ptolemy.code import parses, plans, reading, switching, sync
from ptolemy.code.direct import Direct
from ptolemy.code.index import CodeIndex
from ptolemy.code.languages import parse
from ptolemy.code.requests import Scope, SymbolQuery, Target
from ptolemy.errors import Forbidden, Invalid, NotFound, TooLarge
from tests.code.trees import OWNER, SHOP, contents, encoded, index
from tests.support.memory import member


@dataclass
class Watched:
    """Runs `before(path)` ahead of each request, and notes the files that are uploaded."""

    api: Direct
    before: object = None

    def __post_init__(self):
        self.paths, self.uploaded = [], []

    async def post_json(self, path, body):
        if self.before:
            await self.before(path)
        self.paths.append(path)
        if path == sync.FILES:
            self.uploaded += [file["path"] for file in json.loads(body)["files"]]
        return await self.api.post_json(path, body)


async def watched(runtime, project, files, before=None):
    api = Watched(Direct(runtime.code, OWNER), before)
    return api, await sync.sync_tree(api, project, "shop", encoded(files))


async def fresh(runtime, project, files):
    await index(runtime, name := f"{project}-{random.getrandbits(64)}", files)
    return await contents(runtime, name)


async def callers(runtime, project, symbol):
    return [each.name for each in (await runtime.code.symbol(OWNER, Target(project=project, symbol=symbol))).callers]


async def test_only_changed_files_are_sent_and_an_unchanged_tree_takes_one_request(runtime, project):
    first = await index(runtime, project, SHOP | {"README.md": "Not code."})
    assert (first.files, first.added, first.problems) == (len(SHOP), len(SHOP), [])
    api, second = await watched(runtime, project, SHOP)
    assert (api.paths, second.unchanged, second.symbols) == ([sync.SYNC], len(SHOP), first.symbols)

    edited = SHOP | {"web/views.py": "def page(): ...\n", "web/new.py": ""}
    del edited["web/lazy.py"]
    api, third = await watched(runtime, project, edited)
    assert api.uploaded == ["web/new.py", "web/views.py"]
    assert (third.added, third.changed, third.deleted, third.unchanged) == (1, 1, 1, len(SHOP) - 2)


async def test_a_new_parser_parses_everything_again_and_a_new_resolver_nothing(runtime, project, monkeypatch):
    await index(runtime, project, SHOP)
    (before,) = (await runtime.code.repositories(OWNER, Scope(project=project))).repositories
    monkeypatch.setattr(plans, "resolver_version", lambda: "next")
    assert (await watched(runtime, project, SHOP))[0].uploaded == []
    (after,) = (await runtime.code.repositories(OWNER, Scope(project=project))).repositories
    assert after.changed_at > before.changed_at
    monkeypatch.setattr(sync, "parser_version", lambda: "next")
    assert (await watched(runtime, project, SHOP))[0].uploaded == sorted(SHOP)


async def test_a_relation_follows_the_file_at_its_other_end(runtime, project):
    user = {"a.py": "from b import f\ndef use():\n    f()\n"}
    await index(runtime, project, user)
    await index(runtime, project, user | {"b.py": "def f(): ...\n"})
    assert await callers(runtime, project, "f") == ["use"]
    await index(runtime, project, user | {"b.py": "from c import f\n", "c.py": "\n\ndef f(): ...\n"})
    assert await callers(runtime, project, "c.f") == ["use"]
    assert (await index(runtime, project, user)).relations == 0
    with pytest.raises(NotFound, match="no indexed symbol is named f"):
        await callers(runtime, project, "f")


def random_module(rng):
    lines = [f"from m{rng.randrange(5)} import {rng.choice('fgC*')}" for _ in range(rng.randrange(3))]
    for name in rng.choices("fg", k=rng.randrange(3)):
        lines.append(f"def {name}():\n    {rng.choice(['f()', 'g()', 'C().run()'])}")
    if rng.random() < 0.6:
        lines.append(f"class {rng.choice(['C', 'D(C)'])}:\n    def run(self):\n        {rng.choice('fg')}()")
    return "\n" * rng.randrange(2) + "\n".join(lines) + rng.choice(["\n", "\n", "\ndef broken(:\n"])


@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(n, marks=pytest.mark.slow) for n in range(2, 5))])
async def test_any_history_gives_the_index_of_a_fresh_sync(runtime, project, seed):
    rng, related = random.Random(seed), 0
    files = {f"m{n}.py": random_module(rng) for n in range(5)}
    await index(runtime, project, files)
    for _ in range(10):
        touched = [f"m{n}.py" for n in rng.sample(range(5), rng.randint(1, 2))]
        for path in touched:
            files.pop(path, None)
            if rng.random() < 0.75:
                files[path] = random_module(rng)
        if rng.random() < 0.5:
            await index(runtime, project, {path: files[path] for path in touched if path in files}, within=touched)
        else:
            await index(runtime, project, files)
        now = await contents(runtime, project)
        assert now == await fresh(runtime, project, files)
        related += len(now["relations"])
    assert related


async def test_an_interrupted_sync_changes_nothing_and_the_next_sends_only_the_rest(runtime, project, monkeypatch):
    await index(runtime, project, SHOP)
    before, edited, asked = await contents(runtime, project), {path: f"\n{text}" for path, text in SHOP.items()}, []
    monkeypatch.setattr(sync, "_BATCH_BYTES", 1)

    async def hang_up(path):
        asked.append(path)
        if asked.count(sync.FILES) > 3:
            raise ConnectionError

    with pytest.raises(ConnectionError):
        await watched(runtime, project, edited, hang_up)
    assert await contents(runtime, project) | {"parses": []} == before | {"parses": []}
    assert (await watched(runtime, project, edited))[0].uploaded == sorted(SHOP)[3:]
    assert await contents(runtime, project) == await fresh(runtime, project, edited)


async def test_a_failure_in_the_middle_of_the_switch_leaves_the_old_index(runtime, project, monkeypatch):
    await index(runtime, project, SHOP)
    before = await contents(runtime, project)

    async def fail(*_):
        raise ConnectionError

    monkeypatch.setattr(switching, "_insert", fail)
    with pytest.raises(ConnectionError):
        await index(runtime, project, {"shop/cart.py": SHOP["shop/cart.py"]})
    assert await contents(runtime, project) == before


async def test_syncs_through_several_replicas_at_once_leave_one_whole_tree(runtime, project):
    await index(runtime, project, SHOP)
    trees = [SHOP | {path: f"\n{SHOP[path]}def extra(): ...\n"} for path in ("shop/store.py", "web/app.py")]
    replicas = [(Direct(CodeIndex(runtime.seams.database), OWNER), encoded(tree)) for tree in trees]
    await asyncio.gather(*(sync.sync_tree(replica, project, "shop", tree) for replica, tree in replicas))
    assert await contents(runtime, project) in [await fresh(runtime, project, tree) for tree in trees]


async def test_syncs_of_different_folders_at_once_both_count(runtime, project):
    def part(folder):
        files = {path: text for path, text in encoded(SHOP).items() if path.startswith(folder)}
        return sync.sync_tree(Direct(CodeIndex(runtime.seams.database), OWNER), project, "shop", files, within=[folder])

    await asyncio.gather(*map(part, ("shop", "web", "tests")))
    assert await contents(runtime, project) == await fresh(runtime, project, SHOP)


async def test_bad_files_are_named_and_an_unreadable_one_keeps_its_symbols(runtime, project, tmp_path):
    await index(runtime, project, SHOP)
    bad = {
        "shop/store.py": tmp_path / "gone.py",
        "web/views.py": b"x = 1\n" * 400_000,
        "caf\udce9.py": "",
        "año nuevo.py": "\ufeffdef uno(): ...\r\ndef (:\r\n",
    }
    outcome = await index(runtime, project, SHOP | bad)
    assert [problem.path for problem in outcome.problems] == ["caf\ufffd.py", "shop/store.py", "web/views.py"]
    assert [warning.path for warning in outcome.warnings] == ["año nuevo.py"]
    assert (outcome.added, outcome.deleted) == (1, 1)
    assert await callers(runtime, project, "encode") == ["Store.save"]
    assert await callers(runtime, project, "uno") == []


async def test_a_file_that_the_parser_mishandles_does_not_stop_the_others(runtime, project, monkeypatch):
    def faulty(path, content):
        if path == "web/app.py":
            raise IndexError
        return replace(parse(path, content), doc="\x00" if path == "web/views.py" else "")

    monkeypatch.setattr(reading, "parse", faulty)
    outcome = await index(runtime, project, SHOP)
    assert [problem.path for problem in outcome.problems] == ["web/app.py", "web/views.py"]
    assert outcome.files == len(SHOP) - 2


async def test_a_file_that_is_saved_during_the_sync_is_indexed_as_it_was_parsed(runtime, project, tmp_path):
    (file := tmp_path / "a.py").write_text("def old(): ...\n")

    async def save(_):
        file.write_text("def new(): ...\n")

    await watched(runtime, project, {"a.py": file}, save)
    assert await contents(runtime, project) == await fresh(runtime, project, {"a.py": "def new(): ...\n"})


@pytest.mark.slow
async def test_parsing_in_several_processes_gives_the_same_index(runtime, project, monkeypatch):
    expected, steps = await fresh(runtime, project, SHOP), []
    for name, value in {"_TASK_BYTES": 1, "_TASKS_FOR_A_PROCESS": 1, "_cores": lambda: 2, "parse": None}.items():
        monkeypatch.setattr(reading, name, value)
    await index(runtime, project, SHOP, progress=lambda *step: steps.append(step))
    assert await contents(runtime, project) == expected
    assert steps == [(done, len(SHOP)) for done in range(len(SHOP) + 1)]


async def test_classified_code_stays_classified_and_moves_whole(runtime, project):
    ana, cleared = member("ana", project), member("bo", project, clearance="confidential")
    await index(runtime, project, SHOP)
    with pytest.raises(Forbidden, match="not cleared"):
        await index(runtime, project, SHOP, principal=ana, classification="confidential")
    with pytest.raises(Invalid, match="sync the whole repository"):
        await index(runtime, project, {}, classification="confidential", within=["web"])
    await index(runtime, project, SHOP, principal=cleared, classification="confidential")
    outcome = await index(runtime, project, SHOP | {"new.py": ""}, principal=cleared)
    assert (outcome.classification, outcome.added) == ("confidential", 1)
    with pytest.raises(NotFound, match="no indexed code"):
        await runtime.code.symbols(ana, SymbolQuery(project=project))
    with pytest.raises(NotFound):
        await runtime.code.forget(ana, project, "shop")
    with pytest.raises(Forbidden, match="member role"):
        await index(runtime, project, SHOP, principal=member("cy", project, role=Role.viewer))
    await runtime.code.forget(cleared, project, "shop")
    assert not any((await contents(runtime, project)).values())


async def test_uploads_are_bounded_and_an_abandoned_one_expires(runtime, project, monkeypatch):
    async def hang_up(path):
        asked.append(path)
        if asked.count(sync.SYNC) > 1:
            raise ConnectionError

    asked = []
    with pytest.raises(ConnectionError):
        await watched(runtime, project, {"draft.py": ""}, hang_up)
    monkeypatch.setattr(parses, "KEPT_FOR", parses.KEPT_FOR * 0)
    await index(runtime, project, SHOP)
    assert await contents(runtime, project) == await fresh(runtime, project, SHOP)
    monkeypatch.setattr(parses, "MAX_SIZE", 100)
    with pytest.raises(TooLarge, match="ignore its generated code"):
        await index(runtime, project, {"other.py": ""})


async def test_a_tree_that_is_too_large_is_refused_early_and_does_not_block_a_smaller_one(
    runtime, project, monkeypatch
):
    async def count(path):
        asked.append(path)

    def tree(folder, files):
        return {f"{folder}/{number:02}.py": "" for number in range(files)}

    asked, size = [], len(reading.to_json(parse("a/00.py", b"")))
    monkeypatch.setattr(parses, "MAX_SIZE", 3 * size)
    monkeypatch.setattr(sync, "MAX_UPLOAD", 1)
    await index(runtime, project, tree("a", 3))
    for folder in "bc":
        with pytest.raises(TooLarge, match="ignore its generated code"):
            await watched(runtime, project, tree(folder, 20), count)

    assert (await index(runtime, project, tree("a", 1) | tree("d", 2))).added == 2
    assert asked.count(sync.FILES) == 6


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"path": "../a.py"}, "must start at the repository's root"),
        ({"path": "/a.py"}, "must start at the repository's root"),
        ({"path": "a\n.py"}, "printable"),
        ({"doc": "\x00"}, "files.0.doc"),
        ({"doc": "\ud800"}, "files.0.doc"),
        ({"lines": 2**40}, "files.0.lines"),
        ({"references": [["calls", 7, "f", 1]]}, "does not have"),
    ],
)
async def test_a_malformed_upload_is_refused_with_its_cause(client, project, change, message):
    file = json.loads(reading.to_json(parse("a.py", b"def f(): ...\n"))) | change
    body = json.dumps({"project": project, "repository": "shop", "parser": "1", "files": [file]})
    reply = await client.post(sync.FILES, content=body, headers={"Content-Type": "application/json"})
    assert reply.status_code == 400
    assert message in reply.json()["error"]["message"]
