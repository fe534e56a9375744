"""A sentence that says two things of its subject, as the plain statements that it makes."""

import re

from ptolemy.answer.check.words import read

_SUBJECT = r"(?P<subject>(?:[\w'’.-]+ ){0,4}?[\w'’.-]+)"
_REST = r"(?P<rest>(?!(?:as|whereas|perhaps|thus|plus) )(?:is|are|had|won|led|taught|wrote|[a-z]+(?:ed|[^s]s)) .+)"
_SHAPES = [
    (re.compile(shape), statements)
    for shape, statements in {
        rf"{_SUBJECT}, (?:who|which) (?P<aside>[^,;]+), {_REST}": ["{subject} {aside}"],
        rf"{_SUBJECT}, (?P<aside>(?:an?|the|[a-z]+ed) [^,;]+), {_REST}": ["{subject} is {aside}"],
        rf"{_SUBJECT}, (?P<aside>[A-Z]\w*(?: [A-Z]\w*){{0,4}}), {_REST}": ["{subject} is {aside}", "{aside} {rest}"],
        rf"{_SUBJECT} \((?P<aside>(?:born|[a-z]+ed) [^()]+)\) {_REST}": ["{subject} was {aside}"],
        rf"(?P<aside>(?:Born|Built|Known|[A-Z][a-z]+ed) (?:in|by|on|for) [^,;]+), {_SUBJECT} {_REST}": [
            "{subject} was {aside}"
        ],
        rf"{_SUBJECT} (?P<aside>(?:is|was) an? (?:(?!of )\w+ ){{1,3}})(?:that|who|which) {_REST}": [
            "{subject} {aside}"
        ],
    }.items()
]


def unfolded(text: str) -> list[str]:
    """`Ada, a pilot, lives in Oslo` says `Ada is a pilot` and `Ada lives in Oslo`. Empty for any other sentence."""
    for shape, statements in _SHAPES:
        if (found := shape.fullmatch(text)) and is_bare(found["subject"]):
            parts = found.groupdict()
            if parts["aside"][0].isupper() and text.startswith(parts["aside"]):
                parts["aside"] = parts["aside"][0].lower() + parts["aside"][1:]
            return [each.format_map(parts) for each in [*statements, "{subject} {rest}"]]
    return []


def is_bare(subject: str) -> bool:
    """Whether it only names something, and is not an introduction such as `If it fails` or `In theory`."""
    words = read(subject)
    marked = any(word.link or word.negated or word.hedge or word.tense for word in words)
    return bool(words) and words[0].preposition in ("", "of") and not marked
