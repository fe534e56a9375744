"""Whether a text supports a claim.

Every content word of each clause of the claim must be found in one sentence of the text, so nothing can be added or
replaced. The rules then look at how those words are put together. When in doubt the claim is dropped, since the
answer can always fall back on a quotation.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, islice

from ptolemy.answer.check import rewordings
from ptolemy.answer.check.asides import unfolded
from ptolemy.answer.check.english import COMMON, FRONTED, IMPLIED, KINDS, MEASURES, SAYING, WIDER
from ptolemy.answer.check.match import Match
from ptolemy.answer.check.rules import RULES
from ptolemy.answer.check.words import Word, key, read, tokens
from ptolemy.answer.sentences import Sentence, split

MAX_WORDS = 120
"""A longer sentence, such as a line of a log, supports only a copy of itself."""

_WIDER = {key(wide): frozenset(map(key, narrow)) for wide, narrow in WIDER.items()}
_KINDS = frozenset(map(key, KINDS))
_MEASURES = frozenset(map(key, MEASURES))
_DEFINING = ("is a", "is an", "was a", "was an")
_CITING = re.compile(
    rf"According to (?P<whom>[\w ]+), |(?P<who>\w+(?: \w+)??) (?:{'|'.join(sorted(SAYING))}) (?:that )?"
)
_EVIDENCE = re.compile(r"the (?:notes?|evidence|text|document|source)", re.IGNORECASE)
_SYMBOL = re.compile(r"[^\w\s.,;:!?'’\"“”()`%$€£–—-]")
_KIND_ASKED = re.compile(r"\b(?:which|what) ([a-z]+)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class _Source:
    sentence: Sentence
    words: list[Word]
    setting: set[str]
    """The words of its title, its heading and its speaker's name, and those that it implies."""
    antecedent: set[str]
    """What a pronoun in it may stand for."""
    english: bool


def supporting(claim: str, text: list[Sentence], title: str = "", question: str = "") -> list[Sentence]:
    """The sentences that the claim rests on; none if any part of it is unsupported."""
    statements = [sentence for sentence in text if not sentence.asks]
    if not set(_SYMBOL.findall(claim)) <= set("".join(sentence.text for sentence in statements)):
        return []
    ways = [claim, *rewordings.of_claim(claim)]
    return next(filter(None, (_resting_on(way, statements, title, question) for way in ways)), [])


def _resting_on(claim: str, statements: list[Sentence], title: str, question: str) -> list[Sentence]:
    # To `which database…?`, `the database is X` adds nothing that the asker did not say.
    given = {key(kind.casefold()) for kind in _KIND_ASKED.findall(question)}
    found: list[Sentence] = []
    before: list[Word] = []
    parts = list(_parts(claim, statements))
    for part in parts:
        copied = list(islice((sentence for sentence in statements if _is_copy(part, sentence)), 1))
        if copied and len(parts) == 1:
            return copied
        words = read(part)
        if copied and not (before and copied[0].refers_back and not _follows(copied[0], found[-1], statements)):
            found += copied
        elif rests_on := _paraphrased(words, before, list(_sources(statements, title, part)), given):
            found += rests_on
        else:
            return []
        before = before + words if words and words[0].kind == "pronoun" else words
    return list(dict.fromkeys(found))


def _parts(claim: str, statements: list[Sentence]) -> Iterator[str]:
    for part in split(claim):
        if any(_is_copy(part, sentence) for sentence in statements):
            yield part
        else:
            stated = _without_citing(part, statements)
            yield from unfolded(stated) or [stated]


def _without_citing(part: str, statements: list[Sentence]) -> str:
    """`The note says that…` adds nothing. Nor does `Ada says…` of Ada's own turn, unless she reports others' words."""
    found = _CITING.match(part)
    who = (found["whom"] or found["who"]) if found else ""
    spoke = all(each.speaker == who and SAYING.isdisjoint(tokens(each.text)) for each in statements)
    return part[found.end() :] if found and (spoke or _EVIDENCE.fullmatch(who)) else part


def _is_copy(part: str, sentence: Sentence) -> bool:
    said = part.removeprefix(f"{sentence.speaker}: ")
    return _bare(said) == _bare(sentence.text) or _is_turned(said, sentence.text) or _is_inverted(said, sentence.text)


def _is_turned(part: str, text: str) -> bool:
    """In any language, the end of a sentence may be brought to its front: `Le vendredi, …`."""
    front, comma, rest = part.partition(",")
    return bool(comma) and not _is_english(text) and tokens(f"{rest} {front}") == tokens(text)


def _is_inverted(part: str, text: str) -> bool:
    """German and its kin front a phrase with no comma, and then put the verb before the subject."""
    said, true = tokens(part), tokens(text)
    if len(said) > MAX_WORDS or sorted(said) != sorted(true) or not said or said[0] not in FRONTED:
        return False
    return any(
        [*true[start:end], true[verb], *true[:verb], *true[verb + 1 : start], *true[end:]] == said
        for start in range(len(true))
        if true[start] == said[0]
        for verb in range(1, min(start, 5))
        for end in range(start + 2, min(start + 8, len(true)) + 1)
    )


def _is_english(text: str) -> bool:
    return not COMMON.isdisjoint(tokens(text))


def _bare(text: str) -> str:
    return " ".join(text.replace("`", "").split()).rstrip(".!。").casefold()


def _follows(sentence: Sentence, last: Sentence, statements: list[Sentence]) -> bool:
    return statements.index(sentence) == statements.index(last) + 1


def _sources(statements: list[Sentence], title: str, claim: str) -> Iterator[_Source]:
    subject: set[str] = set()
    kind = None
    for sentence in statements:
        words = read(sentence.text, sentence.speaker)
        setting = {word.key for word in read(f"{title}, {sentence.heading}, {sentence.speaker}")}
        readings = [words]
        if len(words) > 1 and words[0].determined and words[0].key == kind and words[0].phrase != words[1].phrase:
            # After `Orlin is a town`, `the town` is as good as `it`.
            readings.append([words[0]._replace(key="", kind="pronoun"), *words[1:]])
        elif words and words[0].kind != "pronoun":
            subject = {word.key for word in words[:3] if word.phrase == words[0].phrase}
            kind = _kind(sentence, words)
        if len(words) <= MAX_WORDS:
            others = [*unfolded(sentence.text), *rewordings.of_sentence(sentence.text)]
            readings += (read(text, sentence.speaker) for text in others)
            setting |= _implied(sentence, words, claim)
            english = _is_english(f"{claim} {sentence.text}")
            yield from (_Source(sentence, reading, setting, subject, english) for reading in readings)


def _kind(sentence: Sentence, words: list[Word]) -> str | None:
    """What a definition calls its subject: the last word of the phrase after `is a`."""
    first = next((word for word in words[1:] if word.determined and not word.preposition), None)
    if first is None or not any(f" {verb} {first.text}" in sentence.text for verb in _DEFINING):
        return None
    return [word.key for word in words if word.phrase == first.phrase][-1]


def _implied(sentence: Sentence, words: list[Word], claim: str) -> set[str]:
    small = set(tokens(sentence.text))
    found = {key(word) for word, signs in IMPLIED.items() if signs & small}
    if any(word.kind == "number" for word in words) and _MEASURES.isdisjoint(word.key for word in words):
        found |= _MEASURES
    if "`" in sentence.text and not sentence.speaker:
        uncalled = _KINDS.intersection(word.key for word in words) <= {word.key for word in read(claim)}
        found |= {"you", *(_KINDS if uncalled else ())}
    return found


def _paraphrased(words: list[Word], before: list[Word], sources: list[_Source], given: set[str]) -> list[Sentence]:
    if sum(word.kind != "pronoun" for word in words) < 2 and not any(word.kind != "word" for word in words):
        return []
    found = []
    for _, group in groupby(words, lambda word: word.clause):
        whole = list(group)
        clause = [word for word in whole if word.kind != "pronoun"]
        # A pronoun in the claim stands for the claim's own subject, so the sentence must be about that too.
        meant = {word.key for word in before[:1] if whole[0].kind == "pronoun" and word.kind != "pronoun"}
        about = (each for each in sources if meant <= each.antecedent | {word.key for word in each.words})
        source = next((each for each in about if _supports(each, clause, words, before, given)), None)
        if source is None:
            return []
        found.append(source.sentence)
        before = before + clause
    return found


def _supports(source: _Source, clause: list[Word], claim: list[Word], before: list[Word], given: set[str]) -> bool:
    for home in dict.fromkeys(word.clause for word in source.words):
        own = [word for word in source.words if word.clause == home]
        pronoun = own[0].kind == "pronoun"
        places, missing = _place(clause, source.words, home, source.antecedent if pronoun else set())
        if not any(source.words[at].clause == home for _, at in places):
            continue
        match = Match(source.words, places, claim, source.english)
        # A title or an earlier clause may lend its subject only to a statement that has no other subject.
        keeps_subject = pronoun or own[0].key in match.keys | {word.key for word in before} or own[0].kind == "word"
        keeps_subject &= not own[0].determined or own[0].key in match.keys or pronoun
        if (missing or before) and not keeps_subject:
            continue
        lent = source.setting | (source.antecedent if pronoun else set()) | given
        if any(word.key not in lent for word in missing) or (missing and len(places) < min(2, len(own))):
            continue
        if any(word.negated for word in missing) and not any(word.negated for word, _ in places):
            continue
        if not any(rule(match) for rule in RULES):
            return True
    return False


def _place(
    clause: list[Word], source: list[Word], home: int, lent: set[str]
) -> tuple[list[tuple[Word, int]], list[Word]]:
    """Where each word stands in the source, in the home clause if it can; and the words that are not there."""
    places: list[tuple[Word, int]] = []
    missing = []
    for word in clause:
        last = places[-1][1] if places else -1
        taken = {at for _, at in places}
        options = [
            (found.clause != home, at in taken, found.link != word.link, at < last, abs(at - last), at)
            for at, found in enumerate(source)
            if _means(word, found) and (found.clause == home or word.key not in lent)
        ]
        if options:
            places.append((word, min(options)[-1]))
        else:
            missing.append(word)
    return places, missing


def _means(word: Word, found: Word) -> bool:
    if word.kind == "number":
        opens_a_range = not word.unit and word.preposition == found.preposition == "from"
        return word.key == found.key and (word.unit == found.unit or opens_a_range)
    if (
        word.kind == found.kind == "name"
        and word.text.istitle()
        and found.text.istitle()
        and not word.text.endswith("ing")
    ):
        # Two names may share a stem, as Julia and Julie do; a plural is the same name.
        return word.text.removesuffix("s") == found.text.removesuffix("s")
    return word.key == found.key or found.key in _WIDER.get(word.key, ())
