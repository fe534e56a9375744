"""The URLs, branch names and commit ids that may reach git. None that passes can be read as an option or a path."""

import re

from ptolemy_operator.worker.ports import Fault

HOST = r"(?:[A-Za-z0-9][A-Za-z0-9._-]*|\[[0-9A-Fa-f:]+\])"
USER = r"[A-Za-z0-9_][A-Za-z0-9._-]*@"
PATH = r"(?!-)(?:[A-Za-z0-9._~+@/-]|%20)+"
URL = re.compile(rf"(?:(?:https://|ssh://(?:{USER})?){HOST}(?::[0-9]{{1,5}})?/|{USER}{HOST}:(?!//)){PATH}")
CLIMBS = re.compile(r"[:/]\.\.?(/|$)")
# git-check-ref-format's rules, and no name that git would take for something else.
NOT_A_BRANCH = re.compile(
    r"[\x00-\x20\x7f~^:?*\[\\\ud800-\udfff]|\.\.|@\{|//|(^|/)\.|\.lock(/|$)|^[-/]|[/.]$|^(@|HEAD|)$|^refs/"
)
COMMIT = re.compile(r"[0-9a-f]{40}")


def remote_url(url: str) -> str:
    """A refused URL is not repeated in the message, since it may hold a password."""
    if re.match(r"https://[^/]*@", url):
        raise Fault("BadURL", "the repository's URL holds a user or a password; put those in the git Secret")
    if len(url) > 2048 or not URL.fullmatch(url) or CLIMBS.search(url):
        forms = "https://host/path, ssh://user@host/path or user@host:path"
        raise Fault("BadURL", f"the repository's URL must have the form {forms}")
    return url.rstrip("/")


def branch_ref(branch: str) -> str:
    if len(branch) > 255 or NOT_A_BRANCH.search(branch):
        raise Fault("BadBranch", f"{branch[:255]!r} is not a branch's name; give one such as feature/retry")
    return f"refs/heads/{branch}"


def commit_id(commit: str) -> str:
    if not COMMIT.fullmatch(commit):
        raise Fault("BadCommit", f"{commit[:64]!r} is not a commit's full id")
    return commit
