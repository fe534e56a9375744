"""The guard and the checkout's edge. Every file that an action aims at is the test's own."""

import asyncio
import re
import shutil
from uuid import UUID

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ptolemy.access import owner
from ptolemy.policy.guard import policy_rules
from ptolemy.policy.intent import Intent
from ptolemy.policy.rules import rule_on
from ptolemy.settings import Settings
from ptolemy_operator.worker.agent import judge
from ptolemy_operator.worker.agent.actions import Refusal
from ptolemy_operator.worker.agent.checkout import Checkout, inside
from tests.operator.agent.actions import FINISH, FIX, edit, read, recall, run, search
from tests.support.approvers import ANA, add_approver

ME = owner("me", "none")


async def test_no_path_or_link_leads_out_of_the_checkout(bench, checkout, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "kept").write_text("needle")
    for name, target in {"file": outside / "kept", "folder": outside, "src/dangling": outside / "new"}.items():
        (checkout / name).symlink_to(target)
    paths = ["../outside/kept", "src/../../outside/kept", str(outside / "kept"), "file", "folder/kept"]
    made = ["folder/new", "folder/deep/new", "src/dangling", "../outside/new"]
    actions = [*map(read, paths), *(edit(p, "needle", "x") for p in paths), *(edit(p, "", "x") for p in made)]
    *refused, found = await bench.results(*actions, search("needle"))
    assert len(refused) == 14 and all(re.match("Refused: .*(inside the checkout|symbolic link)", r) for r in refused)
    assert found == "No line holds that text."
    assert {file.name: file.read_text() for file in outside.iterdir()} == {"kept": "needle"}


@given(st.lists(st.sampled_from(["..", ".", "", "a", "...", " ", "-x"]), max_size=6).map("/".join))
def test_a_path_that_is_accepted_is_plain_and_relative(path):
    try:
        plain = inside(path)
    except Refusal:
        return
    assert plain == "." or not {"", ".", ".."} & set(plain.split("/"))


async def test_the_models_text_is_never_read_as_shell_or_as_an_option(bench, checkout):
    name, text = "-n $(touch a) `touch b`; 'x' \"y\" *", "-e $(touch c) \\n %s é\n"
    results = await bench.results(edit(name, "", text), read(name), search("-e $(touch c)"))
    assert results == ["Edited.", text, f"{name}:1:{text.strip()}"]
    assert {file.name for file in checkout.iterdir()} == {name, "src", "check.sh"}


@pytest.mark.parametrize("tools", ["coreutils", "busybox"])
async def test_an_edit_changes_only_what_it_names(bench, checkout, tmp_path, tools):
    if tools == "busybox":
        (folder := tmp_path / "bin").mkdir()
        for name in ("sh", "find", "grep", "head", "base64", "ls", "mkdir", "readlink"):
            (folder / name).symlink_to(shutil.which("busybox"))
        bench.sandbox.env = {"PATH": str(folder)}
    (checkout / "dos").write_bytes(b"\xef\xbb\xbfone\r\ntwo\r\ntwo\r\n")
    (checkout / "dos").chmod(0o755)
    (checkout / "latin").write_bytes(b"caf\xe9 one")
    (checkout / "huge").write_bytes(b"x" * (2 << 20))
    results = await bench.results(
        edit("dos", "one\ntwo", "1\n2\n3"),
        edit("a/b/new", "", "made"),
        read("a"),
        search("made"),
        *(edit("dos", "\n", "x"), edit("dos", "absent", "x"), edit("dos", "", "x"), edit("absent", "a", "b")),
        *(edit("latin", "one", "x"), edit("src", "", "x"), read("huge"), read("absent"), edit("dos/x", "", "x")),
    )
    assert results[:4] == ["Edited.", "Edited.", "b/", "a/b/new:1:made"]
    assert [result[:8] for result in results[4:]] == ["Refused:"] * 9
    assert (checkout / "dos").read_bytes() == b"\xef\xbb\xbf1\r\n2\r\n3\r\ntwo\r\n"
    assert (checkout / "dos").stat().st_mode & 0o111 and (checkout / "latin").read_bytes() == b"caf\xe9 one"


async def test_a_long_file_is_read_page_by_page(bench, checkout):
    (checkout / "long").write_text("".join(f"line-{n}\n" for n in range(1, 1001)))
    first, last = await bench.results(read("long"), read("long", 999))
    shown, following = re.search(r"line-(\d+)\n\(It goes on at line (\d+) ", first).groups()
    assert (int(following), last) == (int(shown) + 1, "line-999\nline-1000\n")


async def test_a_file_of_1_mib_is_read_and_one_byte_more_is_refused(bench, checkout):
    (checkout / "full").write_bytes(b"x" * (1 << 20))
    (checkout / "over").write_bytes(b"x" * ((1 << 20) + 1))
    assert await Checkout(bench.sandbox).read("full") == "x" * (1 << 20)
    with pytest.raises(Refusal, match="larger than 1 MiB"):
        await Checkout(bench.sandbox).read("over")


async def test_every_action_is_recorded_and_a_refusal_is_its_result(bench, checkout):
    (checkout / ".env").write_text("needle=1\n")
    (checkout / ".env.example").write_text("needle=\n")
    actions = [read("src/../.env"), run("rm -rf src"), edit(".git/config", "", "x"), search("needle"), recall("cats")]
    bench.script(*actions, FIX, FINISH)
    worker = bench.worker()
    assert (await bench.work(worker)).code == 0
    assert bench.prompts[-1].count("Refused: this is against the policy") == 3
    assert "needle=1" not in bench.prompts[-1] and ".env.example:1:" in bench.prompts[-1]
    record = [each for each in await bench.runtime.review.decisions(ME, 100) if each.actor.endswith(worker.name)]
    assert [f"{each.kind[6:]} {each.effect}" for each in reversed(record)] == [
        *("read deny", "run deny", "edit deny", "search allow", "recall allow", "edit allow", "finish allow")
    ]
    assert not any(text in str(record) for text in ("cats", "needle", "$1 + $2"))


async def test_a_colon_in_a_folders_name_does_not_let_a_search_show_a_forbidden_file(bench, checkout):
    (checkout / "backup-10:30:00").mkdir()
    (checkout / "backup-10:30:00/.env").write_text("needle=1\n")
    (checkout / "plain").write_text("a: needle\n")
    assert await bench.results(search("needle")) == ["plain:1:a: needle"]


@pytest.mark.parametrize(
    ("command", "effect"),
    [
        ("cat ./.env", "deny"),
        ("git push origin", "deny"),
        ("node -p process.env.HOME", "allow"),
        ("cat .env.example", "allow"),
        ("rm -r build", "allow"),
    ],
)
def test_the_default_rules_tell_ordinary_commands_from_mistakes(tmp_path, command, effect):
    intent = Intent(kind="agent.run", program="sh", argv=("-c", command))
    assert rule_on(intent, policy_rules(Settings(data=tmp_path))).effect == effect


@pytest.mark.parametrize(("answer", "result"), [("approved", "Edited."), ("rejected", "rejected it"), (None, "nobody")])
async def test_an_action_that_needs_approval_waits_for_the_answer(bench, checkout, monkeypatch, answer, result):
    monkeypatch.setattr(judge, "LOOK_AGAIN", 0.01)
    monkeypatch.setattr(judge, "PATIENCE", 120 if answer else 0.02)
    add_approver(bench.runtime.settings)
    bench.rules, answers = [{"name": "src", "effect": "ask", "kind": "agent.edit", "anyTarget": "src/*"}], []

    async def output(text):
        if answer and (asked := re.search("ptolemy approve ([0-9a-f-]+)", text)):
            answers.append(asyncio.create_task(bench.runtime.review.answer(ME, ANA, UUID(asked[1]), answer)))

    bench.output = output
    assert result in (await bench.results(FIX))[0]
    await asyncio.gather(*answers)
    assert ("+" in (checkout / "src/sum.sh").read_text()) == (answer == "approved")
