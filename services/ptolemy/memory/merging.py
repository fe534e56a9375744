"""Decides, without a database, whether each observation of a save is new, a repeat or a revision."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from ptolemy.memory.observation import Observation

_SAID = ("content", "title", "type", "session_id", "author", "subject_id", "tags", "source", "confidence", "importance")
_MOST_TAGS = 64


class Saved(NamedTuple):
    observation: Observation
    outcome: Literal["created", "revised", "repeated"]


@dataclass
class Plan:
    saved: list[Saved] = field(default_factory=list)
    """One for each incoming observation, in order."""
    final: dict[str, Observation] = field(default_factory=dict)
    """The rows to write, by id."""
    history: list[Observation] = field(default_factory=list)
    to_index: set[str] = field(default_factory=set)


def identity(observation: Observation) -> tuple[object, ...]:
    return observation.audience, observation.topic_key or observation.fingerprint


def plan(incoming: list[Observation], stored: list[Observation]) -> Plan:
    current = {identity(observation): observation for observation in stored}
    result = Plan()
    for new in incoming:
        key = identity(new)
        old = current.get(key)
        saved = _merge(old, new) if old else Saved(new, "created")
        kept = current[key] = result.final[saved.observation.id] = saved.observation
        result.saved.append(saved)
        if old and saved.outcome == "revised":
            result.history.append(old)
        if not old or saved.outcome == "revised" or kept.tags != old.tags:
            result.to_index.add(kept.id)
    return result


def _merge(old: Observation, new: Observation) -> Saved:
    now = new.updated_at
    if new.topic_key:
        said = {name: getattr(new, name) for name in _SAID}
        if new.time_given:
            said |= {"created_at": new.created_at, "time_given": True}
        if any(getattr(old, name) != value for name, value in said.items()):
            turn = old.turn if old.session_id == new.session_id else None
            return Saved(revised(old, said | {"turn": turn, "updated_at": now}), "revised")
    tags = list(dict.fromkeys([*old.tags, *new.tags]))[:_MOST_TAGS]
    again = {"tags": tags, "reinforcements": old.reinforcements + 1, "reinforced_at": now}
    return Saved(old.model_copy(update=again), "repeated")


def revised(old: Observation, changes: dict[str, Any]) -> Observation:
    return old.model_copy(update=changes | {"revision": old.revision + 1})
