"""Which files ingest finds, and what it calls them. Git itself is the judge of what is ignored."""

import os
import random
import subprocess

import pytest

from ptolemy.documents.finding import find
from ptolemy.documents.repository import name_from_url
from ptolemy.documents.skipping import reason_to_skip

FOLDERS = ["", "a/", "b/", "a/b/", "a/a/", "b/é/", "a/b/c d/", "a.md/"]
FILES = ["b.md", "ab.txt", "é.md", "#1.md", "!c d.md"]
SEGMENTS = [
    *("a", "b", "a", "b", "*", "**", "***", "?", "??", "é", "c d", "c\\ d", "**a", "a**", "[ab]", "[!a]", "z[", "a.md"),
    *("*.md", "*.txt", "b.md", "?.md", "[a-b]*", "[[:alpha:]].md", "#1.md", "\\#1.md", "\\!*", "A"),
]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)


def git(folder, *arguments):
    identity = ("-c", "user.name=Ada", "-c", "user.email=ada@example.com")
    return subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True).stdout.decode()


def write(root, *names, text="text"):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def documents(found):
    return {(tree.name, path) for tree in found.trees for path in tree.documents}


def pattern(chance):
    glob = "/".join(chance.choices(SEGMENTS, k=chance.choice([1, 1, 2, 3])))
    return chance.choice(["", "", "!", "/", "!/"]) + glob + chance.choice(["", "", "/", " ", "/ "])


def test_it_ignores_what_git_ignores(tmp_path):
    root, chance = tmp_path / "shop", random.Random(8)
    write(root, *(folder + name for folder in FOLDERS for name in FILES))
    git(root, "init")
    write(tmp_path, ".gitconfig", text='[core]\n\texcludesFile = "~/mine" ; a comment\n')
    for _ in range(40):
        rules = {
            name: chance.choice(["\n", "\r\n"]).join(pattern(chance) for _ in range(chance.randrange(5)))
            for name in (".gitignore", "a/.gitignore", "a/b/.gitignore", ".git/info/exclude", "../mine")
        }
        for name, text in rules.items():
            write(root, name, text=chance.choice(["", "\ufeff"]) + text)
        listed = git(root, "ls-files", "-z", "--others", "--exclude-standard").split("\0")
        for top in ("", "a/"):
            expected = {(str(root), path) for path in listed if path.startswith(top) and path.endswith((".md", ".txt"))}
            assert documents(find([root / top])) == expected, str(rules)


def test_everything_left_out_is_told_by_its_kind(tmp_path):
    root = tmp_path / "shop"
    kinds = {
        "secret": [".env", ".env.local", "credentials.json", "db_password.txt", "id_rsa", "secrets/db.txt", "tls.pem"],
        "binary": ["logo.PNG"],
        "hidden": [".draft.md"],
        "unsupported": ["Makefile"],
    }
    kept = ["README", "docs/credentials.md", "docs/guide.rst", "secrets.py", "secrets/store.go"]
    write(root, *kept, *(name for names in kinds.values() for name in names), "node_modules/a.js", "../private.txt")
    (root / "link.md").symlink_to(tmp_path / "private.txt")
    os.mkfifo(root / "pipe.md")

    found = find([root], repository="shop")

    assert sorted([*found.trees[0].code, *found.trees[0].documents]) == kept
    assert found.skipped == kinds | {"installed": ["node_modules/"], "link": ["link.md", "pipe.md"]}
    assert [reason_to_skip(path) for path in ("a/node_modules/b/c.js", "a/.env", "a/b.py")] == [
        "installed",
        "secret",
        None,
    ]


def test_naming_a_path_does_not_get_past_git_or_the_rules_on_secrets(tmp_path):
    write(tmp_path, ".git/HEAD", "private/plans.md", "passwords.txt", ".venv/lib/a.md")
    write(tmp_path, ".gitignore", text="private\n.venv\n")
    (tmp_path / "link.txt").symlink_to(tmp_path / "passwords.txt")
    named = [tmp_path / name for name in ("private", "private/plans.md", "passwords.txt", "link.txt")]

    found = find(named)

    assert (documents(found), {problem.path for problem in found.problems}) == (set(), set(map(str, named)))
    assert documents(find(named[:1], ignore=False)) == {(str(named[0]), "plans.md")}
    assert documents(find([tmp_path / ".venv/lib"])) == {(str(tmp_path / ".venv/lib"), "a.md")}


def test_a_folder_that_cannot_be_read_does_not_count_as_emptied(tmp_path, monkeypatch):
    write(tmp_path, "a/locked/b.py", "a/c.py", "d/e.py")
    scandir = os.scandir

    def refusing(path):  # root may read a folder whatever its mode
        if path.name == "locked":
            raise PermissionError(13, "Permission denied", str(path))
        return scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refusing)
        found = find([tmp_path])

    assert sorted(found.trees[0].within) == ["a/c.py", "d"]
    assert [(problem.path, problem.cause) for problem in found.problems] == [
        (f"{tmp_path}/a/locked", "Permission denied")
    ]


def test_a_repository_has_one_name_for_every_clone_work_tree_and_url(tmp_path):
    urls = [
        "git@git.example.com:Acme/Shop.git",
        "https://ada:hunter2@git.example.com/acme/shop/",
        "ssh://git@host:22/acme/shop.git",
        "https://bitbucket.example.com/scm/acme/shop.git",
    ]
    azure = ["https://dev.azure.com/acme/web/_git/shop", "git@ssh.dev.azure.com:v3/acme/web/shop"]
    clone, other = tmp_path / "my-copy", tmp_path / "fix"
    write(clone, "a.md", "vendor/tea/b.md", "vendor/tea/.git/HEAD")
    git(clone, "init")
    git(clone, "remote", "add", "upstream", "https://git.example.com/acme/store")
    git(clone, "remote", "add", "origin", urls[0])
    git(clone, "add", "a.md")
    git(clone, "commit", "-m", "Start")
    git(clone, "worktree", "add", other)

    assert set(map(name_from_url, urls)) == {"acme/shop"}
    assert set(map(name_from_url, azure)) == {"acme/web/shop"}
    assert documents(find([clone])) == {("acme/shop", "a.md"), (f"{clone}/vendor/tea", "b.md")}
    assert documents(find([other])) == {("acme/shop", "a.md")}
    (clash,) = find([clone, other]).problems
    assert "--repository" in clash.cause
    for remote in ("origin", "upstream"):
        git(clone, "remote", "remove", remote)
    assert documents(find([other])) == {(str(clone), "a.md")}


@pytest.mark.parametrize("config", ["", '[remote "origin"]\nurl = ../api.git'], ids=["no remote", "a relative one"])
@pytest.mark.parametrize("deep", ["", "x" * 250], ids=["short", "long"])
def test_checkouts_that_only_their_places_tell_apart_get_different_names(tmp_path, config, deep):
    roots = [tmp_path / team / deep / "api" for team in "ab"]
    for root in roots:
        write(root, ".git/config", text=config)

    names = {tree.name for tree in find(roots).trees}

    assert len(names) == 2 and all(len(name) <= 256 and name.endswith("/api") for name in names)
