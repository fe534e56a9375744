"""`ptolemy reindex`. It opens the store itself, since no route may start one."""

import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ptolemy.cli.options import Data, Json
from ptolemy.cli.output import ExitCode, show, warn
from ptolemy.cli.progress import progress
from ptolemy.cli.servers import server_extra
from ptolemy.errors import Invalid, PtolemyError

if TYPE_CHECKING:
    from ptolemy.reindex.runs import Run
    from ptolemy.settings import Settings

_SHOWN = {"project", "model", "phase", "passages", "embedded", "freed"}
_LINE_EVERY = 10
Named = Annotated[
    str | None,
    typer.Option(
        "--project-id",
        "--project",
        "-p",
        metavar="NAME",
        help="The project. [default: PTOLEMY_DEFAULT_PROJECT or default]",
    ),
]


def reindex(
    project: Named = None,
    every: Annotated[bool, typer.Option("--all", help="Every project, one after another.")] = False,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Embed a project with the configured embedder.

    Run it after changing the embedder. Saves and searches go on meanwhile, and if it is stopped, the next run goes on
    from there. With PTOLEMY_DATABASE_URL and no --data, it works on PostgreSQL.
    """
    import uvloop

    from ptolemy.cli.logs import log_as_command
    from ptolemy.settings import load

    if every and project is not None:
        raise Invalid("give either --project-id or --all")
    settings = load(data=data)
    local = data is not None or settings.database.url is None
    if local and data is None and os.environ.get("PTOLEMY_URL"):
        raise Invalid("a reindex cannot go through PTOLEMY_URL; apply a MemoryReindex, or name a folder with --data")
    name = None if every else _project(settings.default_project if project is None else project)
    log_as_command()
    # A container's first process would ignore it. Leaving at any moment is safe.
    signal.signal(signal.SIGTERM, lambda number, _: os._exit(128 + number))
    with nullcontext() if local else server_extra():
        results = uvloop.run(_reindex(settings, name, local))
    show({"projects": results} if every else results[0], as_json, lambda _: _summary(results))
    if any("error" in result for result in results):
        raise typer.Exit(ExitCode.FAILED)


def _project(name: str) -> str:
    from pydantic import TypeAdapter, ValidationError

    from ptolemy.text import Name

    try:
        return TypeAdapter(Name).validate_python(name)
    except ValidationError:
        raise Invalid("a project's name has 1 to 256 characters") from None


async def _reindex(settings: "Settings", name: str | None, local: bool) -> list[dict[str, Any]]:
    """One project of many that fails does not stop the others, unless the store or the embedder is why."""
    from ptolemy.errors import Conflict
    from ptolemy.runtime.reindex import open_reindexer

    results = []
    async with open_reindexer(settings, local=local) as reindexer:
        for project in [name] if name else await reindexer.projects():
            try:
                with _progress() as report:
                    results.append((await reindexer.reindex(project, report)).model_dump(include=_SHOWN))
            except Conflict as error:
                if name:
                    raise
                results.append(_failure(project, error))
    return results


def _failure(project: str, error: PtolemyError) -> dict[str, Any]:
    warn(f"{project}: {error.message}")
    return {"project": project, "phase": "failed", "error": {"code": error.code, "message": error.message}}


@contextmanager
def _progress() -> Iterator[Callable[["Run"], None]]:
    """A bar in a terminal, and a line now and then in a log."""
    due = time.monotonic() + _LINE_EVERY

    def report(run: "Run") -> None:
        nonlocal due
        bar(run.message or run.phase.capitalize(), run.covered, run.passages)
        if not sys.stderr.isatty() and time.monotonic() >= due:
            due = time.monotonic() + _LINE_EVERY
            warn(f"{run.project}: {run.message or run.phase}, {run.covered:,} of {run.passages:,} passages")

    with progress("Counting") as bar:
        yield report


def _summary(results: list[dict[str, Any]]) -> Iterator[str]:
    if not results:
        yield "There are no projects."
    for each in results:
        if "error" not in each:
            counts = f"{each['passages']:,} in all, {each['embedded']:,} embedded, {each['freed']:,} old vectors freed"
            yield f"Reindexed {each['project']} with {each['model']}. Passages: {counts}."
