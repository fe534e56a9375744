"""The rules that catch a claim which gives the evidence's words other roles: who did what, to whom, and how many."""

from collections.abc import Iterator
from itertools import pairwise

from ptolemy.answer.check.match import Match
from ptolemy.answer.check.words import Word, key


def replaces_the_subject(match: Match) -> bool:
    """What is said of `Rosa's brother`, or `the proxy behind the API`, is not said of Rosa or the API."""
    word, found = match.pairs[0]
    if word.preposition or found.preposition in ("", "by", "with"):
        return False
    subject = next((each for each in match.source if each.clause == found.clause and not each.preposition), None)
    if subject is None or subject.kind == "pronoun":
        return found.preposition == "to" and match.places[0][1] == max(match.used) > min(match.used)
    is_owner = match.source.index(found) < match.source.index(subject)
    demoted = subject.key in [each.key for each, _ in match.pairs[2:]] and match.pairs[1][1].preposition != "of"
    return subject.key not in match.keys or (is_owner and demoted)


def promotes_an_object(match: Match) -> bool:
    """In `Rui, who manages Dora, approved it`, Dora is no subject for a verb outside her own clause."""
    word, found = match.pairs[0]
    part = (found.clause, found.link)
    head = next(each for each in match.source if (each.clause, each.link) == part)
    if word.preposition or head.kind != "word" or head.determined or head.key in match.keys:
        return False
    is_active = not any(each.passive for each, _ in match.pairs)
    return is_active and any((other.clause, other.link) != part for _, other in match.pairs)


def swaps_roles(match: Match) -> bool:
    """With both sides put in the active voice, what stood before a word and what stood after it have changed places."""
    said = _active_order([word for word, _ in match.places])
    true = _active_order(match.source)
    order = sorted(
        (said[index], true[at], match.source[at].link.replace("which", ""))
        for index, (_, at) in enumerate(match.places)
        if index in said and at in true
    )
    return any(
        any(other > place and under == link for _, other, under in order[:middle])
        and any(other < place and under == link for _, other, under in order[middle + 1 :])
        for middle, (_, place, link) in enumerate(order)
    )


def takes_a_later_subject(match: Match) -> bool:
    """In `it breaks down alcohol`, alcohol breaks nothing: an active verb's subject does not stand after it."""
    (subject, start), *rest = match.places
    verbs = [at for word, at in rest if word.phrase == subject.phrase]
    objects = [word for word, _ in rest[len(verbs) :][:1] if word.determined and not word.preposition]
    if not (verbs and objects) or subject.preposition or any(word.passive for word, _ in match.places):
        return False
    verb, found = match.source[verbs[-1]], match.source[start]
    same_part = (verb.clause, verb.link) == (found.clause, found.link)
    return verbs[-1] < start and same_part and not (verb.passive or verb.preposition or found.preposition)


def reaches_its_purpose(match: Match) -> bool:
    """Whoever is `saving for a trip` is not on it."""
    return any(
        (word.preposition, match.source[at].preposition) == ("in", "for")
        and match.source[at].determined
        and at > 0
        and match.source[at - 1].key not in match.keys
        for word, at in match.places[:2]
    )


def turns_the_verb(match: Match) -> bool:
    """Between the active and the passive, the subject must change sides: the buyer was not bought."""
    words = [word for word, _ in match.places]
    for index, (verb, at) in enumerate(match.places):
        same_verb = verb.key == match.source[at].key
        if verb.passive == match.source[at].passive or not index or not (same_verb or verb.passive):
            continue
        subject, place = match.places[0]
        found = match.source[place]
        stays = place < at and not subject.preposition and not found.preposition
        objects = match.source[at + 1 : at + 2] if verb.passive else words[index + 1 : index + 2]
        objects = [each for each in objects if each.key != key("every") and not each.text.endswith("ly")]
        if stays and any(not each.preposition and each.kind != "number" for each in objects):
            return True
    return False


def makes_up_an_agent(match: Match) -> bool:
    """Whoever a thing is done `by` must be its doer in the source too, and not just stand after the verb."""
    verbs = [at for word, at in match.places if word.passive]
    agents = [at for word, at in match.places if word.preposition == "by" and not match.source[at].preposition]
    return bool(verbs and agents) and min(agents) > max(verbs)


def fills_a_place(match: Match) -> bool:
    """It leaves out what follows a word, and puts a word from elsewhere in the sentence in its place."""
    for (first, start), (second, end) in pairwise(match.places):
        if start + 1 == len(match.source) or first.key != match.source[start].key:
            continue
        own, found = match.source[start + 1], match.source[end]
        vacated = own.key not in match.keys and own.kind != "pronoun" and own.preposition == second.preposition
        foreign = (found.preposition, found.link) != (own.preposition, own.link) or found.clause < own.clause
        continues = found.clause > own.clause and match.clause(found.clause)[:1] == [end]
        listed = end > start and all(word.kind == "name" for word in match.source[start + 1 : end + 1])
        if vacated and foreign and not (continues or listed) and own.clause == match.source[start].clause and start:
            return True
    return False


def skips_a_subject(match: Match) -> bool:
    """`Mina heard that the demo was cancelled` does not cancel Mina."""
    for (_, start), (_, end) in pairwise(match.places):
        verb, nearer = match.source[end], match.source[end - 1]
        if verb.passive and end - start > 1 and nearer.key not in match.keys and nearer.phrase != verb.phrase:
            apart = nearer.phrase != match.source[start].phrase and nearer.kind != "pronoun"
            if apart and not nearer.preposition and (nearer.clause, nearer.link) == (verb.clause, verb.link):
                return True
    return False


def skips_a_verb(match: Match) -> bool:
    """Those who `built a fort to guard the harbour` did not build the harbour."""
    for (_, start), (word, end) in pairwise(match.places):
        verb = match.source[end - 1]
        is_infinitive = verb.preposition == "to" and verb.kind == "word" and not verb.determined
        is_object = match.source[end].determined and not word.preposition
        if start < end - 1 and is_infinitive and is_object and verb.key not in match.keys:
            return True
    return False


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
        if head.kind == "name" and not (short or gapped or match.source[earlier[-1]].kind == "name"):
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
    shares_a_noun = len(later) == 2 or (left.kind == "name" and len(later) > 2 and later[1] in match.used)
    return only_a_subject or (left.kind == right.kind and shares_a_noun)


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
            own_verb = rival.clause != value.clause and match.clause(value.clause)[0] in match.used - {end}
            if alike and not (listed or own_verb) and rival.key not in match.keys:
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
