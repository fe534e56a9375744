"""The transition table, and every change of a Worker's status as a pure function."""

from datetime import datetime
from typing import Any

from ptolemy.resources.schema import Condition
from ptolemy.resources.worker import Failure, Phase, Worker, WorkerStatus

_ENDS = {Phase.FAILED, Phase.CANCELLED}
TRANSITIONS: dict[Phase, set[Phase]] = {
    Phase.PENDING: {Phase.PROVISIONING, *_ENDS},
    Phase.PROVISIONING: {Phase.RUNNING, *_ENDS},
    Phase.RUNNING: {Phase.STAGE1_PASSED, *_ENDS},
    Phase.STAGE1_PASSED: {Phase.INTEGRATING, Phase.RUNNING, *_ENDS},
    Phase.INTEGRATING: {Phase.MERGED, Phase.STAGE1_PASSED, Phase.RUNNING, *_ENDS},
    Phase.MERGED: set(),
    Phase.FAILED: set(),
    Phase.CANCELLED: set(),
}
AWAITING_APPROVAL = "AwaitingApproval"

Change = dict[str, Any]
"""The fields of a status that are to be replaced."""


def can_transition(before: Phase, after: Phase) -> bool:
    return after in TRANSITIONS[before]


def phase_of(worker: Worker) -> Phase:
    return worker.status.phase or Phase.PENDING


def finished(worker: Worker) -> bool:
    """Without a Stage 2, Stage1Passed is the end."""
    phase = phase_of(worker)
    return not TRANSITIONS[phase] or (phase is Phase.STAGE1_PASSED and worker.spec.stage2 is None)


def to(phase: Phase, reason: str, message: str, **more: Any) -> Change:
    return {"phase": phase, "reason": reason, "message": message, **more}


def failed(reason: str, message: str, **more: Any) -> Change:
    return to(Phase.FAILED, reason, message, merge_commit=None, **more)


def setback(worker: Worker, reason: str, message: str, log: str) -> Change:
    """Red tests or a conflict: back to the task with the log, if there is a task and it has an attempt left."""
    attempt = worker.status.attempt
    if worker.spec.task.branch:
        return failed(reason, message, log=log)
    if attempt >= worker.spec.max_attempts:
        return failed(reason, f"{message} That was attempt {attempt} of {worker.spec.max_attempts}.", log=log)
    again = {"attempt": attempt + 1, "task_done": False, "retries": 0, "resyncs": 0, "merge_commit": None}
    return to(Phase.RUNNING, "Retrying", message, last_failure=Failure(reason=reason, message=message), log=log) | again


def resync(worker: Worker, path: str) -> Change:
    message = f"{path} has changed on {worker.spec.repository.base}, so it must pass Stage 1 again."
    return to(Phase.RUNNING, "Resyncing", message, resyncs=worker.status.resyncs + 1, merge_commit=None)


def advance(worker: Worker, change: Change, now: datetime) -> WorkerStatus:
    """The next status, with its conditions. Raises `ValueError` for a step that the table lacks."""
    before = phase_of(worker)
    status = worker.status.model_copy(update={"phase": before, "observed_generation": worker.generation} | change)
    phase = status.phase or before
    if phase is not before and not can_transition(before, phase):
        raise ValueError(f"a Worker cannot go from {before} to {phase}")
    over = finished(worker.model_copy(update={"status": status}))
    facts = {
        "Ready": over and phase not in _ENDS,
        "Finished": over,
        "Stalled": phase in _ENDS,
        AWAITING_APPROVAL: status.reason == AWAITING_APPROVAL,
    }
    second = now.replace(microsecond=0)
    since = {(old.type, old.status == "True"): old.last_transition_time for old in worker.status.conditions}
    conditions = [
        Condition(
            type=name,
            status="True" if holds else "False",
            reason=status.reason or phase,
            message=status.message or "",
            observed_generation=worker.generation,
            last_transition_time=since.get((name, holds), second),
        )
        for name, holds in facts.items()
    ]
    derived = {
        "conditions": conditions,
        "finished_at": (status.finished_at or second) if over else None,
        "queue_position": status.queue_position if phase is Phase.STAGE1_PASSED else None,
    }
    return status.model_copy(update=derived)
