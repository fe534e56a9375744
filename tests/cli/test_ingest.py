"""Importing documents through the real API, on both databases."""

import os
import shutil
from pathlib import Path

import pytest

from ptolemy.cli.client import Client
from ptolemy.documents.files import MOST_BYTES, find
from ptolemy.documents.sync import sync

GUIDE = "# Shop\n\nWe sell tea.\n\n## Billing\n\nIt listens on 8443.\n\n## Backups\n\nThey run at two.\n"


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
    async def ingest(*paths):
        return await sync(Client(client, project), project, find([Path(path) for path in paths]))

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


async def test_nothing_changes_for_another_spelling_checkout_or_line_ending(shop, ingest, monkeypatch):
    await ingest("docs")
    clone = shutil.copytree(shop, shop.parent / "teammate/shop")
    (clone / "docs/guide.md").write_text(GUIDE, encoding="utf-8-sig", newline="\r\n")
    monkeypatch.chdir(clone / "docs")

    assert changes(await ingest(".", "../docs/guide.md", shop / "docs")) == {"unchanged": 3}


async def test_files_of_one_name_in_different_places_stay_apart(shop, ingest):
    other = shutil.copytree(shop, shop.parent / "warehouse")
    loose = shutil.copytree(shop / "docs", shop.parent / "docs")
    for folder in (shop, other, loose):
        assert changes(await ingest(folder)) == {"added": 3}

    (other / "docs/guide.md").unlink()
    assert changes(await ingest(shop, loose)) == {"unchanged": 6}
    assert changes(await ingest(other)) == {"deleted": 3}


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
        "logo.png": ".md",
        "absent.md": "no such file",
    }
    assert causes.keys() == expected.keys()
    assert all(words in causes[path] for path, words in expected.items()), causes
    assert len(await stored()) == 4


def test_a_folder_yields_no_hidden_installed_or_linked_file(shop):
    for name in (".venv/a.md", "node_modules/a.md", "docs/.draft.md", "docs/logo.png", "../private.txt"):
        (shop / name).parent.mkdir(exist_ok=True)
        (shop / name).write_text("text")
    (shop / "docs/link.md").symlink_to(shop.parent / "private.txt")
    os.mkfifo(shop / "docs/pipe.md")

    found = find([shop])

    assert ([file.source for file in found.files], found.skipped) == (["docs/guide.md"], 3)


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
