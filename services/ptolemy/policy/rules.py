"""Rules, and what they say of an intent. The strictest match wins, so their order never matters."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Annotated, Literal, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator
from pydantic.alias_generators import to_camel

from ptolemy.policy.intent import Intent
from ptolemy.text import storable

Effect = Literal["allow", "ask", "deny"]
Globs = Annotated[tuple[str, ...], Field(min_length=1), BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]

_FLAG = re.compile(r"-(?![0-9.])[^=\s]*")


class Conditions(BaseModel):
    """All that are given must hold. One that is given no value is an error, never a match for everything."""

    model_config = ConfigDict(alias_generator=to_camel, extra="forbid", frozen=True)

    program: Globs = ()
    argv: Annotated[tuple[str, ...], Field(min_length=1)] = ()
    details: dict[str, Globs] = Field({}, min_length=1)
    all_targets: Globs = ()
    any_target: Globs = ()
    any_argument: Globs = ()
    any_flag: Globs = ()
    any_flag_except: Globs = ()
    contains: re.Pattern[str] = re.compile("")

    @field_validator("any_flag", "any_flag_except")
    @classmethod
    def _are_flags(cls, globs: tuple[str, ...]) -> tuple[str, ...]:
        if not all(map(_FLAG.fullmatch, globs)):
            raise ValueError("each flag must begin with - and be given without its value")
        return globs

    def match(self, intent: Intent) -> str | None:
        """The part of the intent that the last condition found; None when one of them does not hold."""
        found = intent.program
        for part in self._findings(intent):
            if part is None:
                return None
            found = part or found
        return found

    def _findings(self, intent: Intent) -> Iterator[str | None]:
        if self.program:
            yield _first([intent.program], self.program)
        if self.argv:
            same = len(self.argv) == len(intent.argv) and all(map(fnmatchcase, intent.argv, self.argv))
            yield "" if same else None
        for key, globs in self.details.items():
            yield _first([value], globs) if isinstance(value := intent.details.get(key), str) else None
        if self.all_targets:
            yield "" if intent.targets and all(_fits(each, self.all_targets) for each in intent.targets) else None
        if self.any_target:
            yield _first(intent.targets, self.any_target)
        if self.any_argument:
            yield _first(intent.argv, self.any_argument)
        if self.any_flag:
            yield _first(_flags(intent.argv), _flags(self.any_flag))
        if self.any_flag_except:
            known = _flags(self.any_flag_except)
            yield next((flag for flag in _flags(intent.argv) if not _fits(flag, known)), None)
        if self.contains.pattern:
            yield next((found[0] for found in map(self.contains.search, intent.texts()) if found), None)


class Rule(Conditions):
    name: str = Field(min_length=1)
    effect: Effect
    kind: Globs
    reason: str = ""
    """`{}` stands for what matched."""
    unless: Conditions | None = None

    @field_validator("unless")
    @classmethod
    def _has_a_condition(cls, unless: Conditions | None) -> Conditions:
        if unless is None or unless == Conditions():
            raise ValueError("needs a condition")
        return unless

    def match(self, intent: Intent) -> str | None:
        if not _fits(intent.kind, self.kind) or (self.unless and self.unless.match(intent) is not None):
            return None
        return super().match(intent)


@dataclass(frozen=True, slots=True)
class Ruling:
    effect: Effect
    rule: str | None
    reason: str


def rule_on(intent: Intent, rules: Iterable[Rule]) -> Ruling:
    matches = [(rule, found) for rule in rules if (found := rule.match(intent)) is not None]
    if not matches:
        return Ruling("ask", None, f"no rule allows {intent.kind} {_quoted(intent.program)}".strip())
    rule, found = max(matches, key=lambda match: get_args(Effect).index(match[0].effect))
    reason = rule.reason.replace("{}", _quoted(found)) or f'the rule "{rule.name}" says {rule.effect}'
    return Ruling(rule.effect, rule.name, reason)


def _flags(argv: Iterable[str]) -> list[str]:
    """Without a joined value, and with underscores as hyphens, which is how llama-server reads them."""
    return [found[0].replace("_", "-") for found in map(_FLAG.match, argv) if found]


def _fits(text: str, globs: Iterable[str]) -> bool:
    return any(fnmatchcase(text, glob) for glob in globs)


def _first(texts: Iterable[str], globs: Iterable[str]) -> str | None:
    return next((text for text in texts if _fits(text, globs)), None)


def _quoted(text: str) -> str:
    return str(storable(text[:160]))
