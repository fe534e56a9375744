"""Brings a project's observations into step with the documents on disk.

Memory itself is the record of the last run: a section's `topic_key` comes from its file and headings, so comparing
keys and texts tells what to save and what to delete. An observation without such a key is never touched.
"""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from ptolemy.documents.files import Found, Place, Problem, read
from ptolemy.documents.sections import Section
from ptolemy.errors import PtolemyError

Observation = dict[str, Any]

_TITLE_LENGTH = 512
_BATCH_COUNT = 100
_BATCH_CHARACTERS = 200_000


class Api(Protocol):
    """Ptolemy's HTTP API. An error reply raises `PtolemyError`."""

    async def get(self, path: str, **query: str | int | None) -> Any: ...
    async def post(self, path: str, **fields: object) -> Any: ...
    async def delete(self, path: str) -> None: ...


@dataclass(slots=True)
class Outcome:
    project: str
    files: int = 0
    added: int = 0
    revised: int = 0
    unchanged: int = 0
    deleted: int = 0
    skipped: int = 0
    problems: list[Problem] = field(default_factory=list)


async def sync(
    api: Api, project: str, found: Found, progress: Callable[[Sequence[Place]], Iterable[Place]] = iter
) -> Outcome:
    """A file that cannot be imported is reported and keeps its old sections; the rest goes on."""
    outcome = Outcome(project, skipped=found.skipped, problems=list(found.problems))
    stored = await _stored(api, project, found)
    for file in progress(found.files):
        before = stored.pop((_prefix(file), file.source), {})
        try:
            await _sync_file(api, file, before, outcome)
        except PtolemyError as error:
            if error.status not in (400, 413):
                raise
            outcome.problems.append(Problem(file.source, error.message))
    for (prefix, source), sections in stored.items():
        if any(_prefix(folder) == prefix and folder.has_lost(source) for folder in found.folders):
            await _delete(api, sections.values(), outcome)
    return outcome


async def _sync_file(api: Api, file: Place, before: dict[str, Observation], outcome: Outcome) -> None:
    wanted = {new["topic_key"]: new for new in _observations(outcome.project, file, read(file.path))}
    changed = [new | _kept(before.get(key)) for key, new in wanted.items() if _differs(new, before.get(key))]
    for batch in _batches(changed):
        await api.post("/api/observations/batch", observations=batch)
        revised = sum(new["topic_key"] in before for new in batch)
        outcome.revised += revised
        outcome.added += len(batch) - revised
    # Deleting comes last, so that an interrupted run has lost nothing.
    await _delete(api, (old for key, old in before.items() if key not in wanted), outcome)
    outcome.unchanged += len(wanted) - len(changed)
    outcome.files += 1


def _observations(project: str, file: Place, sections: list[Section]) -> Iterator[Observation]:
    seen: Counter[tuple[str, ...]] = Counter()
    for section in sections:
        seen[section.headings] += 1
        key = f"{_prefix(file)}:{_digest(file.source, section.headings, seen[section.headings])}"
        title = " › ".join((file.label, *section.headings))[:_TITLE_LENGTH].strip()
        yield {"project": project, "topic_key": key, "title": title, "content": section.text, "source": file.source}


def _prefix(place: Place) -> str:
    return f"document:{_digest(place.origin)[:12]}"


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:24]


def _differs(new: Observation, old: Observation | None) -> bool:
    return old is None or (old["title"], old["content"]) != (new["title"], new["content"])


def _kept(old: Observation | None) -> Observation:
    """What a person may have set since the last run. Without it, an edit would publish a section that was hidden."""
    names = ("scope", "classification", "type", "author", "tags", "confidence", "importance")
    return {name: old[name] for name in names} if old else {}


def _batches(observations: list[Observation]) -> Iterator[list[Observation]]:
    batch: list[Observation] = []
    size = 0
    for observation in observations:
        if batch and (len(batch) == _BATCH_COUNT or size + len(observation["content"]) > _BATCH_CHARACTERS):
            yield batch
            batch, size = [], 0
        batch.append(observation)
        size += len(observation["content"])
    if batch:
        yield batch


async def _stored(api: Api, project: str, found: Found) -> dict[tuple[str, str], dict[str, Observation]]:
    """What earlier runs saved, by key prefix and source, then by key. Only a folder can have lost whole files."""
    stored: defaultdict[tuple[str, str], dict[str, Observation]] = defaultdict(dict)
    for only in _filters(found):
        cursor = None
        while True:
            try:
                page = await api.get("/api/observations", project=project, limit=200, cursor=cursor, **only)
            except PtolemyError as error:
                if error.status in (400, 413):
                    break  # A path too long to be a source: nothing was saved under it, and its save will say so.
                if error.status != 403:
                    raise
                return {}  # The project is new. If it is forbidden instead, the first save says so.
            for old in page["observations"]:
                if (key := old.get("topic_key") or "").startswith("document:"):
                    stored[key.rpartition(":")[0], old["source"]][key] = old
            if not (cursor := page["next_cursor"]):
                break
    return stored


def _filters(found: Found) -> list[dict[str, str]]:
    """One listing for each folder, and one for each file outside them all."""
    prefixes = {"" if folder.path == folder.root else f"{folder.source.rstrip('/')}/" for folder in found.folders}
    if "" in prefixes:
        return [{}]
    outside = {file.source for file in found.files if not file.source.startswith(tuple(prefixes))}
    return [*({"source_prefix": prefix} for prefix in prefixes), *({"source": source} for source in outside)]


async def _delete(api: Api, observations: Iterable[Observation], outcome: Outcome) -> None:
    for old in observations:
        try:
            await api.delete(f"/api/observations/{old['id']}")
        except PtolemyError as error:
            if error.status != 404:  # another run got there first
                raise
        outcome.deleted += 1
