"""`ptolemy export` and `ptolemy import`: move or back up all that is stored."""

from collections.abc import Callable, Iterator
from contextlib import aclosing, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ptolemy.cli.options import Data, Json, Only, Url
from ptolemy.cli.output import ExitCode, show, warn
from ptolemy.cli.progress import progress
from ptolemy.errors import Invalid

if TYPE_CHECKING:
    from ptolemy.cli.client import Client
    from ptolemy.transfer.lines import End

_SHOWN_KINDS = ("project", "session", "observation", "revision", "edge")
_SHOWN_CONFLICTS = 20


def export(
    file: Annotated[Path, typer.Argument(metavar="FILE", dir_okay=False, help="Where to write, such as memory.jsonl.")],
    project: Only = None,
    force: Annotated[bool, typer.Option("--force", help="Replace FILE if it exists.")] = False,
    data: Data = None,
    url: Url = None,
    as_json: Json = False,
) -> None:
    """Write all that is stored to a file, as one snapshot.

    The file holds everyone's personal and restricted notes, and only you can read it.
    """
    from ptolemy.cli.client import call
    from ptolemy.transfer.files import replacing, save

    if str(file) == "-" or (file.exists() and not file.is_file()):
        raise Invalid("an export goes to a regular file, so that it is whole or absent; name one")
    if file.exists() and not force:
        raise Invalid(f"{file} exists; name another file, or add --force to replace it")
    for folder in (file.parent, data):  # a mistyped data folder would be made, and give an empty backup
        if folder and not folder.expanduser().is_dir():
            raise Invalid(f"there is no folder {folder}")

    async def download(api: "Client") -> "End":
        async with aclosing(api.download("/api/export", project=project)) as chunks:
            return await save(chunks, partial, advance)

    with replacing(file.resolve()) as partial, _counting("Exporting", None) as advance:
        end = call(download, data, url)
    show({"file": str(file), "counts": end.counts, "sha256": end.sha256}, as_json, _exported)


def import_(
    file: Annotated[Path, typer.Argument(metavar="FILE", exists=True, dir_okay=False, help="What `export` wrote.")],
    project: Only = None,
    data: Data = None,
    url: Url = None,
    as_json: Json = False,
) -> None:
    """Add what an export holds and is missing here.

    The whole file is checked first. Nothing that is stored is changed, so it is safe to run again, and after an
    interruption it goes on where it stopped. For documents, see `ingest`.
    """
    from ptolemy.cli.client import call
    from ptolemy.transfer.files import send
    from ptolemy.transfer.reading import Reader

    if not file.is_file():
        raise Invalid(f"{file} is not a regular file; an import reads it twice, so save it to one first")
    with file.open("rb") as stream:
        reader = Reader(stream, str(file))
        with progress("Checking"):
            sizes = reader.check().sizes
        if project is not None and project not in sizes:
            raise Invalid(f"{file} has no project {project}; it has: {', '.join(sorted(sizes)[:20]) or 'none'}")
        with _counting("Importing", sizes.total() if project is None else sizes[project]) as advance:
            outcome = call(lambda api: send(api, reader, project, advance), data, url)
    conflicts = outcome.conflicts
    for each in conflicts[:_SHOWN_CONFLICTS]:
        warn(f"{file}, line {each.line}: left out {each.record}: {each.cause}")
    if len(conflicts) > _SHOWN_CONFLICTS:
        warn(f"and {len(conflicts) - _SHOWN_CONFLICTS:,} more; --json lists them all")
    result = {"added": outcome.added, "unchanged": outcome.unchanged, "conflicts": list(map(asdict, conflicts))}
    show(result, as_json, _imported)
    if conflicts:
        raise typer.Exit(ExitCode.FAILED)


@contextmanager
def _counting(doing: str, total: int | None) -> Iterator[Callable[[int], None]]:
    done = 0

    def advance(records: int) -> None:
        nonlocal done
        done += records
        bar(doing, done, total)

    with progress(doing) as bar:
        yield advance


def _exported(result: Any) -> Iterator[str]:
    yield f"Exported {_listed(result['counts'])} to {result['file']}."


def _imported(result: Any) -> Iterator[str]:
    yield f"Added {_listed(result['added'])}."
    if result["unchanged"]:
        yield f"Already here: {_listed(result['unchanged'])}."
    if result["conflicts"]:
        yield f"Left out {_counted(len(result['conflicts']), 'record')} in conflict with what is here, which was kept."


def _listed(counts: dict[str, int]) -> str:
    parts = [_counted(counts[kind], kind) for kind in _SHOWN_KINDS if kind in counts]
    if rest := sum(count for kind, count in counts.items() if kind not in _SHOWN_KINDS):
        parts.append(_counted(rest, "other record"))
    return ", ".join(parts) or "nothing"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
