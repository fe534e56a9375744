"""Importing documents through the real API, on both databases wherever the store has a say."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import pytest

from ptolemy.cli.client import Client
from ptolemy.documents import ingest as importing
from ptolemy.documents.files import MOST_BYTES
from ptolemy.documents.finding import find
from ptolemy.documents.report import lines

GUIDE = "# Shop\n\nWe sell tea.\n\n## Billing\n\nIt listens on 8443.\n\n## Backups\n\nThey run at two.\n"
one_store = pytest.mark.parametrize("new_settings", ["sqlite"], indirect=True)


@pytest.fixture
def shop(tmp_path, monkeypatch):
    """A git checkout, which is also the working folder."""
    root = tmp_path / "shop"
    (root / ".git").mkdir(parents=True)
    (root / "docs").mkdir()
    (root / "docs/guide.md").write_text(GUIDE)
    monkeypatch.chdir(root)
    return root


@pytest.fixture
def ingest(client, project):
    async def ingest(*paths, exclude=(), repository=None, **options):
        found = find([Path(path) for path in paths], exclude=exclude, repository=repository)
        return await importing.ingest(Client(client, project), project, found, importing.Options(**options))

    return ingest


@pytest.fixture
def stored(client, project):
    async def stored():
        reply = await client.get("/api/observations", params={"project": project})
        return {observation["title"]: observation for observation in reply.json()["observations"]}

    return stored


def changes(outcome):
    assert outcome.problems == []
    return {change: n for change in ("added", "revised", "unchanged", "deleted") if (n := getattr(outcome, change))}


@one_store
async def test_each_section_names_its_file_and_heading(shop, ingest, stored):
    (shop / "docs/année 1.txt").write_text("# Not a heading\n")

    assert changes(await ingest("docs")) == {"added": 4}

    assert {title: (saved["source"], saved["content"]) for title, saved in (await stored()).items()} == {
        "docs/guide.md › Shop": ("docs/guide.md", "We sell tea."),
        "docs/guide.md › Shop › Billing": ("docs/guide.md", "It listens on 8443."),
        "docs/guide.md › Shop › Backups": ("docs/guide.md", "They run at two."),
        "docs/année 1.txt": ("docs/année 1.txt", "# Not a heading"),
    }


async def test_a_second_run_changes_only_what_changed(shop, ingest, stored):
    await ingest("docs")
    before = await stored()
    (shop / "docs/guide.md").write_text(GUIDE.replace("8443", "9443").replace("Backups", "Restores"))

    assert changes(await ingest("docs/guide.md")) == {"added": 1, "revised": 1, "unchanged": 1, "deleted": 1}

    after = await stored()
    billing = "docs/guide.md › Shop › Billing"
    assert after["docs/guide.md › Shop"] == before["docs/guide.md › Shop"]
    assert (after[billing]["id"], after[billing]["content"]) == (before[billing]["id"], "It listens on 9443.")
    assert "docs/guide.md › Shop › Backups" not in after

    (shop / "docs/guide.md").write_text(GUIDE)
    await ingest("docs")
    assert {title: saved["content"] for title, saved in (await stored()).items()} == {
        title: saved["content"] for title, saved in before.items()
    }


@one_store
async def test_nothing_changes_for_another_spelling_checkout_or_line_ending(shop, ingest, monkeypatch):
    (shop / ".git/config").write_text('[remote "origin"]\n\turl = git@example.com:acme/shop.git\n')
    await ingest("docs")
    clone = shutil.copytree(shop, shop.parent / "teammate/shop")
    untidy = GUIDE.replace(" ", "\xa0").replace("\n", " \n")
    (clone / "docs/guide.md").write_text(untidy, encoding="utf-8-sig", newline="\r\n")
    monkeypatch.chdir(clone / "docs")

    assert changes(await ingest(".", "../docs/guide.md", clone / "docs")) == {"unchanged": 3}


@one_store
@pytest.mark.parametrize("remotes", [True, False], ids=["with remotes", "without"])
async def test_two_teams_repositories_of_one_name_keep_their_own_files(shop, ingest, client, project, remotes):
    first, other = (shutil.copytree(shop, shop.parent / team / "Api") for team in "ab")
    a, b = ("team-a/api", "team-b/api") if remotes else (str(first), str(other))
    for root, team in ((first, "a"), (other, "b")):
        if remotes:
            (root / ".git/config").write_text(f'[remote "origin"]\n\turl = git@example.com:team-{team}/api.git\n')
        (root / f"{team}.py").write_text(f"def {team}(): ...")
        report = await ingest(root)
        assert changes(report) == {"added": 3}

    async def functions():
        reply = await client.get("/api/code/symbols", params={"project": project, "repository": "api"})
        return [(each["repository"], each["name"]) for each in reply.json()["symbols"]]

    assert await functions() == [(a, "a"), (b, "b")]
    assert report.warnings[0].cause.endswith(f"--repository {a} --exclude '*'")
    assert changes(await ingest(other, repository=a, exclude=["*"])) == {"deleted": 3}
    assert await functions() == [(b, "b")]
    assert changes(await ingest(other)) == {"unchanged": 3}


@one_store
async def test_a_folder_that_moves_or_becomes_a_checkout_leaves_no_copy_behind(shop, ingest, stored):
    (shop / ".git").rmdir()
    old = shutil.copytree(shop, shop.parent / "old/shop")
    await ingest(old)
    shutil.rmtree(old)
    await ingest(shop, classification="restricted")
    assert changes(await ingest(shop, repository=str(old), exclude=["*"])) == {"deleted": 3}

    (shop / ".git").mkdir()
    assert changes(await ingest(shop)) == {"added": 3, "deleted": 3}
    assert {(new["source"], new["classification"]) for new in (await stored()).values()} == {
        ("docs/guide.md", "restricted")
    }


@one_store
async def test_files_of_one_name_in_different_places_stay_apart(shop, ingest):
    other = shutil.copytree(shop, shop.parent / "warehouse")
    loose = shutil.copytree(shop / "docs", shop.parent / "docs")
    for folder in (shop, other, loose):
        assert changes(await ingest(folder)) == {"added": 3}

    (other / "docs/guide.md").unlink()
    assert changes(await ingest(shop, loose)) == {"unchanged": 6}
    assert changes(await ingest(other)) == {"deleted": 3}


@one_store
async def test_a_file_that_has_gone_is_deleted_and_nothing_else_is(shop, ingest, stored, client, project):
    (shop / "README.md").write_text("Read me.")
    await ingest(".")
    note = {"project": project, "title": "mine", "content": "Saved by hand.", "source": "docs/guide.md"}
    await client.post("/api/observations", json=note)
    (shop / "docs/guide.md").unlink()
    (shop / "README.md").unlink()

    assert changes(await ingest("docs")) == {"deleted": 3}
    assert set(await stored()) == {"README.md", "mine"}


async def test_repeated_headings_and_texts_are_all_kept_past_one_batch_and_page(shop, ingest):
    (shop / "docs/guide.md").write_text("## Fixed\n\nA typo.\n\n" * 210)

    assert changes(await ingest("docs")) == {"added": 210}
    assert changes(await ingest("docs")) == {"unchanged": 210}


@one_store
async def test_a_bad_file_is_named_and_keeps_its_sections_while_the_rest_is_imported(shop, ingest, stored):
    await ingest("docs")
    (shop / "docs/guide.md").write_bytes("# Shop\n\nCafé\n".encode("cp1252"))
    (shop / "docs/wide.txt").write_bytes("tea".encode("utf-16-le"))
    (shop / "docs/long.txt").write_text("tea " * 2**19)
    (shop / "docs/huge.md").write_bytes(b"x" * (MOST_BYTES + 1))
    (shop / "docs/zebra.md").write_text("Stripes.")
    (shop / "logo.png").touch()

    outcome = await ingest("docs", "logo.png", "absent.md")

    causes = {problem.path: problem.cause for problem in outcome.problems}
    expected = {
        "docs/guide.md": "line 3 is not UTF-8",
        "docs/wide.txt": "UTF-16",
        "docs/long.txt": "limit",
        "docs/huge.md": "16 MiB",
        "logo.png": "binary",
        "absent.md": "no such file",
    }
    assert causes.keys() == expected.keys()
    assert all(words in causes[path] for path, words in expected.items()), causes
    assert len(await stored()) == 4


@pytest.mark.parametrize("set_by_hand", [{"classification": "restricted", "tags": ["keys"]}, {"scope": "personal"}])
async def test_a_section_that_was_hidden_stays_hidden_when_its_file_changes(shop, ingest, stored, client, set_by_hand):
    await ingest("docs")
    old = (await stored())["docs/guide.md › Shop › Billing"]
    await client.put(f"/api/observations/{old['id']}", json=set_by_hand)
    (shop / "docs/guide.md").write_text(GUIDE.replace("8443", "9443"))

    assert changes(await ingest("docs")) == {"revised": 1, "unchanged": 2}

    reply = await client.get("/api/observations", params={"project": old["project"], "topic_key": old["topic_key"]})
    (new,) = reply.json()["observations"]
    assert new == new | set_by_hand | {"id": old["id"], "content": "It listens on 9443."}


@one_store
async def test_a_file_that_has_become_ignored_excluded_or_secret_leaves_memory(shop, ingest, stored):
    for name in ("plans.md", "draft.md", "access.txt", ".github/SUPPORT.md"):
        (shop / name).parent.mkdir(exist_ok=True)
        (shop / name).write_text(f"About {name}.")
    await ingest(".", ".github")
    (shop / ".gitignore").write_text("docs/\n")
    (shop / "access.txt").write_text(f"Use this.\n-----BEGIN RSA PRIVATE KEY-----\n{'Ab1' * 21}\n")
    (shop / "plans.md").write_text(f"Deploy with ghp_{'a1' * 18} on Friday.")

    preview = await ingest(".", exclude=["draft.*"], dry_run=True)
    assert len(await stored()) == 7
    outcome = await ingest(".", exclude=["draft.*"])

    assert changes(outcome) == changes(preview) == {"revised": 1, "deleted": 5}
    assert {title: saved["content"] for title, saved in (await stored()).items()} == {
        "plans.md": "Deploy with [secret] on Friday.",
        ".github/SUPPORT.md": "About .github/SUPPORT.md.",
    }
    assert list(lines(asdict(outcome)))[1:5] == [
        "Masked secrets in 1 file: plans.md",
        "Skipped 1 (secrets): access.txt",
        "Skipped 1 (ignored by git): docs/",
        "Skipped 1 (excluded): draft.md",
    ]


async def test_a_classification_moves_what_was_saved_and_holds_for_later_sections(shop, ingest, stored):
    await ingest("docs")
    assert changes(await ingest("docs", classification="confidential")) == {"revised": 3}
    (shop / "docs/guide.md").write_text(GUIDE + "\n## Keys\n\nAda holds them.\n")

    assert changes(await ingest("docs")) == {"added": 1, "unchanged": 3}
    assert changes(await ingest("docs", classification="public")) == {"unchanged": 4}
    assert [saved["classification"] for saved in (await stored()).values()] == ["confidential"] * 4


def write_lines(path, *records):
    path.write_text("".join((line if isinstance(line, str) else json.dumps(line)) + "\n" for line in records))


async def test_lines_keep_their_fields_and_may_move_change_and_go(shop, ingest, stored):
    tea = {"title": "tea", "content": "We sell tea.", "tags": ["stock"], "created_at": "2024-01-02T03:00:00+01:00"}
    port = {"title": "port", "content": "It is 8443.", "topic_key": "port", "type": "config"}
    wiki = {"title": "wiki", "content": "Backups run at two.", "source": "https://wiki.example/backups"}
    write_lines(shop / "notes.jsonl", tea, port, "", wiki, tea)
    assert changes(await ingest("notes.jsonl")) == {"added": 3}
    saved = await stored()
    assert saved["tea"] == saved["tea"] | tea | {"created_at": "2024-01-02T02:00:00Z", "source": "notes.jsonl"}
    assert (saved["port"] | port, saved["wiki"] | wiki) == (saved["port"], saved["wiki"])

    write_lines(shop / "notes.jsonl", wiki, port, saved["tea"] | {"subject_id": None})
    assert changes(await ingest("notes.jsonl")) == {"unchanged": 3}

    write_lines(shop / "notes.jsonl", port | {"content": "It is 9443."}, tea | {"tags": []})
    assert changes(await ingest("notes.jsonl")) == {"revised": 2, "deleted": 1}
    assert {title: new["id"] for title, new in (await stored()).items()} == {
        title: saved[title]["id"] for title in ("tea", "port")
    }


@one_store
async def test_a_bad_line_is_named_and_the_rest_is_imported(shop, ingest, stored):
    write_lines(shop / "notes.jsonl", {"title": "old", "content": "Its edit is broken."})
    await ingest("notes.jsonl")
    bad = {
        '{"title": "old", "content": "Its edit': "not JSON",
        "[1]": "JSON object",
        '{"content": "x", "project": "another"}': "--project",
        '{"content": "x", "colour": "red"}': "colour: there is no such field",
        '{"content": "x", "created_at": "03/02/2026"}': "created_at: write it as",
        '{"content": " "}': "content: must not be blank",
        '{"content": "y", "topic_key": "k"}': "same topic_key as line 1",
    }
    write_lines(shop / "notes.jsonl", {"title": "good", "content": "x", "topic_key": "k"}, *bad)

    outcome = await ingest("notes.jsonl")

    for number, (problem, words) in enumerate(zip(outcome.problems, bad.values(), strict=True), 2):
        assert problem.path == "notes.jsonl" and problem.cause.startswith(f"line {number}: ") and words in problem.cause
    assert set(await stored()) == {"old", "good"}


@one_store
async def test_other_json_lines_get_one_message_each(shop, ingest):
    write_lines(shop / "chat.jsonl", *[{"role": "user", "content": "hello"}] * 300)
    write_lines(shop / "export.jsonl", {"kind": "header", "format": "ptolemy-export", "version": 1}, {"kind": "end"})

    met = await ingest(".", dry_run=True)
    write_lines(shop / "list.jsonl", "[", '{"content": "a"},', '{"content": "b"}', "]")
    named = await ingest("chat.jsonl", "list.jsonl")

    assert met.skipped == {"records": ["chat.jsonl"]}
    assert [(problem.path, "`ptolemy import`" in problem.cause) for problem in met.problems] == [("export.jsonl", True)]
    assert [problem.cause for problem in named.problems] == [
        "none of its 300 lines is an observation; line 1: role: there is no such field",
        "it holds a JSON array; write one object a line, as `jq -c '.[]'` does",
    ]


@one_store
async def test_small_files_share_a_batch_and_one_that_is_refused_stops_no_other(shop, ingest, client, monkeypatch):
    for number in range(6):
        (shop / f"docs/{number}.txt").write_text(f"Note {number}.")
    sizes, post_json = [], Client.post_json

    def counting(self, path, body):
        sizes.append(len(json.loads(body)["observations"]))
        return post_json(self, path, body)

    monkeypatch.setattr(Client, "post_json", counting)
    await ingest("docs")
    assert sizes == [9]

    deep = shop / "docs" / "/".join(["a" * 200] * 5)
    deep.mkdir(parents=True)
    for folder in (deep, shop / "docs"):
        (folder / "new.txt").write_text("New.")
    outcome = await ingest("docs")
    assert (outcome.added, [problem.path for problem in outcome.problems]) == (1, [f"{deep.relative_to(shop)}/new.txt"])


@one_store
async def test_source_files_go_to_the_code_index_and_leave_it_once_ignored(shop, ingest, client, project):
    async def names():
        reply = await client.get("/api/code/symbols", params={"project": project, "kind": "function"})
        return {(symbol["path"], symbol["name"]) for symbol in reply.json()["symbols"]}

    (shop / "src").mkdir()
    (shop / "src/the cart.py").write_text("def añadir():\n    pass\n", encoding="utf-8-sig", newline="\r\n")
    (shop / "src/broken.py").write_text("def whole():\n    pass\n\n\ndef (:\n")
    assert (await ingest("docs")).code == []

    outcome = await ingest(".")
    assert (outcome.problems, [warning.path for warning in outcome.warnings]) == ([], ["src/broken.py"])
    assert await names() == {("src/the cart.py", "añadir"), ("src/broken.py", "whole")}
    assert [(code.repository, code.unchanged) for code in (await ingest("src", only="code")).code] == [(str(shop), 2)]

    (shop / ".gitignore").write_text("*.py\n")
    assert [code.deleted for code in (await ingest(".")).code] == [2]
