"""How a run that did not pass is put into words, and what follows from it."""

from collections.abc import Sequence

from ptolemy.resources.worker import Worker
from ptolemy_operator.worker.intents import StageName
from ptolemy_operator.worker.phases import Change, failed, setback
from ptolemy_operator.worker.ports import Exit

TITLES = {"task": "The task", "stage1": "Stage 1", "stage2": "Stage 2"}


def timed_out(worker: Worker, step: str, result: Exit) -> Change:
    limit = getattr(worker.spec.timeouts, step)
    return failed("TimedOut", f"{TITLES[step]} was stopped after {limit} (timeouts.{step}).", log=result.tail)


def red(worker: Worker, stage: StageName, result: Exit) -> Change:
    if result.code is None:
        return timed_out(worker, stage, result)
    message = f"{TITLES[stage]} exited with {result.code} on this change together with {worker.spec.repository.base}."
    return setback(worker, f"{stage.title()}Failed", message, result.tail)


def base_red(worker: Worker, stage: StageName, base: str, result: Exit) -> Change:
    """No attempt is spent on it. A Worker whose change mends the base never gets here."""
    where = f"{worker.spec.repository.base} at {base[:12]}"
    return failed("BaseRed", f"{TITLES[stage]} fails with this change, and on {where} without it.", log=result.tail)


def conflict(worker: Worker, paths: Sequence[str]) -> Change:
    shown = ", ".join(paths[:5]) + (f" and {len(paths) - 5} more" if len(paths) > 5 else "")
    message = f"It conflicts with {worker.spec.repository.base} in {shown}."
    return setback(worker, "Conflict", message, conflict_log(paths))


def conflict_log(paths: Sequence[str]) -> str:
    return "".join(f"CONFLICT: {path}\n" for path in paths)


def no_change(worker: Worker) -> Change:
    return failed("NoChange", f"There is nothing to merge: it changes no file of {worker.spec.repository.base}.")


def work_lost(worker: Worker) -> Change:
    return failed("BranchNotFound", f"Its branch {worker.status.branch} was deleted or rewritten by someone else.")
