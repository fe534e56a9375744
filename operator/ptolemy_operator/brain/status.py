"""A Brain's state as `kubectl get`, `kubectl wait` and kstatus read it."""

from datetime import datetime

from ptolemy.brain.state import SUSPENDED, BrainState
from ptolemy.resources.brain import BrainStatus, Phase
from ptolemy.resources.schema import Condition

TROUBLE = (Phase.FAILED, Phase.DENIED)


def status(state: BrainState, generation: int, before: BrainStatus, now: datetime) -> BrainStatus:
    proven = state.last_used_at is not None and state.phase not in TROUBLE and state.reason != SUSPENDED
    facts = {
        "Ready": state.phase is Phase.READY,
        "Available": proven or state.endpoint is not None,
        "Hibernated": state.phase is Phase.HIBERNATED,
        "Stalled": state.phase in TROUBLE,
    }
    since = {(old.type, old.status == "True"): old.last_transition_time for old in before.conditions}
    conditions = [
        Condition(
            type=name,
            status="True" if holds else "False",
            reason=state.reason,
            message=state.explanation,
            observed_generation=generation,
            last_transition_time=since.get((name, holds), now.replace(microsecond=0)),
        )
        for name, holds in facts.items()
    ]
    return BrainStatus(
        phase=state.phase,
        reason=state.reason,
        message=state.explanation,
        observed_generation=generation,
        conditions=conditions,
    )
