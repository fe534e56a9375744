"""The ways in which a claim can use only the evidence's words and still say something else.

Each rule sees one clause of the claim, matched word by word to one sentence of the evidence.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise

from ptolemy.answer.check.english import STRICT_PREPOSITIONS
from ptolemy.answer.check.words import Word

_CONDITIONS = ("if", "unless")
_SAME_LINK = {"when": "if", "which": ""}


@dataclass(frozen=True)
class Match:
    source: list[Word]
    places: list[tuple[Word, int]]
    """Each word of the clause, and where it stands in the source."""
    claim: list[Word]
    """The whole claim, of which the clause is a part."""

    @cached_property
    def pairs(self) -> list[tuple[Word, Word]]:
        return [(word, self.source[at]) for word, at in self.places]

    @cached_property
    def used(self) -> set[int]:
        return {at for _, at in self.places}

    @cached_property
    def keys(self) -> set[str]:
        return {word.key for word in self.claim} | {found.key for _, found in self.pairs}

    def clause(self, number: int) -> list[int]:
        return [at for at, word in enumerate(self.source) if word.clause == number and word.kind != "pronoun"]

    def left_out(self) -> list[Word]:
        """The words of the clauses that it draws on, which the claim does not say."""
        clauses = {found.clause for _, found in self.pairs}
        return [word for word in self.source if word.clause in clauses and word.key and word.key not in self.keys]


def changes_polarity(match: Match) -> bool:
    """A denial must meet a denial, and keep all of it: `never at night` does not mean `never`."""
    for link in {word.link for word, _ in match.pairs}:
        pairs = [(word, found) for word, found in match.pairs if word.link == link]
        denied = {(found.clause, found.link) for _, found in pairs if found.negated}
        if any(word.negated for word, _ in pairs) != bool(denied):
            return True
        if any(word.negated and (word.clause, word.link) in denied for word in match.left_out()):
            return True
    return False


def drops_a_doubt(match: Match) -> bool:
    """What might be, is planned or is denied must not be stated as so, nor the other way round."""
    return {word.hedge for word, _ in match.pairs} - {""} != {found.hedge for _, found in match.pairs} - {""}


def changes_a_condition(match: Match) -> bool:
    """A cause stays a cause and a condition a condition, and neither is made up. A condition is not left out."""
    said = {_SAME_LINK.get(word.link, word.link) for word, _ in match.pairs}
    for word, found in match.pairs:
        link, true_link = _SAME_LINK.get(word.link, word.link), _SAME_LINK.get(found.link, found.link)
        subject_again = not true_link and word.key in {other.key for other, _ in match.pairs if not other.link}
        if link != true_link and not subject_again and (link or found.link in _CONDITIONS or len(said) > 1):
            return True
    return said <= {""} and any(word.link in _CONDITIONS for word in match.left_out())


def changes_a_relation(match: Match) -> bool:
    """`before` is not `after`, `from` is not `to`, and two things may not exchange their prepositions."""
    moves = {(word.preposition, found.preposition) for word, found in match.pairs}
    for said, true in moves:
        if said != true and ((true, said) in moves or {said, true} == {"from", "to"}):
            return True
    return {said for said, _ in moves} & STRICT_PREPOSITIONS != {true for _, true in moves} & STRICT_PREPOSITIONS


def swaps_roles(match: Match) -> bool:
    """With both sides put in the active voice, what stood before a word and what stood after it have changed places."""
    said = _active_order([word for word, _ in match.places])
    true = _active_order(match.source)
    order = sorted(
        (said[index], true[at], match.source[at].link)
        for index, (_, at) in enumerate(match.places)
        if index in said and at in true
    )
    return any(a[1] > b[1] > c[1] and a[2] == b[2] == c[2] for a, b, c in combinations(order, 3))


def _active_order(words: list[Word]) -> dict[int, tuple[int, int, int]]:
    """A sort key for each subject, verb and object. Words after a preposition may stand anywhere, so they get none."""
    verbs = {(word.clause, word.link): at for at, word in reversed(list(enumerate(words))) if word.passive}
    order = {}
    for at, word in enumerate(words):
        verb = verbs.get((word.clause, word.link))
        if verb is None and not word.preposition:
            order[at] = (word.clause, 0, at)
        elif verb is not None and (word.preposition == "by" or (not word.preposition and at <= verb)):
            order[at] = (word.clause, 0 if word.preposition else 1 if at == verb else 2, at)
    return order


def mixes_statements(match: Match) -> bool:
    """Clauses share words only where the sentence leaves them out: `A reads X and Y`, `A reads X and writes Y`."""
    clauses = sorted({found.clause for _, found in match.pairs})
    for earlier, later in pairwise(map(match.clause, clauses)):
        if not earlier or not later:
            continue
        head = match.source[later[0]]
        whole = match.used.issuperset(later)
        short = len(later) <= 2 or not (head.determined or head.kind == "name")
        replaces_the_end = later[0] in match.used and earlier[-1] not in match.used and (whole or short)
        gapped = whole and match.source[earlier[0]].key not in match.keys - {match.source[at].key for at in later}
        if head.kind == "name" and not short and not gapped:
            replaces_the_end = False
        shares_the_rest = (
            match.used.issuperset(earlier[-1:]) and later[0] not in match.used and _is_pair(match, earlier, later)
        )
        if not (replaces_the_end or shares_the_rest):
            return True
    return False


def _is_pair(match: Match, earlier: list[int], later: list[int]) -> bool:
    """`Ada and Bo own billing`, `reads CSV and Excel files`: two of a kind stand on either side of the `and`."""
    left, right = match.source[earlier[-1]], match.source[later[0]]
    only_a_subject = len({match.source[at].phrase for at in earlier}) == 1 and len(earlier) <= 2
    return only_a_subject or (left.kind == right.kind and len(later) == 2)


def takes_a_rival(match: Match) -> bool:
    """It joins a word to a far name or number, past a nearer one that the source joins it to."""
    for (_, start), (_, end) in pairwise(match.places):
        value = match.source[end]
        if value.kind not in ("name", "number"):
            continue
        for at in range(start + 1, end - 1):
            rival = match.source[at]
            alike = (rival.kind, rival.preposition, rival.unit) == (value.kind, value.preposition, value.unit)
            listed = all(word.kind == value.kind for word in match.source[at:end])
            if alike and not listed and rival.key not in match.keys:
                return True
    return False


def moves_a_number(match: Match) -> bool:
    """A number counts the word beside it: of `3 replicas with 2 disks`, `2 replicas` is false."""
    return any(
        word in {other for other, _ in _counted(match.source)} and (word, number) not in set(_counted(match.source))
        for word, number in _counted([word for word, _ in match.places])
    )


def _counted(words: list[Word]) -> Iterator[tuple[tuple[str, bool], str]]:
    for left, right in pairwise(words):
        if left.phrase == right.phrase and (left.kind == "number") != (right.kind == "number"):
            yield ((right.key, True), left.key) if left.kind == "number" else ((left.key, False), right.key)


RULES: tuple[Callable[[Match], bool], ...] = (
    changes_polarity,
    drops_a_doubt,
    changes_a_condition,
    changes_a_relation,
    swaps_roles,
    mixes_statements,
    takes_a_rival,
    moves_a_number,
)
