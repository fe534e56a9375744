"""Names in a question that nothing found mentions.

Notes on the ports of other services are very like a question on Kafka's port, and do not answer it. The search's
confidence cannot tell, since the name is one word among many that match.
"""

import re
from calendar import day_abbr, day_name, month_abbr, month_name
from dataclasses import dataclass, field
from functools import cached_property

from ptolemy.answer.sentences import split
from ptolemy.retrieval.languages import without_function_words
from ptolemy.retrieval.names import identifiers
from ptolemy.retrieval.results import Retrieval
from ptolemy.retrieval.terms import STOP_WORDS, plain, terms

MOST_NAMES = 32
"""Of a pasted page only so many are looked for."""
LONGEST_NAME = 6

_COMMON = frozenset(
    " ".join([*month_name, *month_abbr, *day_name, *day_abbr]).lower().split()
    + """sept am pm utc ok asap eta faq tv id url uri ip api db os ui cli cpu ram ttl sla pr ci cd kb mb gb tb k8s
    ptolemy mr mrs ms dr project team service server region cluster""".split()  # noqa: SIM905
)
"""However they are written, these name no one thing that a note would have to mention."""
_WORD = re.compile(r"[#`]?\w+(?:[./:@-]+\w+)*|[,()]")
_LABEL = re.compile(r"ticket|issue|bug|incident|pr|version|release|build|error|order|invoice|room|sprint", re.I)
_NUMBER = re.compile(r"#?(?!(?:19|20)\d\d$)\d+(?:\.\d+)*")
_OPEN = re.compile(r"\b(?:who|what|which)\b", re.I)
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+(?:\.\d+)*")
_VERSION_MARK = re.compile(r"\b[vV](?=\d)")
_LISTING = frozenset(["and", "or", "vs", "versus"])
_NARROWING = frozenset(["in", "on", "at", "from", "with", "during", "(", "what", "which"])
"""A name after one of these narrows the question, and is not its subject."""


@dataclass(slots=True)
class Name:
    exact: bool
    """An identifier or a number, of which a near miss is another thing."""
    before: str
    words: list[str] = field(default_factory=list)


def names_in(sentence: str, *, opening: bool = False) -> list[Name]:
    """Identifiers, and runs of capitalised words. The first word's capital counts only with `opening`."""
    words = _WORD.findall(plain(sentence))
    small = [word for word in words[1:] if word.lower() in STOP_WORDS and len(word) > 1]
    has_case = not sentence.isupper() and (len(small) < 2 or any(map(str.islower, small)))  # unlike a headline
    found: list[Name] = []
    run: Name | None = None
    for at, word in enumerate(words):
        before, after = words[at - 1].lower() if at else "", words[at + 1 : at + 2]
        run = run if run and run.words[-1].lower() == before else None
        if word.lower().removesuffix("s") in _COMMON or word.lower() in _COMMON:
            continue
        if _NUMBER.fullmatch(word):
            labelled = word[0] == "#" or word.count(".") > 1 or _LABEL.fullmatch(before) or run
            counts = after and after[0].endswith("s") and after[0] not in STOP_WORDS
            is_exact = labelled or (len(word) > 2 and terms(before) and not counts and _OPEN.search(sentence))
        else:
            is_exact = word[0] == "`" or _is_identifier(word)
        if is_exact:
            found.append(Name(True, before, [word.lstrip("#`")]))
        elif has_case and "A" <= word[0] <= "Z" and (at or opening or word.isupper()) and terms(word) and word[1:]:
            if not run or len(run.words) == LONGEST_NAME:
                found.append(run := Name(False, before))
            run.words.append(word)
    return found


def _low(name: Name) -> list[str]:
    return [word.lower() for word in name.words]


def _is_identifier(word: str) -> bool:
    """`ap-south-1` and `S3` are, while `5GB`, `3rd` and a date begin with a digit and measure something."""
    if word.isalpha():
        return word[0].islower() and bool(identifiers(word))
    return (word[0].isalpha() and word.isascii() and any(map(str.isdigit, word))) or bool(identifiers(word))


def has_names(question: str) -> bool:
    """If not, `is_about_strangers` is false whatever is found."""
    return "-" in question or any(map(names_in, split(question)))


def is_about_strangers(retrieval: Retrieval, known: str) -> bool:
    """`known` holds the names that need no mention: the project's and the asker's."""
    question, found = retrieval.question, _Found(retrieval, known)
    asked = [(sentence, name) for sentence in split(question) for name in names_in(sentence)][:MOST_NAMES]
    held = [found.holds(name) for _, name in asked]
    if not any(held):
        return bool(asked) or found.has_only_siblings()
    if all(held) or terms(without_function_words(question)) != terms(question):  # German gives every noun a capital
        return found.has_only_siblings()
    listed = {at + step for at, (_, name) in enumerate(asked) if at and name.before in _LISTING for step in (-1, 0)}
    for at, (sentence, name) in enumerate(asked):
        is_background = "?" in question and not sentence.endswith("?")  # such as a pasted log
        if held[at] or is_background or (at in listed and any(held[other] for other in listed)):
            continue
        # A note on an error in general answers for the error on one host, unless it speaks of another host.
        if name.before not in _NARROWING or found.has_rival(name):
            return True
    return False


class _Found:
    """All that the hits say. Their terms settle most questions, so the rest is worked out only when it is needed."""

    def __init__(self, retrieval: Retrieval, known: str) -> None:
        self._retrieval, self._known = retrieval, known

    def holds(self, name: Name) -> bool:
        if name.exact:
            parts = _spaced(name.words[0])
            return not parts.strip() or parts in self._parts or f"{parts[:-1]}." in self._parts  # 2.3 is held by 2.3.1
        held = {word.lower() for word in name.words if self._has_term(word) or self._has_spelling(word)}
        if len(held) in (0, len(name.words)):
            return bool(held) or self._has_initials(name)
        # `Ingrid Larsen` is the notes' Ingrid, unless theirs is Ingrid Berg.
        return not any(held & set(_low(other)) and not held >= set(_low(other)) for other in self._best_names)

    def has_rival(self, name: Name) -> bool:
        asked = set(terms(self._retrieval.question))
        return any(
            (other.exact, other.before) == (name.exact, name.before) and not asked >= set(terms(" ".join(other.words)))
            for other in self._best_names
        )

    def has_only_siblings(self) -> bool:
        """`search-api` might be plain words, as `on-call` is, but not beside notes that have `billing-api`."""
        for word in re.findall(r"\b[a-z]+(?:-[a-z]+)+\b", self._retrieval.question)[:MOST_NAMES]:
            first, *_, last = word.split("-")
            if terms(first) and terms(last) and _spaced(word) not in self._parts:
                sibling = re.search(rf"\b{first}-[a-z]|[a-z]-{last}\b", self._text)
                if sibling and not all(map(self._has_term, word.split("-"))):
                    return True
        return False

    def _has_term(self, word: str) -> bool:
        wanted = set(terms(word)[:1])
        return any(wanted <= hit.all_terms for hit in self._retrieval.hits) or wanted <= self._terms

    def _has_spelling(self, word: str) -> bool:
        """Postgres is PostgreSQL, Mel is Melanie, European is Europe's, and Frankfut is a slip."""
        name = word.lower()
        if "-" in name:
            return any(map(self._has_term, filter(str.istitle, word.split("-"))))
        return any(
            (other.lower().startswith(name) and (other[0].isupper() or len(name) > 4))
            or (name.startswith(other.lower()) and other[0].isupper() and len(other) > 4)
            or _is_slip(name, other.lower())
            for other in self._by_initial.get(name[0], ())
        )

    def _has_initials(self, name: Name) -> bool:
        """Either side may abbreviate: `DR` is disaster recovery, and `New York City` is NYC."""
        if len(name.words) > 1:
            return "".join(word[0] for word in name.words) in self._words
        initials = "".join(word[0] for word in self._words if word.lower() not in STOP_WORDS)
        return name.words[0].isupper() and name.words[0] in (initials.upper() if name.words[0][2:] else initials)

    @cached_property
    def _text(self) -> str:
        hits, symbols = self._retrieval.hits, self._retrieval.symbols
        notes = (part for hit in hits for part in (hit.title, hit.author, hit.source, hit.session_id, hit.passage))
        return plain("\n".join(filter(None, (self._known, *notes, *(symbol.passage for symbol in symbols)))))

    @cached_property
    def _terms(self) -> set[str]:
        return set(terms(self._text))

    @cached_property
    def _words(self) -> list[str]:
        return re.findall(r"[A-Za-z]+", self._text)

    @cached_property
    def _by_initial(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for word in self._words:
            found.setdefault(word[0].lower(), set()).add(word)
        return found

    @cached_property
    def _parts(self) -> str:
        return _spaced(self._text)

    @cached_property
    def _best_names(self) -> list[Name]:
        best = [sentence for hit in self._retrieval.hits[:1] for sentence in split(hit.passage)]
        return [name for sentence in best for name in names_in(sentence, opening=True)]


def _spaced(text: str) -> str:
    """The same for `PAY-12` and `pay 12`, for `parseRow` and `parse_row`, and for `v2.3` and `2.3`."""
    return f" {' '.join(_PART.findall(_VERSION_MARK.sub('', text))).lower()} "


def _is_slip(typed: str, meant: str) -> bool:
    """Two letters swapped, or one left out or added. Only a long name may have a wrong one: Marta is not Maria."""
    same = next((at for at, letter in enumerate(typed) if letter != meant[at : at + 1]), len(typed))
    one, other = typed[same:], meant[same:]
    if not same or len(meant) < 5:
        return False
    swapped = one[1::-1] + one[2:] == other
    return swapped or one[1:] == other or one == other[1:] or (len(meant) > 7 and one[1:] == other[1:])
