"""What ingest needs to know of a git checkout, read from its files so that git need not be installed."""

import configparser
import hashlib
import os
import re
from pathlib import Path
from urllib.parse import unquote

from ptolemy.documents.ignoring import Rules

_HOST = re.compile(r"\A(?:[\w+-]+(?:::\w+)?://[^/]*|[^/]*:)")
_TRANSPORT = re.compile(r"\A(?:scm|v3)/(?=.*/)|(?<=/)_git/")
"""What Bitbucket Server and Azure DevOps put in the path for only one of ssh and https."""
_LONGEST_NAME = 256


def name_from_url(url: str) -> str:
    """The whole path, since `team-a/api` must not replace `team-b/api`; but no host, which mirrors and aliases vary."""
    path = _HOST.sub("", url.strip().replace("\\", "/")).rstrip("/").removesuffix(".git")
    segments = [part for part in unquote(path).lower().split("/") if part not in ("", ".", "..")]
    return _TRANSPORT.sub("", "/".join(segments))


def root_of(path: Path) -> Path | None:
    return next((folder for folder in (path, *path.parents) if os.path.lexists(folder / ".git")), None)


def name_of(root: Path) -> str:
    """With a remote, the same for every clone and work tree. Without one, only its place tells a/api from b/api."""
    git = _git_folder(root)
    main = (git.parent if git.name == ".git" else root).as_posix()
    settings = _settings(git / "config")
    urls = [url for key, url in settings.items() if re.fullmatch(r'remote ".*"\.url', key)]
    url = settings.get('remote "origin".url') or next(iter(urls), "")
    if url and not _HOST.match(url):  # a path, which git counts from the work tree
        url = os.path.normpath(Path(main, url))
    name = name_from_url(url) or main
    if len(name) > _LONGEST_NAME:
        return f"{hashlib.sha256(os.fsencode(name)).hexdigest()[:12]}…{name[13 - _LONGEST_NAME :]}"
    return name


def standing_rules(root: Path) -> tuple[Rules, ...]:
    """The rules that lie in no .gitignore: the checkout's own, then its user's."""
    git = _git_folder(root)
    home = Path(os.path.expanduser("~"))  # noqa: PTH111, Path.home raises for a user who has no home
    shared = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", "git")
    settings = _settings(shared / "config") | _settings(home / ".gitconfig") | _settings(git / "config")
    named = settings.get("core.excludesfile")
    users = root / os.path.expanduser(named) if named else shared / "ignore"  # noqa: PTH111
    return Rules.read(git / "info/exclude") + Rules.read(users)


def _git_folder(root: Path) -> Path:
    """In a submodule or a linked work tree, .git is a file that points to it."""
    git = root / ".git"
    if git.is_file():
        git = root / _text(git).removeprefix("gitdir:").strip()
    return (git / _text(git / "commondir").strip()).resolve()


def _settings(file: Path) -> dict[str, str]:
    parser = configparser.RawConfigParser(strict=False, allow_no_value=True, inline_comment_prefixes=("#", ";"))
    try:
        parser.read_file(map(str.strip, _text(file).splitlines()))
    except configparser.Error:
        return {}
    return {
        f"{section.lower()}.{key}": (value or "").strip('"')
        for section in parser.sections()
        for key, value in parser.items(section)
    }


def _text(file: Path) -> str:
    try:
        return file.read_text("utf-8-sig", "replace")
    except OSError:
        return ""
