"""The code index. Its results are lines of text, a third of the size of their JSON."""

import asyncio
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from ptolemy.access import Classification
from ptolemy.code import render
from ptolemy.code.direct import Direct
from ptolemy.code.languages import language_of
from ptolemy.code.requests import Listing, MapQuery, Place, Reach, SymbolQuery, relative
from ptolemy.code.sync import Api, Outcome, sync_tree
from ptolemy.documents.finding import find
from ptolemy.documents.skipping import reason_to_skip
from ptolemy.errors import Invalid, TooLarge
from ptolemy.mcp.results import DATA, MOST_CHARACTERS, present
from ptolemy.mcp.tool import Call, Reply, tool
from ptolemy.text import Name, Text

_MOST_FILES = 500
_MOST_BYTES = 2 * 2**20
"""Of the contents in one call. So little is parsed in a thread, and starts no process in a server."""
_MOST_NAMED = 20


class Ingesting(BaseModel):
    model_config = ConfigDict(extra="forbid")

    project: Name
    path: Text | None = Field(None, min_length=1, description="An absolute folder or file. Honours .gitignore.")
    files: dict[Annotated[str, AfterValidator(relative)], Text] | None = Field(
        None, max_length=_MOST_FILES, description="Each file's content, by its path from the repository's root."
    )
    within: list[Place] = Field(
        [], max_length=_MOST_FILES, description="Indexed files at these paths are removed, unless `files` has them."
    )
    repository: Name | None = Field(None, description="owner/name, as in its git URL.")
    classification: Classification | None = None


class Map(MapQuery):
    budget: int = Field(8_000, ge=200, le=MOST_CHARACTERS - 1000, description="In characters.")


def ingest_schema(beside_client: bool) -> dict[str, Any]:
    """A client is shown only the way that suits where the server runs."""
    hidden, required = (("files", "within"), ["path"]) if beside_client else (("path",), ["repository", "files"])
    shown = {name: field for name, field in cortex_ingest_code.schema["properties"].items() if name not in hidden}
    return {"type": "object", "properties": shown, "required": required}


async def ingest(api: Api, asked: Ingesting, *, beside_client: bool) -> Reply:
    async def sync(repository: str, files: Mapping[str, Path | bytes], within: Sequence[str]) -> Outcome:
        return await sync_tree(
            api, asked.project, repository, files, within=within, classification=asked.classification
        )

    if asked.path is not None and not beside_client:
        raise Invalid("this server reads no path; send `files` and `repository`, or run `ptolemy ingest` on the folder")
    if asked.path is not None and asked.files is None and not asked.within:
        path = Path(os.path.expanduser(asked.path))  # noqa: ASYNC240, PTH111 - pathlib's raises for an unknown ~user
        found = await asyncio.to_thread(find, [path], repository=asked.repository)
        if found.problems and not any(tree.code for tree in found.trees):
            raise Invalid(f"{found.problems[0].path}: {found.problems[0].cause}")
        outcomes = [await sync(tree.name, tree.code, tree.within) for tree in found.trees]
        skipped = {str(reason): len(paths) for reason, paths in found.skipped.items()}
        return _report(outcomes, [(each.path, each.cause) for each in found.problems], skipped)
    if asked.path is not None or asked.files is None or asked.repository is None:
        raise Invalid(
            "give `path` alone, or `files` and `repository`" if beside_client else "give `files` and `repository`"
        )
    unfit = {path: reason_to_skip(path) or (None if language_of(path) else "unsupported") for path in asked.files}
    sources = {path: content.encode() for path, content in asked.files.items() if not unfit[path]}
    if sum(map(len, sources.values())) > _MOST_BYTES:
        raise TooLarge(f"`files` holds more than the limit of {_MOST_BYTES >> 20} MiB; send them in several calls")
    outcome = await sync(asked.repository, sources, [*asked.within, *sources])
    return _report([outcome], [(path, f"skipped as {reason}") for path, reason in unfit.items() if reason], {})


def _report(outcomes: list[Outcome], problems: list[tuple[str, str]], skipped: dict[str, int]) -> Reply:
    problems += [(each.path, each.cause) for outcome in outcomes for each in (*outcome.problems, *outcome.warnings)]
    advice = "the project also has {}; if that is this repository's earlier name, `ptolemy code forget` removes it"
    problems += [(each.repository, advice.format(other)) for each in outcomes for other in each.namesakes]
    counts = [{key: value for key, value in vars(each).items() if not isinstance(value, list)} for each in outcomes]
    return {"repositories": counts} | present(
        skipped=skipped,
        problems=[{"path": path, "cause": cause} for path, cause in problems[:_MOST_NAMED]],
        truncated=f"{len(problems) - _MOST_NAMED} more problems." if len(problems) > _MOST_NAMED else None,
    )


def _shown(lines: Iterable[str]) -> str:
    return "\n".join([DATA, *lines])


@tool("adds")
async def cortex_ingest_code(call: Call, asked: Ingesting) -> Reply:
    """Index source code (Python, Go, TypeScript, JavaScript, Rust, Java) for the other code tools. Call it again after
    edits: only changed files are parsed. File bodies are not stored."""
    return await ingest(Direct(call.domain.code, call.principal), asked, beside_client=call.beside_client)


@tool("reads")
async def cortex_get_blast_radius(call: Call, asked: Reach) -> Reply:
    """What may break if a symbol or file changes: all that calls, inherits or imports it, nearest first."""
    return _shown(render.blast_radius((await call.domain.code.blast_radius(call.principal, asked)).model_dump()))


@tool("reads")
async def cortex_code_tests(call: Call, asked: Reach) -> Reply:
    """The tests that reach a symbol or file, to run after changing it."""
    return _shown(render.tests((await call.domain.code.tests(call.principal, asked)).model_dump()))


@tool("reads")
async def cortex_get_code_symbols(call: Call, asked: SymbolQuery) -> Reply:
    """Find definitions, with their paths, lines, signatures and doc summaries."""
    return _shown(render.symbols((await call.domain.code.symbols(call.principal, asked)).model_dump()))


@tool("reads")
async def cortex_detect_cycles(call: Call, asked: Listing) -> Reply:
    """Files that import each other in a circle."""
    return _shown(render.cycles((await call.domain.code.cycles(call.principal, asked)).model_dump()))


@tool("reads")
async def cortex_analyze_architecture(call: Call, asked: Listing) -> Reply:
    """Packages and their dependencies, the most used files, entry points and cycles."""
    return _shown(render.architecture((await call.domain.code.architecture(call.principal, asked)).model_dump()))


@tool("reads")
async def cortex_code_map(call: Call, asked: Map) -> Reply:
    """An outline of the most important files and symbols, to find your way in unfamiliar code."""
    return _shown(render.code_map((await call.domain.code.map(call.principal, asked)).model_dump()))
