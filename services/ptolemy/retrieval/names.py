"""The entities of a text, found without a model: runs of capitalised words, identifiers, and its title."""

import re

from ptolemy.retrieval.terms import plain, terms

_LONGEST = 6
_CAPITALISED = r"[A-ZΑ-ΩА-ЯŁØĐÆ][\w'’&-]*(?:(?<![a-z]{2})\.|\.(?=\w)[\w'’&-]*)*"
_RUN = re.compile(
    rf"(?<!\w){_CAPITALISED}(?:(?: (?:of|the|de|la|van|von|der|del|di|du|al))* (?:{_CAPITALISED}|\d+\b))*"
)
_CANDIDATE = re.compile(r"(?<![\w./:@-])[A-Za-z0-9_](?:[\w./:@-]{1,200}[A-Za-z0-9])", re.ASCII)
_IDENTIFIER = re.compile(
    r"""[a-zA-Z0-9]_+[a-zA-Z0-9]          # snake_case
    | [a-z]{2}[A-Z][a-z]                  # camelCase
    | [a-zA-Z]{2}(?:\.|::|@)[a-zA-Z]{2}   # a file, host or qualified name
    | [a-zA-Z]/.*[/.]\w                   # a path
    | [a-zA-Z][-:]?\d{3}                  # an error code or ticket
    | \d\.\d+\.\d                         # a version or address
    | ^(?=.*\d)(?=.*[a-f])[0-9a-f-]{7,}$  # a hash
    """,
    re.VERBOSE,
)
_CODE_SPAN = re.compile(r"`([^`\n]{2,60})`")
_QUALIFIER = re.compile(r"[(,:]")


def identifiers(text: str) -> list[str]:
    """Words that mean one exact thing, in the form that `terms` gives them."""
    words = (word for word in _CANDIDATE.findall(text) if not word.islower() or not word.isalpha())
    return [found[0] for word in dict.fromkeys(words) if _IDENTIFIER.search(word) and (found := terms(word))]


def names(text: str) -> set[str]:
    """Each name is its terms joined by spaces, so that it matches however it is inflected."""
    text = plain(text)
    found = {normal(name) for name in {*_RUN.findall(text), *_CODE_SPAN.findall(text)}}
    return found.union(identifiers(text)) - {""}


def titles(title: str | None) -> set[str]:
    """The ways to refer to a title: whole, or without its qualifier, as in `Mercury (planet)`."""
    if not title:
        return set()
    return {normal(form) for form in (title, title.partition("(")[0], _QUALIFIER.split(title)[0])} - {""}


def normal(name: str) -> str:
    return " ".join(terms(name))


def ends(name: str) -> list[str]:
    """How a name begins and ends, which is where another lies within it: `President Karl Renner`, `Texas A&M`."""
    words = name.split()
    cuts = range(1, min(len(words), _LONGEST))
    return [" ".join(part) for cut in cuts for part in (words[:cut], words[-cut:])]


def spans(name: str) -> set[str]:
    """The name and each run of words within it."""
    words = name.split()
    ends = range(1, len(words) + 1)
    return {name} | {" ".join(words[start:end]) for end in ends for start in range(max(0, end - _LONGEST), end)}
