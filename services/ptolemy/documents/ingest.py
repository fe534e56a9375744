"""Sends what was found where it belongs: documents to memory, source files to the code index."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

from ptolemy.access import CLASSIFICATIONS
from ptolemy.documents.finding import Found, Problem, Tree
from ptolemy.documents.report import Report
from ptolemy.documents.stored import Api
from ptolemy.errors import Invalid, PtolemyError

Progress = Callable[[str, int, int], None]
"""Is told what is being done, and how many files of how many are done."""


@dataclass(frozen=True, slots=True)
class Options:
    only: Literal["code", "documents"] | None = None
    classification: str | None = None
    dry_run: bool = False

    def __post_init__(self) -> None:
        if self.classification not in (None, *CLASSIFICATIONS):
            raise Invalid(f"the classification must be one of {', '.join(CLASSIFICATIONS)}")


async def ingest(
    api: Api, project: str, found: Found, options: Options | None = None, progress: Progress = lambda *_: None
) -> Report:
    options = options or Options()
    skipped = {reason: list(paths) for reason, paths in found.skipped.items()}
    report = Report(project.strip(), options.dry_run, skipped=skipped, problems=list(found.problems))
    if options.only != "code":
        from ptolemy.documents.sync import Sync

        await Sync(api, report, options.classification).run(found.trees, partial(progress, "Importing documents"))
    if options.only != "documents":
        report.source_files = sum(len(tree.code) for tree in found.trees)
        for tree in () if options.dry_run else found.trees:
            if tree.code or await _may_have_lost_code(api, report.project, tree, options):
                await _index(api, tree, report, options.classification, progress)
    return report


async def _may_have_lost_code(api: Api, project: str, tree: Tree, options: Options) -> bool:
    """A folder of documents must not turn up as an empty repository."""
    if all(path in tree.documents for path in tree.within):
        return False
    if options.only == "code":
        return True
    try:
        reply = await api.get("/api/code/repositories", project=project, repository=tree.name)
    except PtolemyError as error:
        if error.status not in (400, 403, 404):
            raise
        return False
    return any(each["name"] == tree.name for each in reply["repositories"])


async def _index(api: Api, tree: Tree, report: Report, classification: str | None, progress: Progress) -> None:
    from ptolemy.code.sync import sync_tree

    tell = partial(progress, "Indexing code")
    try:
        outcome = await sync_tree(
            api, report.project, tree.name, tree.code, within=tree.within, classification=classification, progress=tell
        )
    except PtolemyError as error:
        if error.status not in (400, 413):
            raise
        report.problems.append(Problem(tree.name, error.message))
        return
    report.code.append(outcome)
    report.problems += [Problem(tree.source(problem.path), problem.cause) for problem in outcome.problems]
    report.warnings += [Problem(tree.source(warning.path), warning.cause) for warning in outcome.warnings]
    for other in outcome.namesakes:
        cause = (
            f"the project also has {other}; if that is this repository under an earlier name, remove it by running "
            f"this command again with --repository {shlex.quote(other)} --exclude '*'"
        )
        report.warnings.append(Problem(tree.name, cause))
