"""The kinds of fact. The grammar, the prompt and the validators are all made from these lists, so they cannot drift."""

from typing import Literal, get_args

Predicate = Literal[
    "uses", "requires", "runs_on", "stores_in", "listens_on", "decides", "prefers", "archives", "implements",
    "configured_as",
]  # fmt: skip
PREDICATES: tuple[Predicate, ...] = get_args(Predicate)

Perspective = Literal["factual", "personal"]
"""A fact is about the world, or about its speaker."""
PERSPECTIVES: tuple[Perspective, ...] = get_args(Perspective)

SINGLE_VALUED: dict[Predicate, str] = {
    "listens_on": "listen port",
    "runs_on": "run hosted deployed",
    "prefers": "prefer like dislike hate favourite favorite",
    "configured_as": "configured set equals default",
}
"""The predicates whose new value replaces the old, each with the words that a statement of it must hold one of."""
