"""The client's side of a sync, for the CLI, the stdio server and Workers: hash, ask, parse what is missing, send."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any, Protocol

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

from ptolemy.code.languages import language_of
from ptolemy.code.parsed import ParsedFile
from ptolemy.code.parses import check_size
from ptolemy.code.reading import Problem, Source, hash_all, parse_all, parser_fault
from ptolemy.code.requests import MAX_UPLOAD, check_count
from ptolemy.code.versions import parser_version
from ptolemy.errors import Conflict, PtolemyError

SYNC, FILES = "/api/code/sync", "/api/code/files"
_BATCH_BYTES = 2**20
_ROUNDS = 5
Progress = Callable[[int, int], object]


class Api(Protocol):
    async def post_json(self, path: str, body: bytes) -> Any: ...


@dataclass(frozen=True)
class Outcome:
    project: str
    repository: str
    classification: str
    files: int
    lines: int
    symbols: int
    relations: int
    added: int
    changed: int
    unchanged: int
    deleted: int
    namesakes: list[str]
    """If the repository is new, those that it may be under an earlier name."""
    problems: list[Problem]
    """Files that were left out, or that could not be read or parsed and keep what the index had."""
    warnings: list[Problem]
    """Files that were parsed this time and have a syntax error. The rest of each is indexed."""


async def sync_tree(
    api: Api,
    project: str,
    repository: str,
    files: Mapping[str, Source],
    *,
    within: Sequence[str] = ("",),
    classification: str | None = None,
    progress: Progress | None = None,
) -> Outcome:
    """Make the index of a repository match `files`, which are all that it has in the places `within`.

    The keys are paths from the repository's root. Files in no known language are passed over.
    """
    sources = {path: source for path, source in files.items() if language_of(path)}
    check_count(len(sources))
    hashes, problems = await asyncio.to_thread(hash_all, sources)
    asked = {"project": project, "repository": repository, "classification": classification, "parser": parser_version()}
    sender = _Sender(api, asked, hashes, problems, progress)
    for _ in range(_ROUNDS):  # more than two only if another sync replaces files that this one counted on
        reply = await api.post_json(SYNC, to_json(asked | {"files": hashes, "within": list(within)}))
        if not (missing := reply["missing"]):
            counts = {name: reply[name] for name in Outcome.__annotations__ if name in reply}
            return Outcome(project, repository, **counts, problems=sorted(problems), warnings=sorted(sender.warnings))
        await sender.send({path: sources[path] for path in missing})
    raise Conflict(f"other syncs keep changing {repository}; try again when they have finished")


class _Sender:
    """Parses and uploads, and corrects the manifest where a file turns out otherwise than it was hashed."""

    def __init__(
        self,
        api: Api,
        asked: Mapping[str, object],
        hashes: dict[str, str | None],
        problems: list[Problem],
        progress: Progress | None,
    ) -> None:
        self.warnings: set[Problem] = set()
        self._api = api
        self._opening = to_json(asked)[:-1] + b',"files":['
        self._hashes = hashes
        self._problems = problems
        self._progress = progress or (lambda done, total: None)

    async def send(self, sources: Mapping[str, Source]) -> None:
        batch: dict[str, bytes] = {}
        size = total = done = 0
        self._progress(0, len(sources))
        async with aclosing(parse_all(sources)) as results:
            async for result in results:
                if result.problem:
                    (self.warnings.add if result.json else self._problems.append)(result.problem)
                if result.json or result.unreadable:
                    self._hashes[result.path] = result.hash
                else:
                    del self._hashes[result.path]
                if result.json:
                    batch[result.path] = result.json
                    size += len(result.json)
                    check_size(total := total + len(result.json))  # before the rest is parsed in vain
                if size >= _BATCH_BYTES or len(batch) == MAX_UPLOAD:
                    await self._upload(batch)
                    batch, size = {}, 0
                self._progress(done := done + 1, len(sources))
        if batch:
            await self._upload(batch)

    async def _upload(self, batch: Mapping[str, bytes]) -> None:
        try:
            await self._api.post_json(FILES, self._opening + b",".join(batch.values()) + b"]}")
        except PtolemyError as error:
            if error.status != 400 or len(sound := self._without_malformed(batch)) == len(batch):
                raise
            await self._upload(sound)

    def _without_malformed(self, batch: Mapping[str, bytes]) -> dict[str, bytes]:
        """The server's own check, which costs too much to make of every file twice."""
        check, sound = TypeAdapter(ParsedFile), {}
        for path, text in batch.items():
            try:
                check.validate_json(text)
                sound[path] = text
            except ValidationError as error:
                self._hashes[path] = None
                self._problems.append(parser_fault(path, error))
        return sound
