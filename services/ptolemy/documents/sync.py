"""Brings a project's observations into step with the documents on disk.

A section's `topic_key` comes from its file and headings, so comparing keys and texts tells what to save and what to
delete. An observation without such a key is never deleted.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from ptolemy.access import CLASSIFICATIONS
from ptolemy.documents import keys, stored
from ptolemy.documents.finding import Problem, Tree
from ptolemy.documents.outbox import Outbox, Save
from ptolemy.documents.reading import Entry, read
from ptolemy.documents.report import Report
from ptolemy.documents.stored import Observation
from ptolemy.errors import Invalid, PtolemyError, TooLarge

# What a person may have set since the last run. Without it, an edit would publish a section that was hidden.
_KEPT = ("scope", "type", "author", "tags", "confidence", "importance")


class Sync:
    """A file that cannot be imported is reported and keeps its old sections; the rest goes on."""

    def __init__(self, api: stored.Api, report: Report, classification: str | None) -> None:
        self._api = api
        self._report = report
        self._classification = classification
        self._outbox = Outbox(api)
        self._stale: list[tuple[str, Observation]] = []
        self._claimed: dict[tuple[str, str], tuple[str, Entry]] = {}
        self._by_own_key: dict[str, list[Observation]] | None = None
        self._changed: set[str] = set()

    async def run(self, trees: list[Tree], progress: Callable[[int, int], None]) -> None:
        done, total = 0, sum(len(tree.documents) for tree in trees)
        for tree in trees:
            before = await stored.by_file(self._api, self._report.project, tree)
            formerly = await self._before_git(tree)
            for path in tree.documents:
                progress(done, total)
                await self._file(tree, path, formerly.pop(path, {}) | before.pop(path, {}))
                done += 1
            if formerly and not _may_exist(Path(tree.name)):
                self._stale += [(path, old) for path, sections in formerly.items() for old in sections.values()]
            for path, sections in before.items():
                if not (stored.lies_in(path, tree.unseen) and _may_exist(tree.root / path)):
                    self._stale += [(tree.source(path), old) for old in sections.values()]
        await self._outbox.flush()
        # Deleting comes last, so that an interrupted run has lost nothing.
        failed = {problem.path for problem in self._outbox.refused}
        for source, old in self._stale:
            if source not in failed:
                await self._delete(source, old)
        self._report.added, self._report.revised = self._outbox.added, self._outbox.revised
        self._report.problems += self._outbox.refused
        self._report.changed = sorted(self._changed)

    async def _before_git(self, tree: Tree) -> dict[str, dict[str, Observation]]:
        """A folder keeps its name when it becomes a checkout, but its files' sections get other keys."""
        if tree.loose or not Path(tree.name).is_absolute():
            return {}
        return await stored.by_file(self._api, self._report.project, replace(tree, loose=True))

    async def _file(self, tree: Tree, path: str, before: dict[str, Observation]) -> None:
        source, report = tree.source(path), self._report
        try:
            contents = read(tree, path, report.project)
        except (Invalid, TooLarge) as error:
            report.problems.append(Problem(source, error.message))
            return
        if contents.skipped == "records" and before:
            report.problems.append(Problem(source, "its lines are no longer observations; name it to see why"))
            return
        if contents.skipped:
            report.skipped.setdefault(contents.skipped, []).append(source)
            if path in tree.named:
                report.problems.append(Problem(source, "it holds a private key; take the key out"))
        else:
            report.files += 1
        if contents.masked:
            report.masked.append(source)
        # A new section is as hidden as the rest of its file.
        usual = min((old["classification"] for old in before.values()), key=CLASSIFICATIONS.index, default=None)
        for entry in contents.entries:
            if self._claim(source, entry, contents.bad_lines):
                await self._entry(source, entry, before.pop(entry.fields["topic_key"], None), usual)
        report.problems += [Problem(source, cause) for cause in contents.bad_lines]
        if not contents.bad_lines:  # a bad line may be the edit of a good one
            self._stale += [(source, old) for old in before.values()]

    def _claim(self, source: str, entry: Entry, bad_lines: list[str]) -> bool:
        """Two lines under one key would revise each other at every run, in the order in which they happen to stand."""
        if entry.line is None:
            return True
        key = entry.fields["topic_key"], entry.fields.get("scope", "project")
        other_source, other = self._claimed.setdefault(key, (source, entry))
        if other.fields != entry.fields:
            same = "text" if key[0].startswith(keys.PREFIX) else "topic_key"
            where = "" if other_source == source else f" of {other_source}"
            bad_lines.append(f"line {entry.line}: it has the same {same} as line {other.line}{where}; keep one")
        return other is entry

    async def _entry(self, source: str, entry: Entry, old: Observation | None, usual: str | None) -> None:
        new = dict(entry.fields)
        if not new["topic_key"].startswith(keys.PREFIX):
            old = await self._saved_under_its_key(new)
        given = new.pop("classification", None)
        if old:
            label = _strictest([old["classification"], given, self._classification])
        else:
            label = _strictest([given, self._classification]) or _strictest([usual, "internal"])
        moves = old is not None and label != old["classification"]
        differs = old is None or any(old[name] != value for name, value in new.items())
        if not (moves or differs):
            self._report.unchanged += 1
            return
        self._changed.add(source)
        fields = ({name: old[name] for name in _KEPT} if old else {}) | new | {"classification": label}
        save = Save(source, replace(entry, fields=fields), revises=old is not None)
        if old and moves and not self._report.dry_run:
            # A key is unique within one classification, so a save alone would leave the old copy where it was.
            await self._api.put(f"/api/observations/{old['id']}", classification=label)
        if differs and not self._report.dry_run:
            await self._outbox.add(save)
        else:
            self._outbox.count(save)

    async def _saved_under_its_key(self, new: Observation) -> Observation | None:
        """A line with a key of its own revises what the API would: an observation of the same scope."""
        if self._by_own_key is None:
            self._by_own_key = defaultdict(list)
            for old in await stored.listing(self._api, self._report.project, None):
                self._by_own_key[old["topic_key"]].append(old)
        same = [old for old in self._by_own_key[new["topic_key"]] if old["scope"] == new.get("scope", "project")]
        if new.get("scope") == "personal" and "subject_id" in new:
            same = [old for old in same if old["subject_id"] == new["subject_id"]]
        label = _strictest([new.get("classification"), self._classification]) or "internal"
        # One that lies elsewhere is another observation, unless this file made it.
        same = [old for old in same if old["classification"] == label or old["source"] == new["source"]]
        return max(same, key=lambda old: old["classification"] == label, default=None)

    async def _delete(self, source: str, old: Observation) -> None:
        try:
            if not self._report.dry_run:
                await self._api.delete(f"/api/observations/{old['id']}")
        except PtolemyError as error:
            if error.status != 404:  # another run got there first
                raise
        self._changed.add(source)
        self._report.deleted += 1


def _strictest(labels: Iterable[str | None]) -> str | None:
    return max(filter(None, labels), key=CLASSIFICATIONS.index, default=None)


def _may_exist(path: Path) -> bool:
    """A file that is merely out of reach has not gone."""
    try:
        path.lstat()
    except OSError as error:
        return not isinstance(error, FileNotFoundError | NotADirectoryError)
    return True
