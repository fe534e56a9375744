"""A finished Worker as an observation.

An answer quotes the sentence that best fits the question, with its neighbours under the same heading. So the first
sentence stands alone, and holds the name and the whole cause.
"""

import re
import shlex
from collections.abc import Iterator

from ptolemy.access import Principal, Role
from ptolemy.memory.observation import Draft
from ptolemy.resources.worker import Phase, Worker
from ptolemy.workers.masking import Mask
from ptolemy.workers.report import Report

LOG_LINES = 12
LINE_CHARS = 240
TASK_CHARS = 600

_ENDINGS = {
    Phase.MERGED: "was merged",
    Phase.FAILED: "failed",
    Phase.CANCELLED: "was cancelled",
    Phase.STAGE1_PASSED: "passed Stage 1",
}
_OPENER = re.compile(r"(?:^|(?<=; ))(?:The|That|There|It|Its|Attempt|Someone)\b")
_COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
# The most telling first. A runner's last line is usually only a count.
_CAUSES = (
    re.compile(r"^FAILED \S+ - |\b[A-Z]\w*(Error|Exception): |\bpanic(ked|:)|^CONFLICT"),
    re.compile(r"^(--- )?FAIL(ED)?\b:? [^(]|^not ok|(?i:\b(error|fatal)(\[\w+\])?:)"),
    re.compile(r"(?i)error|fail|assert|expected|refused|denied|not found|timed out"),
    re.compile(r"\w"),
)


def acting_in(namespace: str, project: str | None) -> Principal:
    """What a namespace's Workers are to memory, quotas and the audit trail."""
    name = f"workers/{namespace}"
    return Principal(name, name, Role.member, frozenset([project] if project else []), auth_method="worker")


def outcome_of(worker: Worker, report: Report, mask: Mask | None) -> Draft:
    """Without a mask it leaves out the log and the task's text."""
    assert report.project
    lines = _last_lines(mask.tail(worker.status.log or "")) if mask and report.phase == Phase.FAILED else []
    parts = [_verdict(report, lines), "## Details", " ".join(_circumstances(worker, report, mask))]
    if lines:
        parts.append("\n".join(["Its log ended with:", "```", *lines[-LOG_LINES:], "```"]))
    return Draft(
        project=report.project,
        title=f"Worker {report.name} {_ENDINGS[report.phase]}",
        content="\n\n".join(parts),
        type="learning" if report.phase == Phase.FAILED else "tool_use",
        topic_key=f"worker/{report.uid}",
        source=f"worker:{report.namespace}/{report.name}",
        tags=["worker", report.phase.lower()],
        created_at=report.finished_at,
    )


def _verdict(report: Report, lines: list[str]) -> str:
    said = f"The change by Worker {report.name} {_ENDINGS[report.phase]}"
    if report.phase == Phase.MERGED:
        return f"{said} into {report.base}" + (f" as the commit {c[:12]}." if (c := report.merge_commit) else ".")
    if report.phase != Phase.FAILED:
        return f"{said}."
    cause = next((line for pattern in _CAUSES for line in reversed(lines) if pattern.search(line)), None)
    because = _OPENER.sub(lambda word: word[0].lower(), _clause(report.message or report.reason or "of a fault"))
    return f"{said} because {because}" + (f"; the log says: {_clause(cause)}." if cause else ".")


def _circumstances(worker: Worker, report: Report, mask: Mask | None) -> Iterator[str]:
    task = worker.spec.task
    if mask and task.prompt:
        yield f"The task of {report.name} was: {_clause(mask(task.prompt.text))}."
    elif mask and task.command:
        yield f"The task of {report.name} was the command {_clause(mask(shlex.join(task.command)))}."
    where = f"the branch {report.branch} of " if report.branch else ""
    yield f"It worked on {where}{report.repository}, with the base {report.base}."
    if report.reason:
        yield f"Its status gave the code {report.reason}."


def _last_lines(text: str) -> list[str]:
    lines = _COLOURS.sub("", text).replace("```", "'''").splitlines()
    return [line.strip()[:LINE_CHARS] for line in lines if line.strip()]


def _clause(text: str) -> str:
    """The text as a part of one sentence."""
    return re.sub(r"[.!?] ", "; ", " ".join(text.split())[:TASK_CHARS]).rstrip(".")
