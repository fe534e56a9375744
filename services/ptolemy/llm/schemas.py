"""Which of a caller's JSON schemas may reach llama-server.

It makes a grammar of each, and crashes for all of its callers on a reference that leads only to references, or on a
pattern that is deeply nested or repeats nothing. A stray closing bracket sends it into an endless loop.
"""

import math
import re
from collections.abc import Iterator
from typing import Any

from ptolemy.text import storable

MOST_DEPTH = 64
MOST_PARTS = 10_000
MOST_PATTERN = 1024
MOST_HOPS = 8

_LITERAL = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]", re.DOTALL)
_COUNT = re.compile(r"\{[0-9,]*\}")
_UNREADABLE = re.compile(r"(?:^\^|\(\?:|\|)[*+?{]|\([*+{]|\(\?(?!:)")


def checked(schema: dict[str, Any]) -> dict[str, Any]:
    for count, part in enumerate(_parts(schema)):
        if count > MOST_PARTS:
            raise ValueError(f"has more than {MOST_PARTS:,} parts")
        if isinstance(part, dict):
            _check_reference(schema, part)
            _check_pattern(part.get("pattern"))
        elif (isinstance(part, float) and not math.isfinite(part)) or storable(part) != part:
            raise ValueError("holds a NUL, half a surrogate pair or a number that is not finite")
    return schema


def _parts(value: Any, depth: int = 0) -> Iterator[Any]:
    if depth > MOST_DEPTH:
        raise ValueError(f"is nested more than {MOST_DEPTH} deep")
    yield value
    for inner in [*value, *value.values()] if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _parts(inner, depth + 1)


def _check_reference(schema: dict[str, Any], part: Any) -> None:
    for _ in range(MOST_HOPS):
        if not isinstance(part, dict) or not isinstance(reference := part.get("$ref"), str):
            return
        start, *steps = reference.split("/")
        part = {"#": schema}
        try:
            for step in (start, *steps):
                part = part[int(step) if isinstance(part, list) else step]
        except (LookupError, TypeError, ValueError):
            raise ValueError("a $ref must point inside the schema; copy its target into $defs") from None
    raise ValueError("a $ref leads only to other references")


def _check_pattern(pattern: object) -> None:
    """llama-server reads only those that begin with ^."""
    if not isinstance(pattern, str) or not pattern.startswith("^"):
        return
    if len(pattern) > MOST_PATTERN:
        raise ValueError(f"a pattern is longer than {MOST_PATTERN:,} characters")
    bare = _LITERAL.sub("x", pattern)
    if re.search(r"[\]}]", _COUNT.sub("", bare)):
        raise ValueError("a pattern has a ] or } that closes nothing; put a backslash before it")
    if _UNREADABLE.search(bare):
        raise ValueError("a pattern repeats nothing, or has a look-around, flag or named group, which llama.cpp lacks")
