"""Asks a Brain for one action. Each question is admitted by itself, so the Brain may sleep while a command runs."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing

from pydantic import ValidationError

from ptolemy.admission.tickets import Admission
from ptolemy.errors import OverQuota, Upstream
from ptolemy.llm.model import ModelFailed
from ptolemy.llm.models import Models
from ptolemy.resources.worker import Worker
from ptolemy.workers.outcome import acting_in
from ptolemy_operator.worker.agent.actions import ACTION, Action, schema
from ptolemy_operator.worker.agent.history import History
from ptolemy_operator.worker.ports import Fault, Output

PAUSES = (1.0, 5.0, 20.0)
"""Seconds before each new try of a Brain that has failed."""
_FINAL = {"no_brain": "BrainNotFound", "context_too_small": "ContextTooSmall"}


class Thinker:
    def __init__(self, admission: Admission, models: Callable[[str], Models]) -> None:
        self._admission, self._models = admission, models

    async def next(self, worker: Worker, brain: str, history: History, left: int, output: Output) -> Action | None:
        """None when the reply was cut short or was no action."""
        pauses = iter(PAUSES)
        while True:
            try:
                return await self._ask(worker, brain, history, left)
            except OverQuota as error:
                await output("Waiting for the namespace's quota.\n")
                await asyncio.sleep(error.retry_after or 1)
            except Upstream as error:
                if error.code in _FINAL:
                    raise Fault(_FINAL[error.code], error.message) from None
                if (pause := next(pauses, None)) is None:
                    raise Fault("BrainUnavailable", error.message) from None
                await output(f"Trying again: {error.message}\n")
                await asyncio.sleep(pause)

    async def _ask(self, worker: Worker, brain: str, history: History, left: int) -> Action | None:
        project, reply = worker.spec.project, ""
        async with (
            self._admission.admit(acting_in(worker.namespace, project), "worker.step", project) as ticket,
            self._models(brain).lend(ticket) as model,
        ):
            prompt = await history.prompt(model, schema(without=() if project else ["recall"]), left)
            try:
                async with aclosing(model.stream(prompt)) as pieces:
                    async for piece in pieces:
                        reply += piece
                return ACTION.validate_json(reply)
            except (ModelFailed, ValidationError) as error:
                if isinstance(error, ModelFailed) and error.code != "brain_reply_cut":
                    raise
                ticket.code = "no_action"
                return None
