"""`ptolemy ingest`: import documents, and keep memory in step with them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from ptolemy.cli.options import Data, Json, Project, Url
from ptolemy.cli.output import ExitCode, show, warn

T = TypeVar("T")


def ingest(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files, and folders to search.")],
    project: Project = None,
    data: Data = None,
    url: Url = None,
    as_json: Json = False,
) -> None:
    """Import Markdown and plain text files.

    Each heading's section becomes one observation. Run it again after an edit: it saves what changed, and deletes
    the sections and files that have gone.
    """
    from ptolemy.cli.client import call
    from ptolemy.documents.files import find
    from ptolemy.documents.sync import sync

    found = find(paths)
    outcome = call(lambda api: sync(api, api.project(project), found, _with_progress), data, url)
    for problem in outcome.problems:
        warn(f"{problem.path}: {problem.cause}")
    show(asdict(outcome), as_json, _summary)
    if outcome.problems:
        raise typer.Exit(ExitCode.FAILED)


def _with_progress(files: Sequence[T]) -> Iterable[T]:
    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    return track(files, "Importing", console=console, transient=True) if console.is_terminal else files


def _summary(outcome: Any) -> Iterator[str]:
    changes = ", ".join(f"{outcome[change]:,} {change}" for change in ("added", "revised", "unchanged", "deleted"))
    yield f"Imported {_files(outcome['files'])} into {outcome['project']}. Sections: {changes}."
    if outcome["skipped"]:
        yield f"Skipped {_files(outcome['skipped'])}: links, or neither Markdown nor plain text."


def _files(count: int) -> str:
    return "1 file" if count == 1 else f"{count:,} files"
