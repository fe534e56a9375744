"""`ptolemy ingest`: import documents and source code, and keep memory in step with them."""

from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import Annotated, Literal

import typer

from ptolemy.cli.options import Data, Json, Project, Url
from ptolemy.cli.output import ExitCode, show, warn
from ptolemy.cli.progress import progress

_MOST_FOR_A_FILE = 20


def ingest(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files, and folders to search.")],
    project: Project = None,
    only: Annotated[Literal["code", "documents"] | None, typer.Option(help="Leave the other kind alone.")] = None,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="PATTERN", help="Leave out what this .gitignore pattern matches.")
    ] = None,
    no_ignore: Annotated[bool, typer.Option("--no-ignore", help="Also import what git ignores.")] = False,
    classification: Annotated[
        Literal["public", "internal", "confidential", "restricted"] | None,
        typer.Option(help="Who may see it. [default: as before, or internal]"),
    ] = None,
    repository: Annotated[
        str | None, typer.Option(metavar="NAME", help="The repository's name. [default: from its git remote]")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would change, and change nothing.")] = False,
    data: Data = None,
    url: Url = None,
    as_json: Json = False,
) -> None:
    """Import documents and source code.

    Each heading's section of a Markdown, HTML or text file becomes one observation, as does each line of a JSON Lines
    file. Source files go to the code index. Run it again after an edit: it saves what changed, and deletes what has
    gone. Secrets, binaries and what git ignores are left out.

    \b
      ptolemy ingest . --project shop
      ptolemy ingest docs --exclude 'drafts/' --dry-run
    """
    from ptolemy.cli.client import call
    from ptolemy.documents import ingest as importing
    from ptolemy.documents.finding import find
    from ptolemy.documents.report import lines

    options = importing.Options(only, classification, dry_run)
    found = find(paths, exclude=exclude or (), ignore=not no_ignore, repository=repository)
    with progress("Importing") as bar:
        report = call(lambda api: importing.ingest(api, api.project(project), found, options, bar), data, url)
    for path, problems in groupby([*report.warnings, *report.problems], lambda problem: problem.path):
        causes = [problem.cause for problem in problems]
        for cause in causes[:_MOST_FOR_A_FILE]:
            warn(f"{path}: {cause}")
        if causes[_MOST_FOR_A_FILE:]:
            warn(f"{path}: {len(causes) - _MOST_FOR_A_FILE:,} more problems; --json lists them all")
    show(asdict(report), as_json, lines)
    if report.problems:
        raise typer.Exit(ExitCode.FAILED)
